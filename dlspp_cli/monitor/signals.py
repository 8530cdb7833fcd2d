"""What the detectors go by. A row's values depend on no later row and no other batch, down to the last bit."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.baseline import SLOW_CLIP, SLOW_WEIGHT, Baseline
from dlspp_cli.monitor.by_phase import ByPhase, dot
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.monitor.groups import GroupFollower
from dlspp_cli.monitor.profile import Check, Profile
from dlspp_cli.monitor.stack import Stack

#: NumPy is slow along a last axis that is shorter than this.
_SHORT_AXIS = 48


class Signals(NamedTuple):
    """Rows × members, and some × variables. `scores` are the `values` less their group's course, in units of `scale`,
    and `deviations` are the same with their gaps estimated. `repeats` marks the values that are as in the row before.

    `distance` is the lagged row's squared Mahalanobis distance, and `contributions` how far that would fall if one
    variable were reconstructed from the others. `slow_mean` is the exponentially weighted mean of the deviations, and
    has the same two figures. The last two are of the whole stack: `checks` are those of the profile that came due.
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
    slow_distance: Floats
    slow_contributions: Floats
    course: Floats
    by_phase: ByPhase
    checks: list[Check]

    def away(self, rows: slice) -> Floats:
        """From the course, in the plant's units."""
        away = self.values[rows] - self.course[rows]
        return np.where(np.isnan(away), self.deviations[rows] * self.scale[rows], away)

    def at(self, rows: slice | Ints, members: int | Ints) -> "Signals":
        """Of some rows of some members."""
        place = rows, members
        return Signals._make([signal[place] for signal in self[:-2]] + [self.by_phase, self.checks])


class SignalMaker:
    """Takes a stack's rows in order, any number at a time."""

    def __init__(self, baseline: Baseline, members: int, in_bulk: bool) -> None:
        self._baseline, self._in_bulk, self._standardized = baseline, in_bulk, GroupFollower(baseline.scalings)
        self._lagged, self._slow = Lagged(baseline.lags), Smoothed(SLOW_WEIGHT)
        self._last_values = np.full((1, members, baseline.variables), np.nan)
        ends, course, timing = tuple(baseline.ends.tolist()), baseline.scalings[0].mean, baseline.timing
        self._profile = None if timing is None else Profile(ends, course, timing.finish, members)

    def __call__(self, rows: Stack) -> Signals:
        baseline, variables = self._baseline, self._baseline.variables
        phases = baseline.phase_of[rows.samples]
        by_phase = ByPhase(phases, self._in_bulk)
        groups, scores, scale = self._standardized(rows)
        with_gaps = np.concatenate(self._lagged(scores), axis=2)
        lagged = by_phase.completed(with_gaps, np.isnan(with_gaps), baseline.precision)
        deviations, columns = scores if lagged is with_gaps else lagged[..., :variables], lagged.shape[2]

        products = by_phase.times(lagged, baseline.projections)
        distance = dot(products[..., :columns], lagged)
        squares = np.square(products, out=products)
        by_lag = (squares[..., first : first + variables] for first in range(columns, 2 * columns, variables))
        contributions = np.ascontiguousarray(reduce(np.add, by_lag))

        t2, explained = by_phase.times(squares[..., 2 * columns :], baseline.score_weights).transpose(2, 0, 1)
        q = np.maximum(dot(lagged, lagged) - explained, 0.0)

        slow_mean = self._slow(deviations.clip(-SLOW_CLIP, SLOW_CLIP))
        slow = _distance(slow_mean, np.isnan(rows.values), baseline.slow_precision, phases, by_phase)
        repeats = rows.values == np.concatenate([self._last_values, rows.values[:-1]])
        self._last_values = rows.values[-1:].copy()
        statistics = t2.copy(), q, distance, contributions, slow_mean, *slow
        course = baseline.courses.reshape(-1, variables).take(groups * len(baseline.phase_of) + rows.samples, axis=0)
        checks = self._profile.add(rows, scores) if self._profile else []
        placed = rows.values, rows.samples, rows.ticks, phases, groups
        return Signals(*placed, scores, scale, deviations, repeats, *statistics, course, by_phase, checks)

    def closing_checks(self) -> list[Check]:
        """Those of complete batches."""
        return self._profile.close() if self._profile else []


def _distance(rows: Floats, gaps: Mask, precision: Floats, phases: Ints, by_phase: ByPhase) -> tuple[Floats, Floats]:
    """The squared Mahalanobis distance, and each variable's contribution."""
    rows = by_phase.completed(rows, gaps, precision)
    weighted = by_phase.times(rows, precision)
    return dot(weighted, rows), weighted**2 / precision.diagonal(0, 1, 2).take(phases, axis=0)


def highest(rows: Floats) -> Floats:
    """Each row's largest entry."""
    if rows.shape[-1] >= _SHORT_AXIS or rows.size == rows.shape[-1]:
        return np.asarray(rows.max(axis=-1))
    return np.asarray(rows.reshape(-1, rows.shape[-1]).T.copy().max(axis=0).reshape(rows.shape[:-1]))
