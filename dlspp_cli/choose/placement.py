"""Where exactly the structure changes."""

from functools import cache, partial

import numpy as np

from dlspp_cli.choose.loadings import RIDGE
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.prepare.scatter import Scatters

_SMALLEST_HALVED = 48


class Placer:
    """Places a cut by a Gaussian for each side."""

    def __init__(self, scatters: Scatters) -> None:
        self._lags = scatters.lags
        self._best = cache(partial(_best_place, scatters))

    def likeliest_cut(self, start: int, cut: int, end: int, min_length: int, reach: int) -> int:
        """The sides are fitted within `reach`: drift further off would pull the cut away from a small step.

        The places that are compared, the nearest third of each side, have no part in the fit.
        """
        lags = self._lags
        earliest, latest, seen = start + max(min_length, lags + 2), end - max(min_length, 2), set()
        while cut not in seen:
            seen.add(cut)
            first, last = max(start + lags, cut - reach), min(end, cut + reach)
            low, high = max(cut - (cut - first) // 3, earliest), min(cut + (last - cut) // 3, latest)
            if low >= high:
                break
            cut = self._best(first, low, high, last)
            if low < cut < high:
                break
        return cut


def _best_place(scatters: Scatters, first: int, low: int, high: int, last: int) -> int:
    """The best place from `low` to `high`, by the fits to [first, low) and [high, last)."""
    starts, ends = np.array([first, high]), np.array([low, last])
    sides = scatters.between(starts, ends)
    sides /= (scatters.batches * (ends - starts))[:, None, None]
    sides += RIDGE * np.eye(scatters.columns)
    roots = np.asarray(np.linalg.cholesky(sides))
    sizes, inverse_roots = 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1), inverse_of_lower(roots)
    left, right = inverse_roots.swapaxes(1, 2) @ inverse_roots
    leaning_left = scatters.along(right - left, low, high) / scatters.batches + sizes[1] - sizes[0]
    return low + int(np.append(0, leaning_left.cumsum()).argmax())


def inverse_of_lower(lower: Floats) -> Floats:
    """Of triangular matrices, by halves. NumPy's own inverse cannot use the zeros, and takes several times as long."""
    if lower.shape[1] < _SMALLEST_HALVED:
        return np.asarray(np.linalg.inv(lower))
    half, inverse = lower.shape[1] // 2, np.zeros_like(lower)
    inverse[:, :half, :half] = first = inverse_of_lower(lower[:, :half, :half])
    inverse[:, half:, half:] = last = inverse_of_lower(lower[:, half:, half:])
    inverse[:, half:, :half] = -last @ lower[:, half:, :half] @ first
    return inverse
