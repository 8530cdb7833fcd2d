"""Horn's parallel analysis: how many components are stronger than uncorrelated columns would give by chance."""

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.prepare.scatter import Scatters

_WINDOWS = 32
#: A component counts if it beats chance in this share of the windows.
NEEDED_SHARE = 1 / 3


def components_above_chance(scatters: Scatters) -> int:
    return sum(share >= NEEDED_SHARE for share in shares_above_chance(scatters))


def shares_above_chance(scatters: Scatters) -> list[float]:
    """For each component, up to the first that never does: the share of the windows in which it beats chance.

    Short windows keep different phases from adding up.
    """
    counts = []
    for start, end in zip(*even_windows(scatters.samples, _WINDOWS), strict=True):
        scatter = scatters.of(start, end)
        live = np.flatnonzero(scatter.diagonal() > 1e-9 * scatter.diagonal().max())
        scale = np.sqrt(scatter.diagonal()[live])
        values = np.linalg.eigvalsh(scatter[np.ix_(live, live)] / np.outer(scale, scale))
        # Marchenko and Pastur's edge is the largest eigenvalue that simulated noise would give.
        rows = (scatters.batches - 1) * (end - start)
        counts.append(int((values > (1 + np.sqrt(len(live) / rows)) ** 2).sum()))
    return [sum(count > fewer for count in counts) / len(counts) for fewer in range(max(counts) + 1)]
