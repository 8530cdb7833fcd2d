"""Bellman's table of best costs, over a given set of places to cut."""

from math import isqrt

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.data.phases import Ends
from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.runtime.progress import advance
from dlspp_cli.search.contenders import Contenders

_TILE_CELLS = 120_000


class BestCosts:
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
        self._contenders = None if cost.level_sums is None else Contenders(cost, places, self.best[:-1])
        size = min(max(isqrt(len(places)) // 2, 16), 128)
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
        self._settle(block, self._score(block, np.arange(block.start, block.stop)))

    def _fill_pruned(self, block: slice) -> None:
        anchor, ends = block.start - 1, self.places[block]
        onward = self.cost(np.full_like(ends, self.places[anchor]), ends)
        # The starts that won at the anchor, and those at hand, set the mark that all others have to beat.
        winners = np.array(sorted({*self._previous[:, anchor].tolist(), anchor}))
        self._relax(block, winners, self._score(block, winners))
        self._settle(block, inside := self._score(block, np.arange(block.start, block.stop)))
        room = self.best[1:, block] - onward - self.cost.tolerance
        improved: set[int] = set()
        for starts in self._tiles(self._rivals(anchor, room.max(axis=1, keepdims=True)), block):
            floors = self.best[:-1].take(starts, axis=1) + self._floors[starts]
            rows = np.flatnonzero(floors.min(axis=1) < room.max(axis=1))
            hopeful = (floors[rows, None] < room[rows, :, None]).any(axis=0)
            improved.update(self._relax(block, starts, self._score(block, starts, hopeful), rows).tolist())
        self._settle(block, inside, np.array(sorted(improved), np.intp))
        self._floors[: block.start] += onward[-1]

    def _rivals(self, anchor: int, room: Floats) -> Ints:
        """The starts whose floor leaves them a chance. A floor sags with every block, so theirs are renewed first."""
        if self._contenders:
            ready = int(np.searchsorted(self.places[:anchor], self.places[anchor + 1] - self.min_length, "right"))
            starts = self._under(room, self._contenders.before(anchor, ready))
        else:
            starts = np.flatnonzero((self.best[:-1, :anchor] + self._floors[:anchor] < room).any(axis=0))
        self._floors[starts] = self.cost(self.places[starts], np.full_like(starts, self.places[anchor]))
        return self._under(room, starts)

    def _under(self, room: Floats, starts: Ints) -> Ints:
        return starts.compress((self.best[:-1].take(starts, axis=1) + self._floors[starts] < room).any(axis=0))

    def _tiles(self, starts: Ints, block: slice) -> list[Ints]:
        size = max(64, _TILE_CELLS // (len(self.best) * (block.stop - block.start)))
        return [starts[first : first + size] for first in range(0, len(starts), size)]

    def _score(self, block: slice, starts: Ints, wanted: Mask | bool = True) -> Floats:
        """Costs as ends × starts; ∞ where a phase would be too short or is not wanted."""
        ends, starts = self.places[block], self.places[starts]
        scored = (ends[:, None] >= starts + self.min_length) & wanted
        cells = np.flatnonzero(scored)
        rows = cells // len(starts)
        costs = np.full(scored.size, np.inf)
        costs[cells] = self.cost(starts.take(cells - rows * len(starts)), ends.take(rows))
        return costs.reshape(scored.shape)

    def _relax(self, block: slice, starts: Ints, costs: Floats, rows: Ints | None = None) -> Ints:
        """Let each start try to add a phase to the `rows` of the table, and give the rows that this improves.

        On a tie the earlier winner stays.
        """
        rows = np.arange(len(self.best) - 1) if rows is None else rows
        totals = self.best.take(starts, axis=1)[rows, None] + costs
        least = totals.min(axis=2)
        won, ends = np.nonzero(least < self.best[rows + 1, block] - self.cost.tolerance)
        winners = (totals[won, ends] <= (least[won, ends] + self.cost.tolerance)[:, None]).argmax(axis=1)
        self.best[rows[won] + 1, ends + block.start] = least[won, ends]
        self._previous[rows[won] + 1, ends + block.start] = starts[winners]
        return np.flatnonzero(np.bincount(rows[won] + 1))

    def _settle(self, block: slice, costs: Floats, rows: Ints | None = None) -> None:
        """Starts inside the block build on each other, so they are tried from the `rows` until nothing improves."""
        starts, rows = np.arange(block.start, block.stop), np.arange(1, len(self.best)) if rows is None else rows
        while len(rows := rows[rows < len(self.best) - 1]):
            rows = self._relax(block, starts, costs, rows)
