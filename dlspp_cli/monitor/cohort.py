"""Batches that are scored together, and all that is worked out for them at once. A running batch is a cohort of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.charts import Charts, Readings, StackReadings
from dlspp_cli.monitor.detectors.base import Detector
from dlspp_cli.monitor.model import Model, combined_index
from dlspp_cli.monitor.progress import Progress, Standing
from dlspp_cli.monitor.rows import TimedRows, pauses_before
from dlspp_cli.monitor.stack import Stack


class Judged(NamedTuple):
    """One member's latest rows, and each one's highest chart over its threshold.

    `heights` has all the charts of the stack in that unit, and the `detectors` can explain them until more rows come.
    """

    readings: Readings
    levels: Floats
    heights: Floats
    detectors: list[Detector]


class Tally(NamedTuple):
    """Of the same rows: their `combined` index, how many are over the limit of T², of Q and of either, and the ticks
    of the `longest_pause` before one.
    """

    combined: Floats
    over_limit: list[int]
    has_gaps: bool
    longest_pause: float
    standing: Standing


class Cohort:
    """Takes the placed rows of so many `members`. Only one that is alone can be given its rows a few at a time."""

    def __init__(self, model: Model, members: int) -> None:
        self._model, self._progress = model, Progress(model.baseline.ends, members)
        self._charts = Charts(model.baseline, members, model.thresholds)

    def read(self, members: Sequence[TimedRows]) -> list[tuple[Judged, Tally]]:
        rows = Stack.of(members)
        readings, lengths = self._charts.read(rows), rows.lengths.tolist()
        t2, q, limits = (
            readings.signals.t2,
            readings.signals.q,
            self._model.limits.take(readings.signals.phases, axis=0),
        )
        missing, has_gaps = np.isnan(rows.values), np.zeros(len(members), bool)
        if missing.any():
            blind, has_gaps[:] = missing.all(axis=2), missing.any(axis=(0, 2))
            t2[blind] = q[blind] = np.nan  # a score would pass for a normal row
        over_t2, over_q = t2 > limits[..., 0], q > limits[..., 1]
        counts = (np.array([over_t2, over_q, over_t2 | over_q]) & rows.real).sum(axis=1).T.tolist()
        combined = map(lambda own, length: own[:length], combined_index(t2, q, limits).T, lengths)
        pauses = pauses_before(rows.ticks, np.maximum(self._progress.tick, 0.0)).max(axis=0).tolist()
        self._progress.advance(rows.samples, rows.ticks)
        tallies = map(Tally, combined, counts, has_gaps.tolist(), pauses, self._progress.standings())
        return list(zip(self._judged(readings, lengths), tallies, strict=True))

    def finish(self) -> list[Judged]:
        """The checks of complete batches."""
        readings = self._charts.finish()
        return self._judged(readings, [1] * readings.charts.shape[2])

    def _judged(self, readings: StackReadings, lengths: list[int]) -> list[Judged]:
        heights = readings.charts / self._model.group_thresholds.T.take(readings.signals.groups, axis=1)
        levels = heights.max(axis=0).T.copy()
        return [
            Judged(readings.of_member(member, length), levels[member, :length], heights, self._charts.detectors)
            for member, length in enumerate(lengths)
        ]
