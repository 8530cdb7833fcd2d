"""The strongest linear relation that each lag adds, as a canonical correlation between scores.

Sensor noise makes a fitted autoregression keep gaining from further lags, by averaging. So a lag counts only for what
averaging cannot give: a new direction in the past that predicts the future, or a delay after which all correlation
stops.
"""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.pca import has_variance, principal_axes

_ABOVE_CHANCE = 1.3
#: The weakest correlation worth a first lag. It triples with each further one, since lags also blur the boundaries.
_WEAKEST = 0.03
_SUDDEN_STOP = 4.0


def new_relations(scatter: Floats, size: int, rows: int) -> tuple[list[float], list[float]]:
    """For each lag in the older half of a lagged scatter of `size` scores: its correlation, and what it must pass."""
    half = len(scatter) // 2
    future, direct = slice(half), _direct_correlations(scatter, size)
    strongest: list[float] = []
    needed: list[float] = []
    known = 0
    for lag in range(1, half // size + 1):
        correlations = np.append(_canonical(scatter, future, slice(half, half + lag * size)), np.zeros(known + 1))
        chance = (np.sqrt(max(half - known, 0)) + np.sqrt(max(lag * size - known, 0))) / np.sqrt(rows)
        needed.append(min(max(_ABOVE_CHANCE * chance, _WEAKEST * 3 ** (lag - 1)), 1.0))
        stops = _SUDDEN_STOP * max(direct[lag:], default=1) < direct[lag - 1]
        strongest.append(max(float(correlations[known]), direct[lag - 1] * stops))
        known = max(known, int((correlations > needed[-1] / _ABOVE_CHANCE).sum()))
    return strongest, needed


def _direct_correlations(scatter: Floats, size: int) -> list[float]:
    older = (slice(first, first + size) for first in range(size, len(scatter), size))
    return [float(_canonical(scatter, slice(size), block).max(initial=0)) for block in older]


def _canonical(scatter: Floats, first: slice, second: slice) -> Floats:
    whitened = _whitener(scatter[first, first]).T @ scatter[first, second] @ _whitener(scatter[second, second])
    return np.minimum(np.linalg.svdvals(whitened), 1.0)


def _whitener(scatter: Floats) -> Floats:
    values, axes = principal_axes(scatter)
    real = has_variance(values) > 0
    whitener: Floats = axes[:, real] / np.sqrt(values[real])
    return whitener
