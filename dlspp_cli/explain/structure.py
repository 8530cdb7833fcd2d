"""The correlation structure of a stretch of time, with the lags folded back into their variables."""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.costs.eigen import leading_axes
from dlspp_cli.costs.q import QCost
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.pca import has_variance, with_fixed_signs

_MAP_WINDOWS = 120


@dataclass(frozen=True)
class Structure:
    """One phase under its first A components. Every array is by varying variable."""

    #: The share of the phase's variance that the components explain.
    explained: float
    #: Each variable's part in what is explained; the parts sum to 1.
    parts: Floats
    #: The share of each variable's own variance that is explained.
    following: Floats
    #: Components × variables: the length of a variable's loadings over its lags, with the sign of their sum.
    loadings: Floats
    #: Between the variables at the same sample; NaN for a frozen variable.
    correlations: Floats


def structure_of(cost: QCost, start: int, end: int) -> Structure:
    """The structure of the slices [start, end)."""
    scatter, size = cost.scatters.of(start, end), cost.scatters.variables
    values, axes = _real_axes(scatter, cost.components)
    by_lag = axes.T.reshape(cost.components, -1, size)
    squares = np.square(by_lag).sum(axis=1)
    held, own = values @ squares, scatter.diagonal().reshape(-1, size).sum(axis=0)
    now = scatter.diagonal()[:size]
    deviations = np.sqrt(np.where(now > 0, now, np.nan))
    return Structure(
        float(_share(held.sum(), own.sum())),
        _share(held, held.sum()),
        _share(held, own),
        np.copysign(np.sqrt(squares), by_lag.sum(axis=1)),
        scatter[:size, :size] / np.outer(deviations, deviations),
    )


def similarity_map(cost: QCost) -> tuple[Floats, Floats]:
    """The middle samples of short windows, and the share of each one's leading variance in each other's subspace."""
    starts, ends = even_windows(cost.samples, _MAP_WINDOWS)
    found = [_real_axes(cost.scatters.of(*span), cost.components) for span in zip(starts, ends, strict=True)]
    values, axes = map(np.array, zip(*found, strict=True))
    cosines = np.tensordot(axes, axes, (1, 1))
    kept = np.einsum("ia,iajb->ij", _share(values, values.sum(axis=1, keepdims=True)), np.square(cosines))
    return (starts + 1 + ends) / 2, (kept + kept.T) / 2


def _real_axes(scatter: Floats, components: int) -> tuple[Floats, Floats]:
    [values], [axes] = leading_axes(scatter[None], components)
    real = has_variance(values)
    return values * real, with_fixed_signs(axes) * real


def _share(part: Floats, whole: Floats) -> Floats:
    return np.minimum(part / np.where(whole > 0, whole, np.inf), 1.0)
