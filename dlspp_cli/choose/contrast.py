"""How two neighbouring phases differ, and whether they do so abruptly or by drift.

The d slices on either side of a boundary mix both structures, so they are left out of the evidence.
"""

from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.eigen import leading_axes, leading_values
from dlspp_cli.costs.q import QCost
from dlspp_cli.maths.arrays import Floats, Ints

_FEWEST_FOR_A_TREND = 3
_MOST_POINTS = 200
_HIGHEST_MEMORY = 0.9


class Jump(NamedTuple):
    """What happens right at a boundary, in the one direction in which the phases differ most."""

    #: Of the whole difference between the phases: 1 for a clean step, 0 for steady drift.
    share: float
    #: In standard errors.
    size: float


def _interiors(cost: QCost, start: int, cut: int, end: int) -> tuple[Ints, Ints]:
    lags = cost.scatters.lags
    return np.array([start + lags, cut + lags]), np.array([cut - lags, end - lags * (end < cost.samples)])


def interior_gain(cost: QCost, start: int, cut: int, end: int) -> float:
    """What the boundary saves on the slices that belong to one phase only."""
    starts, ends = _interiors(cost, start, cut, end)
    if (ends <= starts).any():
        return 0.0
    left, right = cost.scatters.between(starts, ends)
    explained = leading_values(np.array([left, right, left + right]), cost.components)[0].sum(axis=1)
    return float(explained[0] + explained[1] - explained[2]) / cost.scatters.batches


def jump_at(cost: QCost, start: int, cut: int, end: int) -> Jump:
    """Follow how much better the right phase's PCA explains each slice than the left's, with a line on each side."""
    starts, ends = _interiors(cost, start, cut, end)
    left, right = leading_axes(cost.scatters.between(starts, ends), cost.components)[1]
    difference = right @ right.T - left @ left.T
    stride = -(-(end - start) // _MOST_POINTS)
    levels, at_cut, leverage, residuals = [], [], 0.0, []
    for first, after in zip(starts, ends, strict=True):
        edges = np.linspace(first, after, max((after - first) // stride, 1) + 1).round().astype(np.intp)
        preference = cost.scatters.along(difference, edges) / np.diff(edges)
        design = np.vander((edges[:-1] + edges[1:]) / 2 - cut, 1 + (len(preference) >= _FEWEST_FOR_A_TREND))
        inverse = np.linalg.inv(design.T @ design)
        line = inverse @ design.T @ preference
        levels.append(preference.mean())
        at_cut.append(line[-1])
        leverage += inverse[-1, -1]
        residuals.append(preference - design @ line)
    jump, whole = at_cut[1] - at_cut[0], levels[1] - levels[0]
    error = np.sqrt(_long_run_variance(np.concatenate(residuals)) * leverage)
    return Jump(float(jump / whole), float(jump / max(error, 1e-12 * whole))) if whole > 0 else Jump(0.0, 0.0)


def _long_run_variance(residuals: Floats) -> float:
    """The variance, widened for the residuals' autocorrelation; ∞ where they are too few to tell."""
    total, freedom = float(residuals @ residuals), len(residuals) - 4
    if freedom < 3:
        return np.inf
    memory = min(max(float(residuals[1:] @ residuals[:-1]) / total, 0.0), _HIGHEST_MEMORY) if total else 0.0
    # The last factor follows the heavy tail of Student's t at few degrees of freedom.
    return total / freedom * (1 + memory) / (1 - memory) * (1 + 5 / freedom) ** 2
