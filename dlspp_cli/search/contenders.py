"""The starts that may still begin a best last phase, where the cost is the squared error around one level.

At a given level, further samples add the same error whichever start the phase has. So the levels at which one start
beats another never change, and a start that is beaten at every level is out for good (Rigaill's functional pruning).
Floors cannot show that inside a stretch without a real change, where every start is nearly as good as the best.
"""

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.maths.arrays import Floats, Ints

#: In a round, each contender meets those this many after it. Losers leave at once, so these lie ever further apart.
_DISTANCES = (1, 2, 3, 4)


class Contenders:
    """Cells of Bellman's table `best`, in order, each with the range of levels outside which another one beats it."""

    def __init__(self, cost: Cost, places: Ints, best: Floats) -> None:
        assert cost.level_sums is not None
        self._cost, self._places, self._sums, self._best = cost, places, cost.level_sums[places], best
        self._cells, self._ranges = np.empty(0, np.intp), np.empty((2, 0))
        self._entered, self._starts = 0, np.empty(0, np.intp)

    def before(self, stop: int, ready: int) -> Ints:
        """Those before `stop`. Only those before `ready` may beat others: the rest would give too short a phase."""
        # A round waits for as many newcomers as there are contenders, so that it costs little where few ever lose.
        if (ready - self._entered) * len(self._best) > len(self._cells):
            self._enter(ready)
            for distance in _DISTANCES:
                self._compare(distance)
            self._starts = np.array(sorted(set((self._cells % len(self._places)).tolist())))
        return np.concatenate([self._starts, np.arange(self._entered, stop)])

    def _enter(self, ready: int) -> None:
        rows, starts = np.nonzero(np.isfinite(self._best[:, self._entered : ready]))
        cells = np.concatenate([self._cells, rows * len(self._places) + self._entered + starts])
        ranges = np.concatenate([self._ranges, np.repeat([[-np.inf], [np.inf]], len(rows), axis=1)], axis=1)
        order = cells.argsort(kind="stable")
        self._cells, self._ranges, self._entered = cells[order], ranges.take(order, axis=1), ready

    def _compare(self, distance: int) -> None:
        """The earlier of two wins near the mean of the samples between them, and the later one elsewhere."""
        rows, starts = np.divmod(self._cells, len(self._places))
        earlier = np.flatnonzero(rows[:-distance] == rows[distance:])
        later, totals = earlier + distance, self._best.take(self._cells)
        first, second = self._places.take(starts[earlier]), self._places.take(starts[later])
        lead, lengths = totals[later] - totals[earlier] - self._cost(first, second), second - first
        mean = (self._sums.take(starts[later]) - self._sums.take(starts[earlier])) / lengths
        # How far from the mean the earlier one ties, and wins; NaN if nowhere. Where they tie, both stay.
        tolerance = self._cost.tolerance
        with np.errstate(invalid="ignore"):
            ties, wins = np.sqrt((lead + tolerance) / lengths), np.sqrt((lead - tolerance) / lengths)
        low, high = self._ranges
        low[earlier], high[earlier] = np.maximum(low[earlier], mean - ties), np.minimum(high[earlier], mean + ties)
        for edge, beyond in (low, mean + wins), (high, mean - wins):
            edge[later] = np.where(np.abs(edge[later] - mean) < wins, beyond, edge[later])
        kept = np.flatnonzero(low <= high)
        self._cells, self._ranges = self._cells[kept], self._ranges.take(kept, axis=1)
