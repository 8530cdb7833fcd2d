"""A model of one series' noise, which may remember its past and may be rounded."""

import numpy as np

from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.maths.arrays import Floats, median


def description_length(residuals: Floats, floor: float, orders: int) -> float:
    """−2 log likelihood of samples × columns under Burg's best autoregression, each order paying as in BIC.

    The columns share one variance, as they do in the cost, and it is never under `floor`.
    """
    forward = backward = residuals
    spent, best = 0.0, np.inf
    for order in range(orders + 1):
        variance = max(float(np.vdot(forward, forward)) / len(forward), floor)
        best = min(best, spent + len(forward) * (np.log(variance) + 1))
        if order < orders:
            # The first sample has no further past, so it is described as well as this order can.
            spent += np.log(variance) + float(forward[0] @ forward[0]) / variance + np.log(len(residuals))
            forward, backward = forward[1:], backward[:-1]
            energy = _dots(forward, forward) + _dots(backward, backward)
            reflection = 2 * _dots(forward, backward) / np.maximum(energy, 1e-300)
            forward, backward = forward - reflection * backward, backward - reflection * forward
    return float(best)


def _dots(first: Floats, second: Floats) -> Floats:
    dots: Floats = np.einsum("kj,kj->j", first, second)
    return dots


def shortest_errors(cost: SeriesCost) -> Floats:
    """The errors of the shortest stretches that the cost does not fit exactly: noise, but for the few across a step."""
    for length in (2, 3):
        starts = np.arange(cost.samples - length + 1)
        errors = cost(starts, starts + length)
        if errors.max(initial=0) > cost.tolerance:
            return errors
    return np.zeros(1)


def least_variance(cost: SeriesCost, errors: Floats) -> float:
    """What even equal readings may hide: the usual one of the shortest `errors`, or a last digit that flickers."""
    flicker = sum(_last_digit(column) ** 2 / 2 for column in cost.series.T)
    return max(float(median(errors)), flicker, float(cost.tolerance), 1e-300)


def _last_digit(column: Floats) -> float:
    """The smallest move, if a reading ever makes one of that size and takes it back at once."""
    moves = np.diff(column)
    smallest = np.abs(moves[moves != 0]).min(initial=np.inf)
    taken_back = np.abs(moves[1:])[column[2:] == column[:-2]]
    return float(smallest) if ((taken_back > 0) & (taken_back < 1.5 * smallest)).any() else 0.0


def independent_columns(series: Floats) -> float:
    """How many independent columns of equal noise would be worth as much as these."""
    moves = np.diff(series, axis=0)
    scatter = moves.T @ moves
    return float(1 / np.square(scatter / np.trace(scatter)).sum()) if moves.any() else 1.0
