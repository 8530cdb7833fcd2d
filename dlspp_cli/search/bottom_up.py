"""The paper's search: start with a phase for each sample, and keep merging the cheapest neighbours."""

import heapq
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from dlspp_cli.costs.base import Ranking, Triple
from dlspp_cli.data.phases import Ends
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.progress import advance

_STAGE_SHARE = 0.2
_LOOK_AHEAD_ROUNDS = 12
_BYTES_A_SAMPLE = 500

#: One run down to a single phase answers every count.
_ranked: WeakKeyDictionary[Ranking, list[int]] = WeakKeyDictionary()


def search(ranking: Ranking, counts: Sequence[int], min_length: int) -> list[Ends]:
    """A partition for each count; the minimum length can leave it with fewer phases."""
    job = f"A bottom-up search over {ranking.samples:,} samples"
    require_memory(_BYTES_A_SAMPLE * ranking.samples, job, "Thin out the samples, or use --method top-down with -C.")
    prices = _Prices(ranking)
    if ranking not in _ranked:
        _ranked[ranking] = _rank_cuts(prices)
    kept_longest = _ranked[ranking]
    return [_lengthen(prices, [0, *sorted(kept_longest[: count - 1]), ranking.samples], min_length) for count in counts]


class _Prices(dict[Triple, float]):
    """Merge costs, in steps of the tolerance so that round-off cannot break a tie."""

    def __init__(self, ranking: Ranking) -> None:
        super().__init__()
        self.ranking = ranking

    def measure(self, starts: Ints, cuts: Ints, ends: Ints) -> Floats:
        costs = self.ranking.merge_costs(starts, cuts, ends)
        prices = np.round(costs / self.ranking.tolerance) if self.ranking.tolerance else costs
        self.update(zip(zip(starts.tolist(), cuts.tolist(), ends.tolist(), strict=True), prices.tolist(), strict=True))
        return prices

    def of(self, pairs: list[Triple]) -> list[float]:
        if unknown := [pair for pair in pairs if pair not in self]:
            self.measure(*np.array(unknown).T)
        return [self[pair] for pair in pairs]


def _rank_cuts(prices: _Prices) -> list[int]:
    """All cuts, those that last longest first."""
    samples = prices.ranking.samples
    bounds = np.arange(samples + 1)
    costs = np.empty(samples - 1)
    for cuts in np.array_split(bounds[1:-1], 1 + samples // 512):
        costs[cuts - 1] = prices.measure(cuts - 1, cuts, cuts + 1)
        advance("Merging", 0.5 * cuts.max(initial=0) / samples)
    removed: list[int] = []
    while len(costs):
        prices.clear()
        level = float(np.sort(costs)[int(_STAGE_SHARE * len(costs))])
        _look_ahead(prices, bounds, costs, level)
        bounds, costs, gone = _merge_up_to(prices, bounds, costs, level)
        removed += gone
        advance("Merging", 0.5 + 0.5 * len(removed) / (samples - 1))
    return removed[::-1]


def _look_ahead(prices: _Prices, bounds: Ints, costs: Floats, level: float) -> None:
    """Price, many to a call, the pairs that merging up to `level` is likely to meet. This changes no result."""
    for _ in range(_LOOK_AHEAD_ROUNDS):
        padded = np.concatenate([[np.inf, np.inf], costs, [np.inf, np.inf]])
        cheapest_nearby = (costs < np.minimum(padded[:-4], padded[1:-3])) & (
            costs <= np.minimum(padded[3:-1], padded[4:])
        )
        merged = np.flatnonzero(cheapest_nearby & (costs <= level))
        if len(merged) < 2:
            return
        bounds, costs = np.delete(bounds, merged + 1), np.delete(costs, merged)
        after = merged - np.arange(len(merged))
        changed = np.concatenate([after[after > 0] - 1, after[after < len(costs)]])
        costs[changed] = prices.measure(bounds[changed], bounds[changed + 1], bounds[changed + 2])


def _merge_up_to(prices: _Prices, bounds: Ints, costs: Floats, level: float) -> tuple[Ints, Floats, list[int]]:
    """Merge the cheapest pair, leftmost on a tie, while it costs at most `level`. Gives the new state and the cuts."""
    place, last = bounds.tolist(), len(bounds) - 1
    price: list[float] = [np.inf, *costs.tolist(), np.inf]
    before, after = list(range(-1, last)), list(range(1, last + 2))
    queue = [(price[cut], cut) for cut in (np.flatnonzero(costs <= level) + 1).tolist()]
    heapq.heapify(queue)
    gone: list[int] = []
    while queue:
        cost, cut = heapq.heappop(queue)
        if cost != price[cut]:
            continue
        gone.append(cut)
        left, right, price[cut] = before[cut], after[cut], np.inf
        after[left], before[right] = right, left
        changed = [neighbour for neighbour in (left, right) if 0 < neighbour < last]
        pairs = [(place[before[neighbour]], place[neighbour], place[after[neighbour]]) for neighbour in changed]
        for neighbour, cost in zip(changed, prices.of(pairs), strict=True):
            price[neighbour] = cost
            if cost <= level:
                heapq.heappush(queue, (cost, neighbour))
    return np.delete(bounds, gone), np.delete(price, gone)[1:-1], [place[cut] for cut in gone]


def _lengthen(prices: _Prices, bounds: list[int], min_length: int) -> Ends:
    """Merge each phase that is too short, from the left, into its cheaper neighbour."""
    phase = 0
    while phase < len(bounds) - 1 and len(bounds) > 2:
        if bounds[phase + 1] - bounds[phase] >= min_length:
            phase += 1
            continue
        cuts = [cut for cut in (phase, phase + 1) if 0 < cut < len(bounds) - 1]
        costs = prices.of([(bounds[cut - 1], bounds[cut], bounds[cut + 1]) for cut in cuts])
        del bounds[cuts[costs.index(min(costs))]]
    return tuple(bounds[1:])
