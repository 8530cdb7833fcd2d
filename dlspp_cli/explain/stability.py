"""How far each boundary moves when the batches are resampled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dlspp_cli.data.cube import Cube
from dlspp_cli.data.phases import Ends, neighbours
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.parallel import cores, spread
from dlspp_cli.runtime.progress import advance, reporting_to

LEVEL = 0.9
_NEAR = 0.02  # of the batch's length


@dataclass(frozen=True)
class Stability:
    """For each boundary: its interval, and the share of the resamples with a boundary within `reach` samples of it."""

    resamples: list[Ends]
    seed: int
    reach: int
    intervals: list[tuple[int, int]]
    shares: list[float]


def bootstrap(cube: Cube, find: Callable[[Cube], Ends], ends: Ends, lags: int, count: int, seed: int) -> Stability:
    """Run `find` on `count` resamples. Each has a seed of its own, so the number of cores changes nothing."""

    def resample(number: int) -> Ends:
        drawn = np.random.default_rng([seed, number]).integers(cube.batches, size=cube.batches)
        try:
            with reporting_to(None):
                return find(cube.select(np.sort(drawn)))
        except DlsppError:  # a draw of few batches can hold just one of them, and then shows no boundary
            return (cube.samples,)

    found: list[Ends] = []
    while len(found) < count:
        found += spread(resample, range(len(found), min(len(found) + 4 * cores(), count)))
        advance("Resampling", len(found) / count)
    reach = max(lags + 2, round(_NEAR * cube.samples))
    intervals, shares = [], []
    for start, cut, end in zip(*(side.tolist() for side in neighbours(ends)), strict=True):
        nearest = np.array([min(other[:-1], key=lambda place: abs(place - cut), default=-reach) for other in found])
        # A boundary that lies nearer to a neighbour of this one is that neighbour's.
        own = nearest[(2 * nearest > start + cut) & (2 * nearest <= cut + end)]
        low, high = np.quantile([*own, cut], [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="nearest").tolist()
        # The d slices after a change still hold the time before it, so the change may be that much earlier.
        intervals.append((max(min(low, cut) - lags, 1), max(high, cut)))
        shares.append(float((np.abs(own - cut) <= reach).sum() / count))
    return Stability(found, seed, reach, intervals, shares)
