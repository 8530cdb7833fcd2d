"""Results as tables for programs: what goes into CSV files and DataFrames."""

from collections.abc import Sequence
from itertools import pairwise

from dlspp_cli.data.batches import clock_text
from dlspp_cli.data.phases import intervals, phase_of_samples
from dlspp_cli.explain.stability import Stability
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.pipeline.split import Split
from dlspp_cli.write.text import ColumnLists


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


def segment_table(segments: Segments) -> ColumnLists:
    """The phase table, with the time of each segment's first and last sample if the series has a clock."""
    table, time = phase_table(segments.split), segments.series.load(0).time
    if time is not None:
        for edge in ("start", "end"):
            table[f"{edge}_time"] = [clock_text(segments.series.roles, time[sample - 1]) for sample in table[edge]]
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


def curve_table(trials: Sequence[Trial]) -> ColumnLists:
    """A row for each point of each cost curve."""
    rows = [
        {
            "method": trial.curve.method,
            "components": trial.components,
            "phases": count,
            "cost": cost,
            "drop": drop,
            "held_out_cost": trial.held_out[count - 1] if trial.held_out else None,
            "chosen": int(count == trial.phases),
            "boundaries": " ".join(map(str, ends)),
        }
        for trial in trials
        for count, (cost, drop, ends) in enumerate(
            zip(trial.curve.costs, drops(trial.curve.costs), trial.curve.partitions, strict=True), 1
        )
    ]
    return {name: [row[name] for row in rows] for name in rows[0]}
