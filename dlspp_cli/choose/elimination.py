"""From more cuts than are real down to those that pass their test between their neighbours."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from dlspp_cli.choose.significance import BoundaryTest, EitherTest, Verdict
from dlspp_cli.costs.base import Triple
from dlspp_cli.data.phases import Ends
from dlspp_cli.search.find import LONGEST_CURVE


class Cuts:
    """A partition that is being thinned out. `dropped` has the verdict on each cut that failed."""

    def __init__(self, test: BoundaryTest, ends: Ends) -> None:
        self._test, self._bounds = test, [0, *ends]
        self._moves: set[tuple[int, int]] = set()
        self._untested: list[tuple[float, Triple]] = []
        self.dropped: list[Verdict] = []
        self._queue(range(len(ends)))

    @property
    def ends(self) -> Ends:
        return tuple(self._bounds[1:])

    @property
    def kept(self) -> list[Verdict]:
        return [self._test.verdict(*triple)._replace(place=triple[1]) for triple in self._triples()]

    def sift(self, fewest: int = 1) -> "Cuts":
        """Drop the cuts that fail, down to `fewest` phases, and move the others to their places."""
        while self._untested or (len(self._bounds) > fewest + 1 and self._join_twins()):
            _, triple = heapq.heappop(self._untested)
            index = bisect_left(self._bounds, triple[1])
            if tuple(self._bounds[index - 1 : index + 2]) != triple:
                continue
            verdict = self._test.verdict(*triple)
            move = triple[1], verdict.place
            if not verdict.holds and len(self._bounds) > fewest + 1:
                self.dropped.append(verdict)
                self._drop(index)
            elif verdict.place != triple[1] and move not in self._moves:  # or two cuts might chase each other
                self._moves.add(move)
                self._bounds[index] = verdict.place
                self._queue(range(index - 1, index + 2))
        return self

    def cut_down_to(self, count: int) -> "Cuts":
        """Exactly `count` phases, if there are that many. After the cuts that fail go those that save least."""
        while len(self.sift(count).ends) > count:
            self._drop(1 + int(np.argmin(self._savings(self._triples()))))
        return self

    def _join_twins(self) -> bool:
        """The minimum length can hold two cuts on either side of one change. One cut between them then costs less."""
        bounds, cost = self._bounds, self._test.cost
        for index in range(1, len(bounds) - 2):
            start, first, second, end = bounds[index - 1 : index + 3]
            if 1 < second - first < 2 * self._test.min_length:
                place = self._test.verdict(start, (first + second) // 2, end).place
                costs = cost(np.array([start, place, start, first, second]), np.array([place, end, first, second, end]))
                if costs[:2].sum() < costs[2:].sum():
                    bounds[index : index + 2] = [place]
                    self._queue(range(index - 1, index + 2))
                    return True
        return False

    def _drop(self, index: int) -> None:
        del self._bounds[index]
        self._queue((index - 1, index))

    def _queue(self, indices: Iterable[int]) -> None:
        if triples := self._triples(indices):
            for entry in zip(self._savings(triples), triples, strict=True):
                heapq.heappush(self._untested, entry)

    def _triples(self, indices: Iterable[int] | None = None) -> list[Triple]:
        bounds, inner = self._bounds, range(1, len(self._bounds) - 1)
        return [(bounds[i - 1], bounds[i], bounds[i + 1]) for i in indices or inner if i in inner]

    def _savings(self, triples: list[Triple]) -> list[float]:
        savings: list[float] = self._test.cost.merge_costs(*np.array(triples).T).tolist()
        return savings


class Elimination:
    """Tests the proposed cuts, and twice as many for as long as half of them pass. It may build on an `earlier` one."""

    def __init__(self, test: BoundaryTest, earlier: "Elimination | None" = None) -> None:
        self.test, self._tried, self._earlier = test, test.first_tried, earlier

    @property
    def dropped(self) -> list[Verdict]:
        """The strongest verdict at each place that failed. One that failed only beside its twin is no rival."""
        failed = sorted([*(self._earlier.dropped if self._earlier else []), *self.passed.dropped])
        kept = np.array(self.passed.ends)
        return list(
            {cut.place: cut for cut in failed if np.abs(kept - cut.place).min() >= self.test.min_length}.values()
        )

    @cached_property
    def passed(self) -> Cuts:
        """The cuts that pass."""
        while True:
            cuts = Cuts(self.test, self.test.proposals(self._tried)).sift()
            if 2 * len(cuts.ends) <= self._tried or self._tried >= LONGEST_CURVE:
                return cuts
            self._tried *= 2

    def extended(self, further: BoundaryTest) -> "Elimination":
        """With the cuts that only a `further` test can see."""
        return Elimination(EitherTest(self.test, further, self.passed.ends), self)

    def refined(self, count: int) -> Ends:
        """The partition that would have been chosen, had it `count` phases."""
        if len(self.passed.ends) == count:
            return self.passed.ends
        tried = self._tried
        while len(ends := self.test.proposals(tried)) < count and tried < self.test.cost.samples:
            tried *= 2
        return Cuts(self.test, ends).cut_down_to(count).ends
