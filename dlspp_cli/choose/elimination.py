"""From more boundaries than are real down to none: the least significant goes first, and its neighbours resettle."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from dlspp_cli.choose.noise_floor import drops_and_noise_floor
from dlspp_cli.choose.significance import BoundaryTest, StructureTest
from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.q import QCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.search.find import find_partitions

_MOVES = np.array([-27, -9, -3, -1, 0, 1, 3, 9, 27])
_SPARE = 6  # phases that are tried in any case, as runners-up


class Candidate(NamedTuple):
    """A partition, the gain of its least significant boundary, and whether that one is significant."""

    ends: Ends
    gain: float
    significant: bool


class Elimination:
    """Starts from the promising cuts of the bottom-up curve, and from at least `at_least` phases."""

    def __init__(self, cost: Cost, min_length: int, at_least: int = 1) -> None:
        self.cost, self.min_length = cost, min_length
        drops, self.noise_floor = drops_and_noise_floor(cost)
        self._test = (
            StructureTest(cost, self.noise_floor) if isinstance(cost, QCost) else BoundaryTest(cost, self.noise_floor)
        )
        [spare] = find_partitions(cost, "bottom-up", [min(max(at_least, _SPARE), cost.samples)], 1)
        self._top = sorted(
            {*spare, *(cut for cut, drop in drops.items() if drop > self._test.promising * self.noise_floor)}
        )

    def candidates(self) -> Iterator[Candidate]:
        """Candidates from the most phases down to one."""
        gain, saving, is_significant = (
            cache(self._test.gain),
            cache(self._test.saving),
            cache(self._test.is_significant),
        )
        bounds = [0, *self._top]
        while len(bounds) > 2 and min(np.diff(bounds)) < self.min_length:
            short = int(np.diff(bounds).argmin())
            sides = [cut for cut in (short, short + 1) if 0 < cut < len(bounds) - 1]
            del bounds[min(sides, key=lambda cut: saving(*bounds[cut - 1 : cut + 2]))]
        self._settle(bounds, range(len(bounds)))
        while len(bounds) > 2:
            triples = sorted(
                zip(bounds, bounds[1:], bounds[2:], strict=False), key=lambda triple: (gain(*triple), saving(*triple))
            )
            doubtful = next((triple for triple in triples if not is_significant(*triple)), None)
            weakest = doubtful or triples[0]
            yield Candidate(tuple(bounds[1:]), gain(*weakest), doubtful is None)
            index = bounds.index(weakest[1])
            del bounds[index]
            self._settle(bounds, range(index - 1, index + 1))
        yield Candidate((self.cost.samples,), np.inf, True)

    def _settle(self, bounds: list[int], which: range) -> None:
        for index in (index for index in which if 0 < index < len(bounds) - 1):
            start, cut, end = bounds[index - 1 : index + 2]
            if self._test.allows_move(start, cut, end, best := self._climb(start, cut, end)):
                bounds[index] = best

    def _climb(self, start: int, cut: int, end: int) -> int:
        """Move a cut while a nearby place saves more."""
        while True:
            cuts = cut + _MOVES
            cuts = cuts[(cuts >= start + self.min_length) & (cuts <= end - self.min_length)]
            gains = self.cost.merge_costs(np.full_like(cuts, start), cuts, np.full_like(cuts, end))
            if gains.max() <= gains[cuts == cut][0] + self.cost.tolerance:
                return cut
            cut = int(cuts[np.argmax(gains >= gains.max() - self.cost.tolerance)])
