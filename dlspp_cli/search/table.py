"""Bellman's table of best costs, over a given set of places to cut."""

from math import isqrt

import numpy as np

from dlspp_cli.arrays import Floats, Ints, Mask
from dlspp_cli.costs.base import Cost
from dlspp_cli.phases import Ends
from dlspp_cli.progress import advance

_TILE_CELLS = 120_000


class Table:
    """`best[c, i]` is the least cost of c phases that end at `places[i]`. Places include 0 and the last end.

    It is filled a block of ends at a time. Where splitting cannot raise the cost, the cost from a start to the
    block's first place plus the cost onward is a floor under the cost of the whole, and starts that cannot win even
    at their floor are never scored.
    """

    def __init__(self, cost: Cost, places: Ints, most: int, min_length: int) -> None:
        self.cost, self.places, self.min_length = cost, places, min_length
        self.best = np.full((most + 1, len(places)), np.inf)
        self.best[0, 0] = 0.0
        self._previous = np.zeros((most + 1, len(places)), dtype=np.int32)
        self._floors = np.zeros(len(places))
        size = min(max(isqrt(len(places)) // 2, 8), 128)
        for first in range(1, len(places), size):
            block = slice(first, min(first + size, len(places)))
            (self._fill_pruned if cost.prunable else self._fill_whole)(block)
            advance("Searching exactly", (block.stop / len(places)) ** 2)

    def partition(self, count: int) -> Ends:
        """The best partition into `count` phases."""
        ends, place = [], len(self.places) - 1
        for phases in range(count, 0, -1):
            ends.append(int(self.places[place]))
            place = self._previous[phases, place]
        return tuple(reversed(ends))

    def _fill_whole(self, block: slice) -> None:
        for starts in self._tiles(np.arange(block.start), block):
            self._relax(block, starts, self._score(block, starts))
        inside = np.arange(block.start, block.stop)
        self._settle(block, inside, self._score(block, inside))

    def _fill_pruned(self, block: slice) -> None:
        anchor, ends = block.start - 1, self.places[block]
        onward = self.cost(np.full_like(ends, self.places[anchor]), ends)
        # The starts that won at the anchor, and those at hand, set the mark that all others have to beat.
        near = np.array(sorted({*self._previous[:, anchor].tolist(), *range(anchor, block.stop)}))
        near_costs = self._score(block, near)
        self._settle(block, near, near_costs)
        room = self.best[1:, block] - onward - self.cost.tolerance
        rivals = np.flatnonzero(
            (self.best[:-1, :anchor] + self._floors[:anchor] < room.max(axis=1)[:, None]).any(axis=0)
        )
        self._floors[rivals] = self.cost(self.places[rivals], np.full_like(rivals, self.places[anchor]))
        rivals = rivals[(self.best[:-1, rivals] + self._floors[rivals] < room.max(axis=1)[:, None]).any(axis=0)]
        improved = False
        for starts in self._tiles(rivals, block):
            hopeful = ((self.best[:-1, starts] + self._floors[starts])[:, None] < room[:, :, None]).any(axis=0)
            improved |= self._relax(block, starts, self._score(block, starts, hopeful))
        if improved:
            self._settle(block, near, near_costs)
        self._floors[: block.start] += onward[-1]

    def _tiles(self, starts: Ints, block: slice) -> list[Ints]:
        size = max(64, _TILE_CELLS // (len(self.best) * (block.stop - block.start)))
        return [starts[first : first + size] for first in range(0, len(starts), size)]

    def _score(self, block: slice, starts: Ints, wanted: Mask | bool = True) -> Floats:
        """Costs as ends × starts; ∞ where a phase would be too short or is not wanted."""
        ends, starts = np.broadcast_arrays(self.places[block, None], self.places[starts])
        scored = (ends - starts >= self.min_length) & wanted
        costs = np.full(scored.shape, np.inf)
        costs[scored] = self.cost(starts[scored], ends[scored])
        return costs

    def _relax(self, block: slice, starts: Ints, costs: Floats) -> bool:
        """Let each start try to end a phase in the block. On a tie the earlier winner stays."""
        totals = self.best[:-1, starts][:, None] + costs
        least = totals.min(axis=2)
        phases, ends = np.nonzero(least < self.best[1:, block] - self.cost.tolerance)
        winners = (totals[phases, ends] <= (least[phases, ends] + self.cost.tolerance)[:, None]).argmax(axis=1)
        self.best[phases + 1, ends + block.start] = least[phases, ends]
        self._previous[phases + 1, ends + block.start] = starts[winners]
        return bool(len(phases))

    def _settle(self, block: slice, starts: Ints, costs: Floats) -> None:
        """Starts inside the block build on each other, so they are tried until nothing improves."""
        while self._relax(block, starts, costs):
            pass
