"""Horn's parallel analysis: how many components are stronger than uncorrelated columns would give by chance."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Ints
from dlspp_cli.prepare.scatter import Scatters
from dlspp_cli.runtime.parallel import THREADED_COLUMNS, spread

_WINDOWS = 32
#: NumPy lets other threads run beside a stack of matrices, but not beside one.
_STACKS = 8
#: A component counts if it beats chance in this share of the windows.
NEEDED_SHARE = 1 / 3

#: The choices of A and d and the elbow's evidence all ask for the same shares.
_shares: WeakKeyDictionary[CubeStatistics, dict[int, list[float]]] = WeakKeyDictionary()


def components_above_chance(statistics: CubeStatistics, lags: int) -> int:
    return sum(share >= NEEDED_SHARE for share in shares_above_chance(statistics, lags))


def shares_above_chance(statistics: CubeStatistics, lags: int) -> list[float]:
    """For each component, up to the first that never does: the share of the windows in which it beats chance.

    Short windows keep different phases from adding up.
    """
    by_lags = _shares.setdefault(statistics, {})
    if lags not in by_lags:
        scatters = statistics.scatters(lags)
        windows = np.array(even_windows(scatters.samples, _WINDOWS))
        stacks = np.array_split(windows, min(_STACKS, windows.shape[1]), axis=1)
        counted = spread(partial(_counts, scatters), stacks, worthwhile=scatters.columns >= THREADED_COLUMNS)
        counts = np.concatenate(counted).tolist()
        by_lags[lags] = [sum(count > fewer for count in counts) / len(counts) for fewer in range(max(counts) + 1)]
    return by_lags[lags]


def _counts(scatters: Scatters, windows: Ints) -> Ints:
    starts, ends = windows
    stack = scatters.between(starts, ends)
    variances = stack.diagonal(axis1=1, axis2=2)
    live = variances > 1e-9 * variances.max(axis=1, keepdims=True)
    scales = np.sqrt(np.where(live, variances, np.inf))
    stack /= scales[:, :, None] * scales[:, None]
    # Marchenko and Pastur's edge is the largest eigenvalue that simulated noise would give.
    edges = (1 + np.sqrt(live.sum(axis=1) / ((scatters.batches - 1) * (ends - starts)))) ** 2
    counts: Ints = (np.linalg.eigvalsh(stack) > edges[:, None]).sum(axis=1)
    return counts
