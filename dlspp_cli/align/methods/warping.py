"""Multivariate time warping to a typical batch.

Plain dynamic time warping also matches noise: it stalls and leaps wherever the trajectories are flat, and that
would alter the very correlations that phases are found by. So its path is only the start. A warp of a few straight
pieces is then fitted to the trajectories, and stays straight where they say nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dlspp_cli.align.methods.base import Examples, Tracker, Warp
from dlspp_cli.align.methods.open_end import PathTracker
from dlspp_cli.align.methods.variation import Variation, learn_variation
from dlspp_cli.align.sampling import Track
from dlspp_cli.maths.arrays import Floats, Ints, running_sum
from dlspp_cli.maths.interpolate import at_positions

POINTS = 240  # a warp is found at no finer a resolution
_POINTS_A_PIECE = 8
_PACE_CHANGE = 0.1  # how much the pace is expected to change from one piece to the next
_SLOWEST = 0.15
_ROUNDS = 4
_MOST_VARIABLES = 24


class _Spline:
    """A warp of `points` as straight pieces between knots. `stiffness` is what bending at the knots costs."""

    def __init__(self, points: int) -> None:
        self.axis = np.arange(points, dtype=np.float64)
        self.knots = np.linspace(0, points - 1, max(points // _POINTS_A_PIECE, 2) + 1)
        self.basis = np.array([np.interp(self.axis, self.knots, unit) for unit in np.eye(len(self.knots))]).T
        bends = np.diff(np.eye(len(self.knots)), 2, axis=0) / (self.knots[1] * _PACE_CHANGE)
        self.stiffness = bends.T @ bends

    def solve(self, normal: Floats, pull: Floats, knots: Floats) -> Floats:
        """Each row of knots, moved by least squares with little bending. The first and last stay."""
        pull, moves = pull - knots @ self.stiffness, np.zeros(pull.shape)
        moves[:, 1:-1] = np.linalg.solve((normal + self.stiffness)[1:-1, 1:-1], pull[:, 1:-1].T).T
        return knots + moves

    def monotone(self, knots: Floats) -> Floats:
        rising = np.zeros(knots.shape)
        rising[:, 1:] = np.maximum(np.diff(knots), _SLOWEST * self.knots[1]).cumsum(axis=1)
        return np.asarray(rising * ((len(self.axis) - 1) / rising[:, -1:]))


@dataclass(frozen=True)
class TimeWarp(Warp):
    """Goes by the variables in `columns`, less their `centre` and times their `weight`, as `typical` has them."""

    method = "dtw"

    samples: int
    columns: Ints
    centre: Floats
    weight: Floats
    typical: Floats
    variation: Variation

    @classmethod
    def learn(cls, examples: Sequence[Floats], samples: int) -> Self:
        """`examples` are batches, as samples × variables."""
        columns = _shapeliest(examples)
        coarse = np.array([_coarse(values[:, columns], min(samples, POINTS)) for values in examples])
        known = np.where(np.isnan(coarse).all(axis=(0, 1)), 0.0, coarse)
        centre, spread = np.nanmean(known, axis=(0, 1)), np.nanstd(known, axis=(0, 1))
        weight = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 1e-12 * np.abs(centre))
        curves = np.nan_to_num((coarse - centre) * weight)
        variation = learn_variation(curves)
        # The mean of unaligned batches is blurred, so the first round aims at the batch that is nearest to it.
        distances = ((curves - curves.mean(axis=0)) ** 2 * variation.weights).sum(axis=(1, 2))
        warp = cls(samples, columns, centre, weight, curves[distances.argmin()], variation)
        for _ in range(_ROUNDS):
            warped = warp._on_average_time(curves)
            warp = replace(warp, typical=warped.mean(axis=0), variation=learn_variation(warped))
        return warp

    def ticks(self, track: Track) -> Floats:
        return self.ticks_of([track])[0]

    def ticks_of(self, tracks: Sequence[Track]) -> list[Floats]:
        """A variable that a batch lacks altogether is taken to be typical."""
        batches, points = [track.unbroken() for track in tracks], len(self.typical)
        coarse = np.array([_coarse(values[:, self.columns], points) for values in batches])
        warps = self._fit(np.where(np.isnan(coarse), self.typical, (coarse - self.centre) * self.weight))
        samples = np.linspace(0, points - 1, self.samples)
        return [
            np.interp(samples, self._spline.axis, warp) * ((len(values) - 1) / (points - 1))
            for values, warp in zip(batches, warps, strict=True)
        ]

    def learn_tracker(self, examples: Examples) -> Tracker:
        return PathTracker.learn(examples.cube)

    @cached_property
    def _spline(self) -> _Spline:
        return _Spline(len(self.typical))

    @cached_property
    def _effects(self) -> Floats:
        """What moving each knot does to the errors."""
        return self.variation.whitened(np.gradient(self.typical, axis=0).T[:, :, None] * self._spline.basis)

    @cached_property
    def _normal(self) -> Floats:
        return self._effects.T @ self._effects

    def _on_average_time(self, curves: Floats) -> Floats:
        """The warped curves. Their axis is the batches' average time, not that of one of them."""
        axis, warps = self._spline.axis, self._fit(curves)
        average = np.interp(axis, warps.mean(axis=0), axis)
        return np.array([at_positions(c, np.interp(average, axis, w)) for c, w in zip(curves, warps, strict=True)])

    def _fit(self, curves: Floats) -> Floats:
        """The point of each curve that stands at each point of the typical batch. Each starts both from its path and
        from a straight line, and keeps the better.
        """
        spline, straight = self._spline, np.tile(self._spline.knots, (len(curves), 1))
        shifts = (np.array([self._path(curve) for curve in curves]) - spline.axis) @ spline.basis
        along_paths = spline.monotone(spline.solve(spline.basis.T @ spline.basis, shifts, straight))
        (loss, knots), (other_loss, other_knots) = (self._refined(curves, start) for start in (straight, along_paths))
        return np.asarray(np.where((loss <= other_loss)[:, None], knots, other_knots) @ spline.basis.T)

    def _path(self, curve: Floats) -> Floats:
        from dtaidistance import dtw_ndim

        root = np.sqrt(self.variation.weights)
        weighted = ((one - one.mean(axis=0)) * root for one in (self.typical, curve))
        # The library needs two columns, and one of zeros changes no distance.
        typical, own = (np.ascontiguousarray(np.pad(one, ((0, 0), (0, int(len(root) == 1))))) for one in weighted)
        penalty = float(np.sqrt(np.count_nonzero(root) + 1))  # a stall costs about as much as a point's usual error
        pairs = np.array(dtw_ndim.warping_path(typical, own, window=len(curve) // 2 + 2, penalty=penalty, use_c=True))
        return np.bincount(pairs[:, 0], pairs[:, 1]) / np.bincount(pairs[:, 0])

    def _refined(self, curves: Floats, knots: Floats) -> tuple[Floats, Floats]:
        """Gauss-Newton steps, each shortened until it helps. A curve drops out once a step gains it little."""
        (loss, pulls), knots, moving = self._loss(curves, knots), knots.copy(), np.arange(len(curves))
        for _ in range(8):
            steps = self._spline.solve(self._normal, pulls[moving], knots[moving]) - knots[moving]
            trying, gained = moving, np.zeros(len(curves), bool)
            for share in (1.0, 0.5, 0.2):
                tried = self._spline.monotone(knots[trying] + share * steps)
                tried_loss, tried_pulls = self._loss(curves[trying], tried)
                no_help, better = tried_loss >= loss[trying], tried_loss <= loss[trying] - 0.1
                taken = trying[better]
                knots[taken], loss[taken], pulls[taken] = tried[better], tried_loss[better], tried_pulls[better]
                gained[taken], trying, steps = True, trying[no_help], steps[no_help]
                if not len(trying):
                    break
            if not len(moving := np.flatnonzero(gained)):
                break
        return loss, knots

    def _loss(self, curves: Floats, knots: Floats) -> tuple[Floats, Floats]:
        """Of each curve, and how its errors pull at its knots."""
        count, points, variables = curves.shape
        places = (knots @ self._spline.basis.T).clip(0, points - 1) + points * np.arange(count)[:, None]
        warped = at_positions(curves.reshape(-1, variables), places.ravel()).reshape(curves.shape)
        errors = self.variation.whitened(np.ascontiguousarray((warped - self.typical).T))
        bending = (knots @ self._spline.stiffness * knots).sum(axis=1)
        return np.einsum("ij,ij->j", errors, errors) + bending, -errors.T @ self._effects


def _coarse(values: Floats, points: int) -> Floats:
    """Evenly stretched to the working resolution; each point is the mean of the samples around it."""
    centres = np.linspace(0, len(values) - 1, points) + 0.5
    reach = max(len(values) / points, 1.0)
    low, high = np.maximum(centres - reach, 0), np.minimum(centres + reach, len(values))
    sums = running_sum(values - values[0])
    return np.asarray(values[0] + (at_positions(sums, high) - at_positions(sums, low)) / (high - low)[:, None])


def _shapeliest(examples: Sequence[Floats]) -> Ints:
    """The variables with the most shape for their noise. More than a few dozen add time, but no precision."""
    stretched = np.array([at_positions(values, np.linspace(0, len(values) - 1, 50)) for values in examples])
    stretched = np.nan_to_num(stretched - stretched[:, :1])
    total = stretched.var(axis=(0, 1))
    shape = np.divide(stretched.mean(axis=0).var(axis=0), total, out=np.zeros_like(total), where=total > 0)
    return np.sort(np.argsort(-shape)[:_MOST_VARIABLES])
