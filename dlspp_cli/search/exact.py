"""The true optimum, by dynamic programming over every place that could hold a cut."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.data.phases import Ends
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.search.best_costs import BestCosts
from dlspp_cli.search.narrow import narrow

#: Table updates (places² × phases / 2) that are taken on: an hour or two of work, without and with pruning.
MOST_UPDATES = {False: 5e11, True: 5e13}

_REMEDY = "Use --method bottom-up or top-down, ask for fewer phases, or thin out the samples."


def search(cost: Cost, counts: Sequence[int], min_length: int) -> list[Ends]:
    """The optimal partition for each count."""
    most = max(counts)
    if most == 1:
        return [(cost.samples,)] * len(counts)
    cuts = np.arange(min_length, cost.samples - min_length + 1)
    if cost.prunable and len(counts) == 1:
        cuts = narrow(cost, cuts, most, min_length)
    require_feasible(cost, len(cuts), most)
    table = BestCosts(cost, np.concatenate([[0], cuts, [cost.samples]]), most, min_length)
    return [table.partition(count) for count in counts]


def require_feasible(cost: Cost, places: int, most: int) -> None:
    """Refuse a table that would take too long or not fit."""
    job = f"An exact search for {most:,} phases among {places:,} possible boundaries"
    updates = places**2 * most / 2
    if updates > MOST_UPDATES[cost.prunable]:
        raise DlsppError(
            f"{job} would need about {updates:.0e} steps; the limit here is {MOST_UPDATES[cost.prunable]:.0e}.",
            _REMEDY,
        )
    require_memory(24.0 * most * places, job, _REMEDY)
