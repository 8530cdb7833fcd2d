"""What the detectors go by. A row's values depend on no later row, down to the last bit."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, runs
from dlspp_cli.monitor.baseline import SLOW_CLIP, SLOW_WEIGHT, Baseline
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.monitor.groups import GroupFollower
from dlspp_cli.monitor.rows import TimedRows


class Signals(NamedTuple):
    """One entry a row. `scores` are the `values` less their group's course, in units of `scale`, and `deviations` are
    the same with their gaps estimated. `repeats` marks the values that are as in the row before.

    `distance` is the lagged row's squared Mahalanobis distance, and `contributions` how far that would fall if one
    variable were reconstructed from the others. `slow_mean` is the exponentially weighted mean of the deviations.
    """

    values: Floats
    samples: Ints
    ticks: Floats
    phases: Ints
    groups: Ints
    scores: Floats
    scale: Floats
    deviations: Floats
    repeats: Mask
    t2: Floats
    q: Floats
    distance: Floats
    contributions: Floats
    slow_mean: Floats
    course: Floats

    def away(self, rows: slice) -> Floats:
        """From the course, in the plant's units."""
        away = self.values[rows] - self.course[rows]
        return np.where(np.isnan(away), self.deviations[rows] * self.scale[rows], away)

    def last_row(self) -> "Signals":
        return Signals._make(signal[-1:].copy() for signal in self)


class SignalMaker:
    """Takes one batch's rows in order, any number at a time."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline, self._standardized = baseline, GroupFollower(baseline.scalings)
        self._lagged, self._slow = Lagged(baseline.lags), Smoothed(SLOW_WEIGHT)
        self._last = np.full((1, baseline.variables), np.nan)

    def __call__(self, rows: TimedRows) -> Signals:
        baseline, variables = self._baseline, self._baseline.variables
        phases = baseline.phase_of[rows.samples]
        groups, scores, scale = self._standardized(rows.placed)
        lagged = self._lagged(scores)
        complete(lagged, np.isnan(lagged), baseline.precision, phases)
        deviations, columns = lagged[:, :variables], lagged.shape[1]

        products = times_phase_matrix(lagged, baseline.projections, phases)
        distance = dot(products[:, :columns], lagged)
        whitened_squares = products[:, columns : 2 * columns] ** 2
        by_lag = (whitened_squares[:, first : first + variables] for first in range(0, columns, variables))
        contributions = reduce(np.add, by_lag)

        score_squares = products[:, 2 * columns :] ** 2
        t2_weights, kept = baseline.score_weights
        t2 = dot(score_squares, t2_weights[phases])
        q = np.maximum(dot(lagged, lagged) - dot(score_squares, kept[phases]), 0.0)

        slow_mean = self._slow(deviations.clip(-SLOW_CLIP, SLOW_CLIP))
        repeats = rows.values == np.concatenate([self._last, rows.values[:-1]])
        self._last = rows.values[-1:].copy()
        statistics = t2, q, distance, contributions, slow_mean
        course = baseline.courses[groups, rows.samples]
        return Signals(*rows, phases, groups, scores, scale, deviations, repeats, *statistics, course)


def highest(rows: Floats) -> Floats:
    """Each row's largest entry."""
    largest: Floats = np.ascontiguousarray(rows.T).max(axis=0)  # NumPy is slow along a short last axis
    return largest


def dot(left: Floats, right: Floats) -> Floats:
    """Of each row with its partner."""
    products: Floats = (left[:, None] @ right[:, :, None])[:, 0, 0]
    return products


def times_phase_matrix(rows: Floats, matrices: Floats, phases: Ints) -> Floats:
    """Each row times its phase's matrix. One product of all rows would round by how many rows there are."""
    products = np.empty((len(rows), 1, matrices.shape[2]))
    for phase, part in runs(phases):
        np.matmul(rows[part, None], matrices[phase], out=products[part])
    return products[:, 0]


def complete(rows: Floats, missing: Mask, precision: Floats, phases: Ints) -> None:
    """Replace what is missing by its expected value given the rest of the row, so that a gap is evidence of nothing."""
    if not missing.any():
        return
    rows[missing] = 0.0
    counts = missing.sum(axis=1)
    for count in set(counts.tolist()) - {0, rows.shape[1]}:
        alike = np.flatnonzero(counts == count)
        for chosen in np.array_split(alike, 1 + len(alike) * count * rows.shape[1] // 2**21):
            gaps = missing[chosen].nonzero()[1].reshape(-1, count)
            strips = precision[phases[chosen, None], gaps]
            among_gaps = np.take_along_axis(strips, gaps[:, None, :], axis=2)
            rows[chosen[:, None], gaps] = -np.linalg.solve(among_gaps, strips @ rows[chosen, :, None])[:, :, 0]
