"""Rule out, coarse to fine, the places where an optimal partition cannot cut. Only for prunable costs.

Places are grouped into blocks. A partition that cuts in given blocks costs at least what lies between the blocks
plus the least that each block can cost with a cut in it. A block is dropped when every partition through it has a
floor that does not beat a partition already known.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.base import BlendingCost, Cost
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.runtime.progress import advance, reporting_to
from dlspp_cli.search.best_costs import BestCosts

_MOST_BLOCKS = 2500
_SMALLEST_BLOCK = 12


class _Blocks(NamedTuple):
    firsts: Ints
    lasts: Ints
    sizes: Ints
    best_cuts: Ints
    cut_once: Floats
    cut_often: Floats


def narrow(cost: Cost, cuts: Ints, count: int, min_length: int) -> Ints:
    """Those of `cuts` that are enough to build an optimal partition into `count` phases."""
    every, fineness = len(cuts), 1
    while True:
        wanted = fineness * max(isqrt(len(cuts)), 4 * count)
        if wanted > _MOST_BLOCKS or len(cuts) < _SMALLEST_BLOCK * wanted:
            return cuts
        blocks = _group(cost, cuts, len(cuts) // wanted, min_length)
        known, known_cost = _good_partition(cost, blocks.best_cuts, count, min_length)
        hopeful = _floors(cost, blocks, count, min_length) < known_cost - cost.tolerance
        kept = np.repeat(hopeful, blocks.sizes)
        kept[np.searchsorted(cuts, known)] = True
        cuts = cuts[kept]
        if kept.mean() > 0.7:
            if isinstance(cost, BlendingCost):  # its bundles have closer floors than finer blocks would
                return cuts
            fineness *= 3
        advance("Narrowing the search", 1 - len(cuts) / every)


def _spanning(cost: Cost, starts: Ints, ends: Ints) -> Floats:
    """Costs, with 0 for an interval that is empty or runs backwards."""
    starts, ends = np.broadcast_arrays(starts, ends)
    costs, real = np.zeros(starts.shape), starts < ends
    costs[real] = cost(starts[real], ends[real])
    return costs


def _group(cost: Cost, cuts: Ints, width: int, min_length: int) -> _Blocks:
    heads = np.flatnonzero(np.diff(cuts // width, prepend=-1))
    sizes = np.diff(heads, append=len(cuts))
    firsts, lasts = cuts[heads], cuts[heads + sizes - 1]
    split = _spanning(cost, firsts.repeat(sizes), cuts) + _spanning(cost, cuts, lasts.repeat(sizes))
    cut_once = np.minimum.reduceat(split, heads)
    at_best = split <= cut_once.repeat(sizes) + cost.tolerance
    best_cuts = np.minimum.reduceat(np.where(at_best, cuts, cost.samples), heads)
    singles = cost.running_singles
    cut_often = np.where(lasts - firsts >= min_length, singles[lasts] - singles[firsts], np.inf)
    return _Blocks(firsts, lasts, sizes, best_cuts, cut_once, cut_often)


def _good_partition(cost: Cost, cuts: Ints, count: int, min_length: int) -> tuple[list[int], float]:
    """The cuts and the cost of the best partition that uses only `cuts`; the cost is ∞ if there is none."""
    with reporting_to(None):
        table = BestCosts(cost, np.concatenate([[0], cuts, [cost.samples]]), count, min_length)
    total = float(table.best[count, -1])
    return list(table.partition(count)[:-1]) if np.isfinite(total) else [], total


def _floors(cost: Cost, blocks: _Blocks, count: int, min_length: int) -> Floats:
    """For each block, a floor under every partition that cuts in it."""
    between = _spanning(cost, blocks.lasts[:, None], blocks.firsts)
    between[np.tri(len(between), dtype=bool) | (blocks.lasts - blocks.firsts[:, None] < min_length)] = np.inf
    head = _spanning(cost, np.array(0), blocks.firsts)
    tail = _spanning(cost, blocks.lasts, np.array(cost.samples))
    _, through = _advance_cuts(head, between, blocks, count - 1)
    behind, _ = _advance_cuts(tail, between.T, blocks, count - 1)
    floors: Floats = (through + behind[::-1]).min(axis=0)
    return floors


def _advance_cuts(outer: Floats, between: Floats, blocks: _Blocks, cuts: int) -> tuple[Floats, Floats]:
    """Floors, as cuts × blocks, up to the near edge of a block that has that cut first, and the far edge if last."""
    near, far = np.empty((2, cuts, len(outer)))
    entered_earlier = np.full(len(outer), np.inf)
    for cut in range(cuts):
        near[cut] = (far[cut - 1, :, None] + between).min(axis=0) if cut else outer
        far[cut] = np.minimum(near[cut] + blocks.cut_once, entered_earlier + blocks.cut_often)
        entered_earlier = np.minimum(entered_earlier, near[cut])
    return near, far
