"""Results as tables for programs: what goes into CSV files and DataFrames."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from dlspp_cli.data.batches import clock_text
from dlspp_cli.data.phases import Ends, intervals, phase_of_samples
from dlspp_cli.explain.stability import Stability
from dlspp_cli.explain.timing import PhaseTimes
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.pipeline.split import Split
from dlspp_cli.search.settings import SearchSettings
from dlspp_cli.write.text import ColumnLists, Record, as_columns


def phase_table(split: Split, stability: Stability | None = None) -> ColumnLists:
    """Phases and samples count from 1, and `end` is inclusive. `stability` adds how sure each end but the last is."""
    starts, ends = intervals(split.ends)
    table: ColumnLists = {
        "phase": list(range(1, len(ends) + 1)),
        "start": (starts + 1).tolist(),
        "end": ends.tolist(),
        "length": (ends - starts).tolist(),
        "cost": split.ranking.reported.of_phases(split.ends).tolist(),
    }
    if stability:
        table["end_low"] = [*(low for low, _ in stability.intervals), None]
        table["end_high"] = [*(high for _, high in stability.intervals), None]
        table["found_share"] = [*stability.shares, None]
    return table


def time_table(times: PhaseTimes | None) -> ColumnLists:
    """The columns that a clock adds to the phase table: medians over the batches, and then their spread."""
    if times is None:
        return {}
    table = {"start_time": times.start.median, "end_time": times.end.median, "duration": times.duration.median}
    for name, spread in (("end_time", times.end), ("duration", times.duration)):
        table |= {f"{name}_low": spread.low, f"{name}_high": spread.high}
    return table


def segment_table(segments: Segments) -> ColumnLists:
    """The phase table, with the time of each segment's first and last sample, and up to the next, given a clock."""
    table, time = phase_table(segments.split), segments.series.load(0).time
    if time is not None:
        for edge in ("start", "end"):
            table[f"{edge}_time"] = [clock_text(segments.series.roles, time[sample - 1]) for sample in table[edge]]
        edges = time[[0, *table["end"][:-1], -1]].tolist()
        table["duration"] = [round(after - before, 6) for before, after in pairwise(edges)]
    return table


def approximation_table(segments: Segments) -> ColumnLists:
    """A row a sample: its segment, and the fitted value of each column."""
    series = segments.series
    columns: ColumnLists = {"sample": list(range(1, series.lengths[0] + 1))}
    if (time := series.load(0).time) is not None:
        columns["time"] = [clock_text(series.roles, moment) for moment in time.tolist()]
    columns["phase"] = (phase_of_samples(segments.split.ends) + 1).tolist()
    for name, fitted in zip(series.variables, segments.approximation.T.tolist(), strict=True):
        columns[f"{name} (fitted)" if name in columns else name] = fitted
    return columns


def drops(costs: Sequence[float]) -> list[float | None]:
    """What each added phase saves."""
    return [None, *(before - after for before, after in pairwise(costs))]


def curve_table(trials: Sequence[Trial], command: Callable[[SearchSettings], str] | None = None) -> ColumnLists:
    """A row for each point of each cost curve, and one for a chosen partition that is not on its curve."""
    rows = [
        row | ({"command": command(settings)} if command else {})
        for trial in trials
        for row, settings in _points(trial)
    ]
    return as_columns(rows)


def _points(trial: Trial) -> Iterator[tuple[Record, SearchSettings]]:
    def row(method: str, count: int, cost: float, drop: float | None, held_out: float | None, ends: Ends) -> Record:
        return {
            "method": method,
            "components": trial.components,
            "phases": count,
            "cost": cost,
            "drop": drop,
            "held_out_cost": held_out,
            "chosen": int(count == trial.phases and ends == split.ends),
            "boundaries": " ".join(map(str, ends)),
        }

    curve, split = trial.curve, trial.split
    for count, (cost, drop, ends) in enumerate(zip(curve.costs, drops(curve.costs), curve.partitions, strict=True), 1):
        held_out = trial.held_out[count - 1] if trial.held_out else None
        yield row(curve.method, count, cost, drop, held_out, ends), trial.settings_at(count)
    if not trial.on_curve:
        method = "refined" if split.settings.refine else split.settings.method
        yield row(method, trial.phases, split.cost, None, trial.held_out_cost, split.ends), split.repeatable
