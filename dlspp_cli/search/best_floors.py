"""Bellman's table over bundles of intervals. A phase goes from a start into a bundle, and out of it to an end."""

import numpy as np

from dlspp_cli.data.phases import Ends
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.search.bundles import Bundles, least


class BestFloors:
    """The lowest floor under c phases that end at each place, and under c phases and the entry into each bundle."""

    def __init__(self, bundles: Bundles, samples: int, most: int) -> None:
        self._starts, self._ends, self._samples = bundles.starts, bundles.ends, samples
        self._reached = np.full((most + 1, samples + 1), np.inf)
        self._reached[0, 0] = 0.0
        self._entered = np.empty((most, len(bundles.slack)))
        starts, ends = bundles.starts, bundles.ends
        for done in range(most):
            entries = self._reached[done].take(starts.places) + starts.costs
            self._entered[done] = least(starts.bundles, entries, len(bundles.slack))
            exits = self._entered[done].take(ends.bundles) + ends.costs
            self._reached[done + 1] = least(ends.places, exits, samples + 1)

    def floor(self, count: int) -> float:
        """Under every partition into `count` phases that the bundles hold."""
        return float(self._reached[count, -1])

    def partition(self, count: int) -> Ends:
        """The one with that floor. Under a loose floor, a phase may be too short or even run backwards."""
        bounds = [self._samples]
        for done in range(count - 1, 0, -1):
            ends = self._ends.where(np.flatnonzero(self._ends.places == bounds[-1]))
            bundle = ends.bundles[np.argmin(self._entered[done, ends.bundles] + ends.costs)]
            starts = self._starts.where(np.flatnonzero(self._starts.bundles == bundle))
            bounds.append(int(starts.places[np.argmin(self._reached[done, starts.places] + starts.costs)]))
        return tuple(reversed(bounds))

    def excess(self, known: dict[int, float]) -> tuple[Floats, Floats]:
        """For each start and each end: the least that a partition through it costs over the `known` for its count."""
        starts, ends = self._starts, self._ends
        by_start, by_end = np.full(len(starts.places), np.inf), np.full(len(ends.places), np.inf)
        onward = np.full(self._samples + 1, np.inf)
        for done in reversed(range(len(self._entered))):
            onward[-1] = -known.get(done + 1, -np.inf)
            exits = onward.take(ends.places) + ends.costs
            np.minimum(by_end, self._entered[done].take(ends.bundles) + exits, out=by_end)
            entries = least(ends.bundles, exits, self._entered.shape[1]).take(starts.bundles) + starts.costs
            np.minimum(by_start, self._reached[done].take(starts.places) + entries, out=by_start)
            onward = least(starts.places, entries, self._samples + 1)
        return by_start, by_end
