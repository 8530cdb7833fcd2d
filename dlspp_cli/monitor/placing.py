"""Where a running batch stands, even after its clock has jumped.

At a jump, rows may have been lost, or the batch may have stood still: on hold, or while the clocks were changed. Both
readings are followed from there on, and each row goes by the one that has fitted better since.
"""

from copy import copy
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from dlspp_cli.align.methods.base import Placer
from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.filters import RunningTotal
from dlspp_cli.monitor.misfit import misfit
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.rows import JUMP, TimedRows, pauses_before, rows_of
from dlspp_cli.prepare.scaling import PlacedRows

#: The misfit that the less likely reading starts with: odds of 150 to 1.
HEAD_START = 10.0


@dataclass
class _Reading:
    """Of the clock, less the `offset` ticks in which the batch stood still."""

    place: Placer
    offset: float = 0.0
    handicap: float = 0.0
    misfits: RunningTotal = field(default_factory=RunningTotal)


class Placing:
    """Takes one batch's rows in the order in which they came, any number at a time. `held` has the ticks that the
    clock is ahead of the batch.
    """

    def __init__(self, model: Model) -> None:
        self._baseline, self._longest = model.baseline, model.alignment.longest
        self._count = model.alignment.clock.start(model.alignment.samples)
        self._readings = [_Reading(model.alignment.tracker.start())]
        self._best, self._clock = self._readings[0], -1.0

    @property
    def held(self) -> float:
        return self._best.offset

    def __call__(self, batch: Batch) -> TimedRows:
        clock = self._count(batch)
        pauses = pauses_before(clock, self._clock)
        jumps, parts = np.flatnonzero((pauses > JUMP) | (pauses < 0)).tolist(), []
        self._clock = float(clock[-1])
        for start, stop in pairwise(sorted({0, *jumps, len(clock)})):
            if pauses[start] > JUMP or pauses[start] < 0:
                self._fork(float(clock[start]), float(pauses[start]))
            parts.append(self._follow(rows_of(batch, slice(start, stop)), clock[start:stop]))
        samples, ticks = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        return TimedRows(batch.values, samples, ticks)

    def trial(self, batch: Batch) -> float:
        """The misfit of some rows, if they were the next and came without a pause."""
        ticks = np.arange(len(batch.values), dtype=np.float64) + (self._clock - self._best.offset + 1)
        return float(misfit(self._baseline, PlacedRows(batch.values, copy(self._best.place)(batch, ticks))).sum())

    def _fork(self, clock: float, pause: float) -> None:
        """A clock that goes forward is more often right, and one that goes back more often wrong."""
        place, offset = self._best.place, self._best.offset
        self._readings = [_Reading(copy(place), offset + pause - 1, HEAD_START * (pause > 0))]
        if 0 <= clock - offset <= self._longest + 1:
            self._readings.append(_Reading(place, offset, HEAD_START * (pause < 0)))

    def _follow(self, batch: Batch, clock: Floats) -> tuple[Ints, Floats]:
        ticks = np.array([clock - reading.offset for reading in self._readings])
        samples = np.array([reading.place(batch, own) for reading, own in zip(self._readings, ticks, strict=True)])
        if len(self._readings) == 1:
            self._best = self._readings[0]
            return samples[0], ticks[0]
        totals = []
        for reading, own_ticks, own_samples in zip(self._readings, ticks, samples, strict=True):
            overrun = HEAD_START * (own_ticks > self._longest + 1)
            misfits = misfit(self._baseline, PlacedRows(batch.values, own_samples)) + overrun
            totals.append(reading.misfits(misfits) + reading.handicap)
        best, row = np.argmin(totals, axis=0), np.arange(len(clock))
        self._best = self._readings[best[-1]]
        return samples[best, row], ticks[best, row]
