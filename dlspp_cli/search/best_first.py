"""The exact search for costs that are dear: Bellman's recursion over floors, which are raised only where it matters.

Each round finds the best partitions by the bundles' floors, and scores them in truth. It drops the starts and ends
through which no partition can beat the best that is known, and quarters the most hopeful bundles. When no loose floor
is left, the best that is known is the optimum.
"""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.costs.base import BlendingCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.runtime.progress import advance
from dlspp_cli.search.best_floors import BestFloors
from dlspp_cli.search.bundles import Bundler, Bundles, least
from dlspp_cli.search.feasible import require_table_memory
from dlspp_cli.search.top_down import best_split

#: The share of the loose bundles' edges that a round quarters. Less saves costs, and takes more rounds.
_ROUND_SHARE = 0.05
_SMALLEST_ROUND = 200
_BYTES_AN_EDGE = 120
_TASK = "Searching exactly"


def search_best_first(cost: BlendingCost, cuts: Ints, counts: Sequence[int], min_length: int) -> list[Ends]:
    """The optimal partition for each count, given that `cuts` are enough to build one."""
    most, samples = max(counts), cost.samples
    best = {count: tuple(samples * phase // count for phase in range(1, count + 1)) for count in counts}
    known = {count: cost.total(ends) for count, ends in best.items()}
    bundler = Bundler(cost, min_length)
    bundles = bundler.everything(cuts)
    gaps: list[float] = []
    while True:
        edges = len(bundles.starts.places) + len(bundles.ends.places)
        require_table_memory(samples, most, 8.0 * most * len(bundles.slack) + _BYTES_AN_EDGE * edges)
        table = BestFloors(bundles, samples, most)
        for count in counts:
            if table.floor(count) < known[count] - cost.tolerance:
                ends = table.partition(count)
                if np.diff([0, *ends]).min() >= min_length and (total := cost.total(ends)) < known[count]:
                    best[count], known[count] = ends, total
        by_start, by_end = table.excess(known)
        excess = least(bundles.starts.bundles, by_start, len(bundles.slack))
        chosen = _most_hopeful(bundles, excess, (excess < -cost.tolerance) & (bundles.slack > 0))
        if not chosen.any():
            advance(_TASK, 1.0)
            return [_leftmost(cost, best[count], min_length) for count in counts]
        hopeful = by_start < -cost.tolerance, by_end < -cost.tolerance
        bundles = bundles.keeping(*hopeful, ~chosen).joined(bundler.quartered(bundles.keeping(*hopeful, chosen)))
        # The first floor is too low by what all cuts together save, and the last by what about one does.
        gaps.append(-excess.min())
        advance(_TASK, min(np.log(gaps[0] / min(gaps)) / np.log(samples), 0.99))


def _most_hopeful(bundles: Bundles, excess: Floats, loose: Mask) -> Mask:
    """Those nearest to the lowest floor, in units of their own slack: a floor that is close has little to give."""
    chosen, numbers = np.zeros_like(loose), np.flatnonzero(loose)
    if len(numbers):
        numbers = numbers[np.argsort((excess[numbers] - excess.min()) / bundles.slack[numbers], kind="stable")]
        edges = bundles.sizes[numbers].cumsum()
        chosen[numbers[: 1 + np.searchsorted(edges, max(_ROUND_SHARE * edges[-1], _SMALLEST_ROUND))]] = True
    return chosen


def _leftmost(cost: BlendingCost, ends: Ends, min_length: int) -> Ends:
    """A cut that could as well lie earlier is moved there, so that round-off does not decide where it is."""
    bounds = [0, *ends]
    for index in range(1, len(ends)):
        start, cut, end = bounds[index - 1 : index + 2]
        if cut - start > min_length:
            here, earlier = cost.merge_costs(np.full(2, start), np.array([cut, cut - 1]), np.full(2, end))
            if earlier >= here - cost.tolerance:
                bounds[index] = best_split(cost, start, end, min_length).cut
    return tuple(bounds[1:])
