"""Results in words and rounded tables for people: what the terminal and the reports both show."""

from collections.abc import Mapping

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.phases import spans
from dlspp_cli.explain.changes import Change, Explanation
from dlspp_cli.explain.stability import LEVEL, Stability
from dlspp_cli.pipeline.elbow import Survey
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.runtime.notes import counted, listing, sized
from dlspp_cli.write.tables import drops, phase_table
from dlspp_cli.write.text import ColumnLists, readable

STEPS_DIFFER = (
    "Phases need not match recipe steps: a step says what the plant was told to do, "
    "a phase how the variables move together from batch to batch."
)
_LETTERS = {"phases": "C", "components": "A", "lags": "d"}


def shape_text(aligned: Aligned) -> str:
    cube = aligned.cube
    return sized(cube.batches, cube.variables, cube.samples)


def partition_headline(partition: Partition) -> str:
    settings, found = partition.settings, partition.split
    model = "" if partition.lags is None else f", A = {partition.components}, d = {partition.lags}"
    return (
        f"{counted(len(found.ends), 'phase')} in {shape_text(partition.aligned)} "
        f"({settings.method}, cost {settings.cost}{model}): G = {readable(found.cost)}"
    )


def segments_headline(segments: Segments) -> str:
    found, series = segments.split, segments.series
    return (
        f"{counted(len(found.ends), 'segment')} in {counted(series.lengths[0], 'sample')} × "
        f"{counted(len(series.variables), 'column')} ({found.settings.method}, cost {found.settings.cost}): "
        f"total {readable(found.cost)}"
    )


def reason_lines(reasons: Mapping[str, str], **chosen: object) -> list[str]:
    """'C = 4: why', for each setting that was chosen from the data."""
    return [f"{_LETTERS[name]} = {chosen[name]}: {reason}." for name, reason in reasons.items()]


def partition_reasons(partition: Partition) -> list[str]:
    phases = partition.split.phases
    return reason_lines(partition.reasons, phases=phases, components=partition.components, lags=partition.lags)


def survey_reasons(survey: Survey) -> list[str]:
    suggested = survey.suggested
    return reason_lines(survey.reasons, phases=suggested.phases, components=suggested.components, lags=survey.lags)


def phase_summary(partition: Partition) -> ColumnLists:
    table, explanation = phase_table(partition.split), partition.explanation
    if explanation.structures:
        table["explained"] = [f"{structure.explained:.0%}" for structure in explanation.structures]
        table["leading variables"] = [", ".join(names) for names in explanation.leading]
    return table


def boundary_summary(explanation: Explanation, stability: Stability | None = None, most: int = 3) -> ColumnLists:
    """`most` limits how many correlations are named for each boundary."""
    changes = explanation.changes
    table: ColumnLists = {
        "boundary": [change.end for change in changes],
        "strength": [change.strength for change in changes],
    }
    if stability:
        table[f"{LEVEL:.0%} interval"] = [f"{low}–{high}" for low, high in stability.intervals]
        table["found in"] = [f"{share:.0%}" for share in stability.shares]
    if len(explanation.variables) > 1:
        table["what changes"] = [_change_lines(change, most) for change in changes]
    return table


def _change_lines(change: Change, most: int) -> tuple[str, ...]:
    parts = [
        f"{verb}: {listing(names, 4)}"
        for verb, names in (("enters", change.entering), ("leaves", change.leaving), ("course of", change.moving))
        if names
    ]
    parts += [f"r({a}, {b}) {before:+z.2f} → {after:+z.2f}" for a, b, before, after in change.correlations[:most]]
    return tuple(parts) or ("no single variable or pair stands out",)


def step_summary(partition: Partition) -> ColumnLists | None:
    """Each recipe step with the phases that overlap it."""
    aligned, phases = partition.aligned, spans(partition.ends)
    if not aligned.step_ends:
        return None
    steps = spans(aligned.step_ends)
    return {
        "recipe step": list(aligned.recipe),
        "start": [start + 1 for start, _ in steps],
        "end": list(aligned.step_ends),
        "phases in it (samples)": [
            ", ".join(
                f"{phase} ({shared})"
                for phase, (first, after) in enumerate(phases, 1)
                if (shared := min(end, after) - max(start, first)) > 0
            )
            for start, end in steps
        ],
    }


def trial_summary(survey: Survey) -> ColumnLists:
    trials = survey.trials
    table: ColumnLists = {
        "curve": survey.labels,
        "elbow": [trial.phases for trial in trials],
        "clear": ["yes" if trial.split.count and trial.split.count.clear else "no" for trial in trials],
        "G": [trial.split.cost for trial in trials],
    }
    if survey.lags is not None:
        table["held out"] = [trial.held_out_cost for trial in trials]
    return table | {"phases end at": [listing(trial.split.ends, 12) for trial in trials]}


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
