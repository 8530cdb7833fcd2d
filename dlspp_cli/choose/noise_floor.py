"""The noise floor of the bottom-up curve: what a cut saves once only noise and small wiggles are left.

The curve's length depends on the data alone, so that no option moves the elbow.
"""

from itertools import pairwise

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.q import QCost
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.search.find import find_partitions

_SHORTEST_CURVE, _LONGEST_CURVE = 64, 400
_BEYOND_NOISE = 30.0  # times a series' roughness


def drops_and_noise_floor(cost: Cost) -> tuple[dict[int, float], float]:
    """What each cut of the curve saves when it is added, and the noise floor."""
    longest = min(cost.samples // 2, _LONGEST_CURVE)
    drops, noise_floor = _curve(cost, min(longest, max(_SHORTEST_CURVE, cost.samples // 10)))
    if not isinstance(cost, QCost):
        roughness = _roughness(cost)
        if longest < _SHORTEST_CURVE:  # the curve runs out before it has a noise floor
            noise_floor = roughness
        elif noise_floor > _BEYOND_NOISE * roughness:  # the real steps reach further
            drops, noise_floor = _curve(cost, longest)
    return drops, max(noise_floor, 100 * cost.tolerance, 1e-300)


def _curve(cost: Cost, length: int) -> tuple[dict[int, float], float]:
    if length < 2:
        return {}, 0.0
    added = []
    for coarse, fine in pairwise(find_partitions(cost, "bottom-up", range(1, length + 1), 1)):
        new = next(index for index, end in enumerate(fine) if end != coarse[index])
        added.append((fine[new - 1] if new else 0, fine[new], fine[new + 1]))
    starts, cuts, ends = np.array(added).T
    drops = cost.merge_costs(starts, cuts, ends)
    return dict(zip(cuts.tolist(), drops.tolist(), strict=True)), _ranked(drops[len(drops) // 2 :], 0.5)


def _roughness(cost: Cost) -> float:
    """What a cut saves on noise alone, judged from the errors of a series' shortest stretches."""
    for length in (2, 3):  # a line fits two samples exactly
        starts = np.arange(cost.samples - length + 1)
        errors = cost(starts, starts + length)
        if errors.max(initial=0) > cost.tolerance:
            return length * _ranked(errors, 0.75)
    return 0.0


def _ranked(values: Floats, share: float) -> float:
    return float(np.sort(values)[int(share * (len(values) - 1))])
