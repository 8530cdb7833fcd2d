"""The true optimum, by dynamic programming over every place that could hold a cut."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.costs.base import BlendingCost, Cost
from dlspp_cli.data.phases import Ends
from dlspp_cli.search.best_costs import BestCosts
from dlspp_cli.search.best_first import search_best_first
from dlspp_cli.search.feasible import require_feasible
from dlspp_cli.search.narrow import narrow


def search(cost: Cost, counts: Sequence[int], min_length: int) -> list[Ends]:
    """The optimal partition for each count."""
    most = max(counts)
    if most == 1:
        return [(cost.samples,)] * len(counts)
    cuts = np.arange(min_length, cost.samples - min_length + 1)
    if cost.prunable and len(counts) == 1:
        cuts = narrow(cost, cuts, most, min_length)
    require_feasible(cost, len(cuts), most)
    if isinstance(cost, BlendingCost):
        return search_best_first(cost, cuts, counts, min_length)
    table = BestCosts(cost, np.concatenate([[0], cuts, [cost.samples]]), most, min_length)
    return [table.partition(count) for count in counts]
