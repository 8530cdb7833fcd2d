"""Horn's parallel analysis: how many components are stronger than uncorrelated columns would give by chance."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.phases import even_windows
from dlspp_cli.prepare.scatter import Scatters
from dlspp_cli.runtime.parallel import THREADED_COLUMNS, spread

_WINDOWS = 32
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
        windows = zip(*even_windows(scatters.samples, _WINDOWS), strict=True)
        counts = spread(partial(_count, scatters), windows, worthwhile=scatters.columns >= THREADED_COLUMNS)
        by_lags[lags] = [sum(count > fewer for count in counts) / len(counts) for fewer in range(max(counts) + 1)]
    return by_lags[lags]


def _count(scatters: Scatters, window: tuple[int, int]) -> int:
    scatter = scatters.of(*window)
    live = np.flatnonzero(scatter.diagonal() > 1e-9 * scatter.diagonal().max())
    scale = np.sqrt(scatter.diagonal()[live])
    values = np.linalg.eigvalsh(scatter[np.ix_(live, live)] / np.outer(scale, scale))
    # Marchenko and Pastur's edge is the largest eigenvalue that simulated noise would give.
    rows = (scatters.batches - 1) * (window[1] - window[0])
    return int((values > (1 + np.sqrt(len(live) / rows)) ** 2).sum())
