"""Aligning along a monotone variable: all batches pass each of its values at the same sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dlspp_cli.align.methods.base import Examples, Placer, Tracker, Warp
from dlspp_cli.align.sampling import Track
from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.interpolate import at_positions, bridged

#: How far a variable may fall back, as a share of its travel, and still count as monotone.
SETBACK = 0.1


def direction(curves: Sequence[Floats]) -> float:
    """1 if the variable rises in the usual batch, and -1 if it falls."""
    return 1.0 if np.median([curve[-1] - curve[0] for curve in curves if not np.isnan(curve[0])] or [0]) >= 0 else -1.0


def setback(curve: Floats) -> float:
    """The farthest that a rising curve falls back, as a share of its travel; infinite if it does not rise."""
    travel = curve[-1] - curve[0]
    return float((np.maximum.accumulate(curve) - curve).max() / travel) if travel > 0 else np.inf


@dataclass(frozen=True)
class IndicatorWarp(Warp):
    """Each of the `levels` (times `sign`) is put at its entry in `marks`: the sample where batches pass it on average.

    So the axis stays close to real time. Only the levels that nearly all batches pass can serve, which are `coverage`
    of the variable's travel; what comes before and after them is stretched evenly. `trajectory` is what the indicator
    is in every aligned batch, as its remaining differences would be mere interpolation error.
    """

    method = "indicator"

    column: int
    sign: float
    levels: Floats
    marks: Floats
    trajectory: Floats
    coverage: float

    @classmethod
    def learn(cls, column: int, examples: Sequence[Floats], samples: int) -> Self:
        """`examples` are batches, as samples × variables."""
        sign = direction([values[:, column] for values in examples])
        curves = [sign * values[:, column] for values in examples]
        curves = [curve for curve in curves if setback(curve) <= SETBACK]
        low = np.quantile([curve[0] for curve in curves], 0.9)
        high = np.quantile([curve.max() for curve in curves], 0.1)
        coverage = float((high - low) / np.median([curve.max() - curve[0] for curve in curves]))
        levels = np.linspace(low, high, 2 * samples + 2)[1:-1]
        shares = np.mean([_passes(curve, levels) / (len(curve) - 1) for curve in curves], axis=0)
        warp = cls(column, sign, levels, shares * (samples - 1), np.zeros(samples), coverage)
        on_axis = [np.interp(warp._along(curve), np.arange(len(curve)), _rising(curve)) for curve in curves]
        return replace(warp, trajectory=sign * np.median(on_axis, axis=0))

    def ticks(self, track: Track) -> Floats:
        return self._along(self.sign * track.unbroken()[:, self.column])

    def values(self, track: Track, ticks: Floats) -> Floats:
        values = track.at(ticks)
        values[:, self.column] = self.trajectory
        return values

    def learn_tracker(self, examples: Examples) -> Tracker:
        curves = [
            at_positions(bridged(batch.values[:, [self.column]]), examples.positions.batch(index)[0])[:, 0]
            for index, batch in enumerate(examples.batches)
        ]
        sign = direction(curves)
        low, high = np.nanquantile(sign * np.array(curves), [0.1, 0.9], axis=0)
        return IndicatorTracker(self.column, sign, np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high))

    def _along(self, curve: Floats) -> Floats:
        samples = len(self.trajectory)
        passed = (self.levels > curve[0]) & (self.levels < curve.max())
        marks, ticks = self.marks[passed], _passes(curve, self.levels)[passed]
        return np.asarray(np.interp(np.arange(samples), [0, *marks, samples - 1], [0, *ticks, len(curve) - 1]))


def _passes(curve: Floats, levels: Floats) -> Floats:
    """The tick at which a curve passes each level."""
    return np.interp(levels, _rising(curve), np.arange(len(curve)))


def _rising(curve: Floats) -> Floats:
    """Midway between the highest value so far and the lowest to come, so that noise brings no value forward."""
    return np.asarray((np.maximum.accumulate(curve) + np.minimum.accumulate(curve[::-1])[::-1]) / 2)


@dataclass(frozen=True)
class IndicatorTracker(Tracker):
    """By one monotone variable. At each sample, normal batches have it (times `sign`) between `low` and `high`.

    The clock decides among the samples that a value allows, so a batch moves on while its indicator is flat or missing.
    """

    column: int
    sign: float
    low: Floats
    high: Floats

    def start(self) -> Placer:
        return _IndicatorPlacer(self)


class _IndicatorPlacer:
    def __init__(self, tracker: IndicatorTracker) -> None:
        self._tracker, self._position, self._tick = tracker, 0.0, 0.0
        self._lows, self._highs = ((edge[1:] + edge[:-1]) / 2 for edge in (tracker.low, tracker.high))

    def __call__(self, rows: Batch, ticks: Floats) -> Ints:
        tracker, position, tick = self._tracker, self._position, self._tick
        # Batches start and end at levels of their own, which say nothing about the time.
        levels = (tracker.sign * rows.values[:, tracker.column]).clip(tracker.high[0], tracker.low[-1])
        earliest = np.where(np.isnan(levels), 0, self._highs.searchsorted(levels))
        latest = np.where(np.isnan(levels), len(self._lows), self._lows.searchsorted(levels, "right"))
        places = []
        for now, least, most in zip(ticks.tolist(), earliest.tolist(), latest.tolist(), strict=True):
            position, tick = min(max(position + (now - tick), least), most), now
            places.append(position)
        self._position, self._tick = position, tick
        return np.rint(places).astype(np.intp)
