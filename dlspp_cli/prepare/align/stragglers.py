"""A few batches of another length, among many that are aligned already and must stay as they are."""

from collections.abc import Callable, Sequence

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.prepare.align.sampling import Track

#: A batch keeps to its clock unless another placing leaves at most this share of the misfit.
_CLEARLY_BETTER = 0.8
_FARTHEST = 4.0  # deviations that one cell can count for

Placing = Callable[[Track], Floats]


class Stragglers:
    """Such a batch may have lost its start or its end, or have run at another pace. The typical batch tells which.

    `examples` are usual batches, as samples × variables. `by_clock` places a batch as its own times say.
    """

    def __init__(self, examples: Sequence[Floats], by_clock: Placing, warps: Sequence[Placing]) -> None:
        self._by_clock, self._warps, self._samples = by_clock, warps, len(examples[0])
        known = np.ma.masked_invalid(examples)
        self._typical = known.mean(axis=0).filled(np.nan)
        # A variable that is the same in all batches shows the timing best, so it gets a scale from its course.
        self._scale = np.hypot(np.sqrt(known.var(axis=0).mean(axis=0)), known.std(axis=(0, 1)) / 100).filled(0.0)

    def __call__(self, one: Track) -> Floats:
        clocked = self._by_clock(one)
        if one.length == self._samples:
            return clocked
        at_the_end = np.arange(self._samples, dtype=np.float64) + (one.length - self._samples)
        best, least = clocked, self._misfit(one, clocked)
        # The more freedom a placing has, the later it is tried, and each must clearly beat those before it.
        for targets in (at_the_end, *(warp(one) for warp in self._warps)):
            if (misfit := self._misfit(one, targets)) < _CLEARLY_BETTER * least:
                best, least = targets, misfit
        return best

    def _misfit(self, one: Track, targets: Floats) -> float:
        # Whole rows, as interpolation would lower the noise.
        away = np.abs(one.at(np.rint(targets)) - self._typical)[:, self._scale > 0] / self._scale[self._scale > 0]
        judged = np.minimum(away[~np.isnan(away)], _FARTHEST)
        return float(np.mean(judged**2)) if len(judged) else np.inf
