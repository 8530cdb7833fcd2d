"""The evidence behind C, A and d, as rounded tables for people."""

from dlspp_cli.choose.count import Count
from dlspp_cli.choose.parallel_analysis import NEEDED_SHARE
from dlspp_cli.choose.significance import Verdict
from dlspp_cli.explain.timing import Timing
from dlspp_cli.pipeline.elbow import Survey
from dlspp_cli.runtime.notes import listing
from dlspp_cli.write.plant_time import PlantTime
from dlspp_cli.write.tables import drops
from dlspp_cli.write.text import ColumnLists

EVIDENCE_MEANS = "Evidence is in multiples of what a boundary needs: a cut is kept from 1 up."


def trial_summary(survey: Survey) -> ColumnLists:
    trials = survey.trials
    counts: list[Count] = [trial.split.count for trial in trials if trial.split.count]
    table: ColumnLists = {
        "curve": survey.labels,
        "elbow": [trial.phases for trial in trials],
        "clear": ["yes" if count.clear else "no" for count in counts],
        "weakest kept": [_evidence(count.weakest) for count in counts],
        "best left out": [_evidence(count.nearest_miss) for count in counts],
        "G": [trial.split.cost for trial in trials],
    }
    if survey.lags is not None:
        table["held out"] = [trial.held_out_cost for trial in trials]
    table["phases end at"] = [listing(trial.split.ends, 12) for trial in trials]
    timings = (Timing(survey.aligned, trial.split.ends, refined=survey.lags is None) for trial in trials)
    if clocks := list(filter(None, map(PlantTime.of, timings))):
        table["changes at"] = [
            f"{listing(clock.changes, 12)} {clock.unit}".rstrip() if clock.changes else "" for clock in clocks
        ]
    return table


def _evidence(cut: Verdict | None) -> float | None:
    return cut and round(cut.evidence, 2)


def component_summary(survey: Survey) -> ColumnLists | None:
    """The evidence for A."""
    shares = survey.component_shares
    if not shares:
        return None
    return {
        "component": list(range(1, len(shares) + 1)),
        "windows where it beats chance": [f"{share:.0%}" for share in shares],
        "needed": [f"{NEEDED_SHARE:.0%}"] * len(shares),
    }


def drop_summary(survey: Survey) -> ColumnLists:
    """What each added phase saves, to a little past the last elbow."""
    shown = max(trial.phases for trial in survey.trials) + 3
    columns = [drops(trial.curve.costs)[1:shown] for trial in survey.trials]
    counts = range(2, 2 + max(map(len, columns)))
    padded = ([*column, *[None] * (len(counts) - len(column))] for column in columns)
    return {"drop at C": list(counts), **dict(zip(survey.labels, padded, strict=True))}


def lag_summary(survey: Survey) -> ColumnLists | None:
    """The evidence for d."""
    if not survey.above_chance:
        return None
    lags = range(len(survey.above_chance))
    table: ColumnLists = {"lags": list(lags), "components above chance": list(survey.above_chance)}
    if choice := survey.lag_choice:
        table["new correlation"] = [None, *(round(value, 2) for value in choice.correlations)][: len(lags)]
        table["needed"] = [None, *(round(value, 2) for value in choice.needed)][: len(lags)]
    return table
