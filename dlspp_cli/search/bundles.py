"""Many intervals under one floor, for costs that are dear.

A bundle holds every interval from some starts to some ends. They all cover its core, from the last start to the first
end. If a share of the core goes with what lies before it and the rest with what lies after it, the two parts cost no
more than the whole. Each part depends on one edge only, so m + n costs are a floor under m · n. The floor is close,
because both parts hold the same core, and are fitted nearly alike.
"""

from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.base import BlendingCost
from dlspp_cli.maths.arrays import Floats, Ints, Mask

_NOWHERE = np.iinfo(np.int32).max


def least(groups: Ints, values: np.ndarray, count: int, empty: float = np.inf) -> np.ndarray:
    """The least value in each of `count` groups."""
    found = np.full(count, empty, dtype=values.dtype)
    np.minimum.at(found, groups, values)
    return found


class Edges(NamedTuple):
    """The starts of all bundles, or their ends, and the part of the floor that goes with each."""

    places: Ints
    bundles: Ints
    costs: Floats

    def where(self, kept: Mask | Ints) -> "Edges":
        return Edges(self.places[kept], self.bundles[kept], self.costs[kept])

    def reach(self, count: int) -> tuple[Ints, Ints]:
        """Each bundle's first and last place."""
        return least(self.bundles, self.places, count, _NOWHERE), -least(self.bundles, -self.places, count, _NOWHERE)


class Bundles(NamedTuple):
    """`slack` is how far each floor lies under the cost of the bundle's longest interval; 0 only if it is exact."""

    starts: Edges
    ends: Edges
    slack: Floats

    def keeping(self, starts: Mask, ends: Mask, chosen: Mask | bool = True) -> "Bundles":
        """The `chosen` ones with only these edges, unless that leaves them empty."""
        sides = self.starts.where(starts), self.ends.where(ends)
        left = np.logical_and(*(np.bincount(side.bundles, minlength=len(self.slack)) for side in sides)) & chosen
        numbers = left.cumsum() - 1
        first, second = (side._replace(bundles=numbers[side.bundles]).where(left[side.bundles]) for side in sides)
        return Bundles(first, second, self.slack[left])

    def joined(self, other: "Bundles") -> "Bundles":
        def join(mine: Edges, others: Edges) -> Edges:
            others = others._replace(bundles=others.bundles + len(self.slack))
            return Edges._make(np.concatenate(pair) for pair in zip(mine, others, strict=True))

        return Bundles(join(self.starts, other.starts), join(self.ends, other.ends), np.r_[self.slack, other.slack])

    @property
    def sizes(self) -> Ints:
        """How many edges each has."""
        return np.bincount(self.starts.bundles) + np.bincount(self.ends.bundles)


class Bundler:
    """Makes the bundles of one cost's intervals of at least `min_length`."""

    def __init__(self, cost: BlendingCost, min_length: int) -> None:
        self._cost, self._min_length = cost, min_length

    def everything(self, cuts: Ints) -> Bundles:
        """One bundle of all the intervals that these cuts can make."""
        blank = np.zeros(len(cuts) + 1, np.intp), np.zeros(len(cuts) + 1)
        starts, ends = Edges(np.r_[0, cuts], *blank), Edges(np.r_[cuts, self._cost.samples], *blank)
        return self._floored(Bundles(starts, ends, np.zeros(1)))

    def quartered(self, bundles: Bundles) -> Bundles:
        """The same intervals under closer floors: each half of a bundle's starts with each half of its ends."""
        starts, ends, count = bundles.starts, bundles.ends, len(bundles.slack)
        (first_start, last_start), (first_end, last_end) = starts.reach(count), ends.reach(count)
        # Starts and ends that mingle are parted at one place, so that one quarter gets a core and one is empty.
        mingled, middle = last_start > first_end, (last_start + first_end) // 2
        late_start = starts.places > np.where(mingled, middle, (first_start + last_start) // 2)[starts.bundles]
        late_end = ends.places >= np.where(mingled, middle, (first_end + last_end + 1) // 2)[ends.bundles]
        return self._floored(
            Bundles(
                _twice(starts, 4 * starts.bundles + 2 * late_start, 1),
                _twice(ends, 4 * ends.bundles + late_end, 2),
                np.zeros(4 * count),
            )
        )

    def _floored(self, bundles: Bundles) -> Bundles:
        starts, ends, count = bundles.starts, bundles.ends, len(bundles.slack)
        starts, ends, slack = bundles.keeping(
            starts.places + self._min_length <= ends.reach(count)[1][starts.bundles],
            ends.places - self._min_length >= starts.reach(count)[0][ends.bundles],
        )
        (first_start, last_start), (first_end, last_end) = starts.reach(len(slack)), ends.reach(len(slack))
        # This share makes the floor closest. A lone start or end takes none, and then the floor is the cost itself.
        early, late = np.sqrt(last_start - first_start), np.sqrt(last_end - first_end)
        share = early / np.maximum(early + late, 1)

        # Without a core, all that is known is that an interval costs at least as much as its samples one by one.
        starts = starts._replace(costs=-self._cost.running_singles[starts.places])
        ends = ends._replace(costs=self._cost.running_singles[ends.places])
        cored = last_start <= first_end
        own = starts.bundles[kept := cored[starts.bundles]]
        starts.costs[kept] = self._cost.blended(
            starts.places[kept], last_start[own], starts.places[kept], first_end[own], share[own]
        )
        own = ends.bundles[kept := cored[ends.bundles]]
        ends.costs[kept] = self._cost.blended(
            last_start[own], ends.places[kept], first_end[own], ends.places[kept], share[own]
        )

        loose = early * late > 0
        longest = starts.where(starts.places == first_start[starts.bundles])
        floors = np.bincount(longest.bundles, longest.costs)
        longest = ends.where(ends.places == last_end[ends.bundles])
        floors += np.bincount(longest.bundles, longest.costs)
        slack[loose] = np.maximum(self._cost(first_start[loose], last_end[loose]) - floors[loose], self._cost.tolerance)
        return Bundles(starts, ends, slack)


def _twice(edges: Edges, bundles: Ints, step: int) -> Edges:
    return Edges(np.tile(edges.places, 2), np.r_[bundles, bundles + step], np.tile(edges.costs, 2))
