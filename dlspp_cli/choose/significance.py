"""Whether a boundary is significant. Every question is about a cut and its neighbours: (start, cut, end)."""

from functools import cache, partial

import numpy as np

from dlspp_cli.choose.contrast import interior_gain, jump_at
from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.q import QCost

_ABOVE_NOISE, _FAR_ABOVE_NOISE = 3.0, 10.0
_JUMP_SHARE = 0.5
_JUMP_ERRORS, _SHARP_ERRORS = 4.5, 6.0
_CLOSE_BY = (16, 48)  # samples on either side
_NOTABLE, _LARGE = 0.01, 0.1  # of all the variance, and of the two phases' own


class BoundaryTest:
    """For any cost. `noise_floor` is what a cut saves far down the curve, where only noise is left."""

    #: Cuts are considered from this many times the noise floor. A series' elbow is judged by those after it, too.
    promising = 1.5

    def __init__(self, cost: Cost, noise_floor: float) -> None:
        self.cost, self.noise_floor = cost, noise_floor

    def saving(self, start: int, cut: int, end: int) -> float:
        """What the cut takes off the cost."""
        return float(self.cost.merge_costs(*np.array([[start], [cut], [end]]))[0])

    def gain(self, start: int, cut: int, end: int) -> float:
        """The part of the saving that counts as evidence."""
        return self.saving(start, cut, end)

    def is_significant(self, start: int, cut: int, end: int) -> bool:
        return self.gain(start, cut, end) >= _ABOVE_NOISE * self.noise_floor

    def allows_move(self, start: int, cut: int, end: int, better: int) -> bool:
        """Whether the cut should go to a place that saves more."""
        return True


class StructureTest(BoundaryTest):
    """For the Q cost, where a boundary must also mark a step and not slow drift."""

    promising = _ABOVE_NOISE

    def __init__(self, cost: QCost, noise_floor: float) -> None:
        super().__init__(cost, noise_floor)
        self._gain, self._jump = cache(partial(interior_gain, cost)), cache(partial(jump_at, cost))
        self._variance = cost.scatters.running_trace / cost.scatters.batches
        self._notable = max(_NOTABLE * self._variance[-1], _FAR_ABOVE_NOISE * noise_floor)

    def gain(self, start: int, cut: int, end: int) -> float:
        return self._gain(start, cut, end)

    def is_significant(self, start: int, cut: int, end: int) -> bool:
        gain = self.gain(start, cut, end)
        if gain >= max(self._notable, _LARGE * (self._variance[end] - self._variance[start])):
            return True  # however gradual the change, one model cannot serve both sides
        # Real phases wander, which hides even a notable step among the errors.
        errors = 0.0 if gain >= self._notable else _JUMP_ERRORS
        return self._steps(start, cut, end, errors) or self._sharp(start, cut, end)

    def allows_move(self, start: int, cut: int, end: int, better: int) -> bool:
        """Drift can pull the best place away from a small step, which should stay where it is plain."""
        if abs(better - cut) <= 1 or not self._sharp(start, cut, end):
            return True
        return (
            self._sharp(start, better, end)
            or self.gain(start, better, end) - self.gain(start, cut, end) > self._notable
        )

    def _sharp(self, start: int, cut: int, end: int) -> bool:
        """Whether a step is plain from close by, where drift further off cannot outweigh it."""
        if not super().is_significant(start, cut, end):
            return False
        windows = [(max(start, cut - reach), cut, min(end, cut + reach)) for reach in _CLOSE_BY]
        # A passing burst is also plain from close by, but saves less when seen from further off.
        lasting = (window for window in windows if self.gain(*window) <= self.gain(start, cut, end))
        return any(self._steps(*window, _SHARP_ERRORS) for window in lasting)

    def _steps(self, start: int, cut: int, end: int, errors: float) -> bool:
        if not super().is_significant(start, cut, end):
            return False
        jump = self._jump(start, cut, end)
        # Both PCAs were fitted to these slices, so even noise shows a step, as large as the noise floor.
        return jump.share >= _JUMP_SHARE and jump.size * (1 - self.noise_floor / self.gain(start, cut, end)) >= errors
