"""Aligning along a monotone variable: all batches pass each of its values at the same sample."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.prepare.align.sampling import Track

#: How far a variable may fall back, as a share of its travel, and still count as monotone.
SETBACK = 0.1


def direction(curves: Sequence[Floats]) -> float:
    """1 if the variable rises in the usual batch, and -1 if it falls."""
    return 1.0 if np.median([curve[-1] - curve[0] for curve in curves if not np.isnan(curve[0])] or [0]) >= 0 else -1.0


def setback(curve: Floats) -> float:
    """The farthest that a rising curve falls back, as a share of its travel; infinite if it does not rise."""
    travel = curve[-1] - curve[0]
    return float((np.maximum.accumulate(curve) - curve).max() / travel) if travel > 0 else np.inf


class IndicatorWarp:
    """Each value is put at the sample where batches pass it on average, so the axis stays close to real time.

    Only the values that nearly all batches pass can serve. What comes before and after them is stretched evenly.
    """

    def __init__(self, column: int, examples: Sequence[Floats], samples: int) -> None:
        self.column, self._samples = column, samples
        self.sign = direction([values[:, column] for values in examples])
        curves = [self.sign * values[:, column] for values in examples]
        curves = [curve for curve in curves if setback(curve) <= SETBACK]
        low, high = np.quantile([c[0] for c in curves], 0.9), np.quantile([c.max() for c in curves], 0.1)
        self.coverage = float((high - low) / np.median([curve.max() - curve[0] for curve in curves]))
        self._levels = np.linspace(low, high, 2 * samples + 2)[1:-1]
        shares = np.mean([self._passes(curve) / (len(curve) - 1) for curve in curves], axis=0)
        self._marks = shares * (samples - 1)
        on_axis = [np.interp(self._targets(curve), np.arange(len(curve)), _rising(curve)) for curve in curves]
        #: What the indicator is in every aligned batch: its remaining differences would be mere interpolation error.
        self.trajectory: Floats = self.sign * np.median(on_axis, axis=0)

    def __call__(self, track: Track) -> Floats:
        """The batch's tick at each aligned sample."""
        return self.of_values(track.unbroken())

    def of_values(self, values: Floats) -> Floats:
        return self._targets(self.sign * values[:, self.column])

    def _targets(self, curve: Floats) -> Floats:
        passed = (self._levels > curve[0]) & (self._levels < curve.max())
        marks, ticks = self._marks[passed], self._passes(curve)[passed]
        axis = np.arange(self._samples, dtype=np.float64)
        return np.asarray(np.interp(axis, [0, *marks, self._samples - 1], [0, *ticks, len(curve) - 1]))

    def _passes(self, curve: Floats) -> Floats:
        return np.interp(self._levels, _rising(curve), np.arange(len(curve)))


def _rising(curve: Floats) -> Floats:
    """Midway between the highest value so far and the lowest to come, so that noise brings no value forward."""
    return np.asarray((np.maximum.accumulate(curve) + np.minimum.accumulate(curve[::-1])[::-1]) / 2)
