"""What the tests of a boundary share. Every question is about a cut and its neighbours: (start, cut, end)."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.base import Cost, Triple
from dlspp_cli.data.phases import Ends
from dlspp_cli.search.find import find_partitions

#: A change that the batches share counts, however gradual, if it saves this share of what there is to explain.
LARGE = 0.1


class Verdict(NamedTuple):
    """Where a cut belongs, and the evidence for it as a multiple of what is needed.

    `difference` is the evidence, on the same scale, that its two sides differ at all, be it by slow drift. A `gradual`
    cut marks no step, and holds only where the change is large.
    """

    place: int
    evidence: float
    difference: float
    gradual: bool = False

    @property
    def holds(self) -> bool:
        return self.evidence >= 1


class BoundaryTest(ABC):
    """`cost` proposes the cuts, and the one that saves least of it is tested first."""

    #: How many of the bottom-up search's phases are tested at first.
    first_tried = 32
    #: Why no cut can pass, if none can.
    obstacle = ""

    def __init__(self, cost: Cost, min_length: int) -> None:
        self.cost, self.min_length = cost, min_length
        # Not functools.cache: on a method it makes a cycle, which would keep every resample's scatters in memory.
        self._verdicts: dict[Triple, Verdict] = {}

    def verdict(self, start: int, cut: int, end: int) -> Verdict:
        if (start, cut, end) not in self._verdicts:
            self._verdicts[start, cut, end] = self._judge(start, cut, end)
        return self._verdicts[start, cut, end]

    @abstractmethod
    def _judge(self, start: int, cut: int, end: int) -> Verdict:
        """The verdict on the best place near `cut`."""

    def saving_between(self, fewer: int, more: int) -> float:
        """What the cost falls by along the bottom-up curve, from one count of phases to another."""
        coarse, fine = find_partitions(self.cost, "bottom-up", [fewer, more], 1)
        return self.cost.total(coarse) - self.cost.total(fine)

    def proposals(self, count: int) -> Ends:
        """A partition with up to `count` phases, whose cuts are worth testing."""
        return find_partitions(self.cost, "bottom-up", [min(count, self.cost.samples)], self.min_length)[0]


class EitherTest(BoundaryTest):
    """Adds to the `known` boundaries, which the `first` test found, those that only the `second` can see."""

    def __init__(self, first: BoundaryTest, second: BoundaryTest, known: Ends) -> None:
        super().__init__(second.cost, second.min_length)
        self._first, self._second, self._known = first, second, known
        self.first_tried, self.obstacle = 2 * len(known) + 8, first.obstacle

    def _judge(self, start: int, cut: int, end: int) -> Verdict:
        plain = self._first.verdict(start, cut, end)
        if plain.holds:
            return plain
        return max(plain, self._second.verdict(start, cut, end), key=lambda verdict: verdict.evidence)

    def proposals(self, count: int) -> Ends:
        further = np.array(self._second.proposals(count))
        apart = np.abs(further[:, None] - self._known).min(axis=1) >= self.min_length
        return tuple(sorted([*self._known, *further[apart].tolist()]))
