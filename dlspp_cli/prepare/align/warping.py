"""Multivariate time warping to a typical batch.

Plain dynamic time warping also matches noise: it stalls and leaps wherever the trajectories are flat, and that
would alter the very correlations that phases are found by. So its path is only the start. A warp of a few straight
pieces is then fitted to the trajectories, and stays straight where they say nothing.
"""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.arrays import Floats, Ints, running_sum
from dlspp_cli.prepare.align.sampling import Track
from dlspp_cli.prepare.align.variation import Variation
from dlspp_cli.prepare.interpolate import at_positions

POINTS = 240  # a warp is found at no finer a resolution
_POINTS_A_PIECE = 8
_PACE_CHANGE = 0.1  # how much the pace is expected to change from one piece to the next
_SLOWEST = 0.15
_ROUNDS = 4
_MOST_VARIABLES = 24


class TimeWarp:
    """Learns the typical batch from `examples`, each of samples × variables, and warps any batch to it."""

    def __init__(self, examples: Sequence[Floats], samples: int) -> None:
        self._samples, self._points = samples, min(samples, POINTS)
        self._axis = np.arange(self._points, dtype=np.float64)
        self._knots = np.linspace(0, self._points - 1, max(self._points // _POINTS_A_PIECE, 2) + 1)
        self._basis = np.array([np.interp(self._axis, self._knots, unit) for unit in np.eye(len(self._knots))]).T
        bends = np.diff(np.eye(len(self._knots)), 2, axis=0) / (self._knots[1] * _PACE_CHANGE)
        self._stiffness = bends.T @ bends
        self._columns = _shapeliest(examples)
        coarse = np.array([self._coarse(values) for values in examples])
        known = np.where(np.isnan(coarse).all(axis=(0, 1)), 0.0, coarse)
        self._centre, spread = np.nanmean(known, axis=(0, 1)), np.nanstd(known, axis=(0, 1))
        moves = spread > 1e-12 * np.abs(self._centre)
        self._scale = np.divide(1.0, spread, out=np.zeros_like(spread), where=moves)
        self._typical: Floats = np.zeros(coarse.shape[1:])
        self._learn([self._standardized(values) for values in coarse])

    def __call__(self, track: Track) -> Floats:
        """The batch's tick at each aligned sample."""
        return self.of_values(track.unbroken())

    def of_values(self, values: Floats) -> Floats:
        warp = self._fit(self._standardized(self._coarse(values)))
        places = np.interp(np.linspace(0, self._points - 1, self._samples), self._axis, warp)
        return places * ((len(values) - 1) / (self._points - 1))

    def _learn(self, curves: list[Floats]) -> None:
        self._variation = Variation(np.array(curves))
        # The mean of unaligned batches is blurred, so the first round aims at the batch that is nearest to it.
        self._aim_at(
            min(curves, key=lambda one: ((one - self._variation.typical) ** 2 * self._variation.weights).sum())
        )
        for _ in range(_ROUNDS):
            warps = np.array([self._fit(curve) for curve in curves])
            # The aligned axis is to be the batches' average time, not that of one of them.
            average = np.interp(self._axis, warps.mean(axis=0), self._axis)
            warped = [at_positions(c, np.interp(average, self._axis, w)) for c, w in zip(curves, warps, strict=True)]
            self._variation = Variation(np.array(warped))
            self._aim_at(self._variation.typical)

    def _aim_at(self, typical: Floats) -> None:
        self._typical = typical
        #: What moving each knot does to the errors.
        self._effects = self._variation.whitened(np.gradient(typical, axis=0).T[:, :, None] * self._basis)
        self._normal = self._effects.T @ self._effects

    def _fit(self, curve: Floats) -> Floats:
        """The point of `curve` that stands at each point of the typical batch."""
        shifts = self._basis.T @ (self._path(curve) - self._axis)
        starts = [self._knots, self._monotone(self._solve(self._basis.T @ self._basis, shifts, self._knots))]
        fits = [self._refined(curve, knots) for knots in starts]
        return self._basis @ min(fits, key=lambda fit: fit[0])[1]

    def _path(self, curve: Floats) -> Floats:
        from dtaidistance import dtw_ndim

        root = np.sqrt(self._variation.weights)
        typical, own = (np.ascontiguousarray((one - one.mean(axis=0)) * root) for one in (self._typical, curve))
        penalty = float(np.sqrt(np.count_nonzero(root) + 1))  # a stall costs about as much as a point's usual error
        pairs = np.array(dtw_ndim.warping_path(typical, own, window=self._points // 2 + 2, penalty=penalty, use_c=True))
        return np.bincount(pairs[:, 0], pairs[:, 1]) / np.bincount(pairs[:, 0])

    def _refined(self, curve: Floats, knots: Floats) -> tuple[float, Floats]:
        """Gauss-Newton steps, each halved until it helps."""
        loss, errors = self._loss(curve, knots)
        for _ in range(8):
            step = self._solve(self._normal, -errors @ self._effects, knots) - knots
            for share in (1.0, 0.5, 0.2):
                tried = self._monotone(knots + share * step)
                tried_loss, tried_errors = self._loss(curve, tried)
                if tried_loss < loss:
                    break
            if tried_loss > loss - 0.1:
                break
            knots, loss, errors = tried, tried_loss, tried_errors
        return loss, knots

    def _loss(self, curve: Floats, knots: Floats) -> tuple[float, Floats]:
        errors = at_positions(curve, self._basis @ knots) - self._typical
        errors = self._variation.whitened(errors.T[:, :, None]).ravel()
        return float(errors @ errors + knots @ self._stiffness @ knots), errors

    def _solve(self, normal: Floats, pull: Floats, knots: Floats) -> Floats:
        """The knots, moved by least squares with little bending. The first and last stay."""
        normal, pull = normal + self._stiffness, pull - self._stiffness @ knots
        return np.asarray(knots + np.r_[0.0, np.linalg.solve(normal[1:-1, 1:-1], pull[1:-1]), 0.0])

    def _monotone(self, knots: Floats) -> Floats:
        rising: Floats = np.append(0.0, np.cumsum(np.maximum(np.diff(knots), _SLOWEST * self._knots[1])))
        return rising * ((self._points - 1) / float(rising[-1]))

    def _coarse(self, values: Floats) -> Floats:
        """Evenly stretched to the working resolution; each point is the mean of the samples around it."""
        values = values[:, self._columns]
        centres = np.linspace(0, len(values) - 1, self._points) + 0.5
        reach = max(len(values) / self._points, 1.0)
        low, high = np.maximum(centres - reach, 0), np.minimum(centres + reach, len(values))
        sums = running_sum(values - values[0])
        return np.asarray(values[0] + (at_positions(sums, high) - at_positions(sums, low)) / (high - low)[:, None])

    def _standardized(self, coarse: Floats) -> Floats:
        """A variable that the batch lacks altogether is taken to be typical."""
        return np.where(np.isnan(coarse), self._typical, (coarse - self._centre) * self._scale)


def _shapeliest(examples: Sequence[Floats]) -> Ints:
    """The variables with the most shape for their noise. More than a few dozen add time, but no precision."""
    stretched = np.array([at_positions(values, np.linspace(0, len(values) - 1, 50)) for values in examples])
    stretched = np.nan_to_num(stretched - stretched[:, :1])
    total = stretched.var(axis=(0, 1))
    shape = np.divide(stretched.mean(axis=0).var(axis=0), total, out=np.zeros_like(total), where=total > 0)
    return np.sort(np.argsort(-shape)[:_MOST_VARIABLES])
