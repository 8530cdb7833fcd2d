"""Multivariate time warping to a typical batch.

Plain dynamic time warping also matches noise: it stalls and leaps wherever the trajectories are flat, and that
would alter the very correlations that phases are found by. So its path is only the start. A warp of a few straight
pieces is then fitted to the trajectories, and stays straight where they say nothing.
"""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.prepare.interpolate import at_positions
from dlspp_cli.prepare.sampling import Track

POINTS = 240  # a warp is found at no finer a resolution
_POINTS_A_PIECE = 8
_PACE_CHANGE = 0.15  # how much the pace is expected to change from one piece to the next
_SLOWEST = 0.15
_ROUNDS = 3


class TimeWarp:
    """Learns the typical batch from `examples`, each of samples × variables, and warps any batch to it."""

    def __init__(self, examples: Sequence[Floats], samples: int) -> None:
        self._samples, self._points = samples, min(samples, POINTS)
        self._axis = np.arange(self._points, dtype=np.float64)
        self._knots = np.linspace(0, self._points - 1, max(self._points // _POINTS_A_PIECE, 2) + 1)
        self._basis = np.array([np.interp(self._axis, self._knots, unit) for unit in np.eye(len(self._knots))]).T
        bends = np.diff(np.eye(len(self._knots)), 2, axis=0) / (self._knots[1] * _PACE_CHANGE)
        self._stiffness = bends.T @ bends
        coarse = np.array([self._coarse(values) for values in examples])
        known = np.where(np.isnan(coarse).all(axis=(0, 1)), 0.0, coarse)
        self._centre, spread = np.nanmean(known, axis=(0, 1)), np.nanstd(known, axis=(0, 1))
        moves = spread > 1e-12 * np.abs(self._centre)
        self._scale = np.divide(1.0, spread, out=np.zeros_like(spread), where=moves)
        self._typical = np.zeros(coarse.shape[1:])
        self._learn([self._standardized(values) for values in coarse])

    def __call__(self, track: Track) -> Floats:
        """The batch's tick at each aligned sample."""
        return self.of_values(track.unbroken())

    def of_values(self, values: Floats) -> Floats:
        warp = self._fit(self._standardized(self._coarse(values)))
        places = np.interp(np.linspace(0, self._points - 1, self._samples), self._axis, warp)
        return places * ((len(values) - 1) / (self._points - 1))

    def _learn(self, curves: list[Floats]) -> None:
        self._measure(np.array(curves))
        # The mean of unaligned batches is blurred, so the first round aims at the batch that is nearest to it.
        distances = [((curve - self._typical) ** 2 * self._weights).sum() for curve in curves]
        self._typical = curves[int(np.argmin(distances))]
        for _ in range(_ROUNDS):
            warps = np.array([self._fit(curve) for curve in curves])
            # The aligned axis is to be the batches' average time, not that of one of them.
            average = np.interp(self._axis, warps.mean(axis=0), self._axis)
            warped = [at_positions(c, np.interp(average, self._axis, w)) for c, w in zip(curves, warps, strict=True)]
            self._measure(np.array(warped))

    def _measure(self, curves: Floats) -> None:
        """The typical batch, and how batches differ from it: by how much, and how slowly."""
        self._typical = curves.mean(axis=0)
        errors = curves - self._typical
        errors -= errors.mean(axis=1, keepdims=True)
        variance = np.mean(errors**2, axis=(0, 1)) + 1e-4
        self._memory = np.clip(np.mean(errors[:, 1:] * errors[:, :-1], axis=(0, 1)) / variance, 0.0, 0.98)
        # What the mean of so many batches would vary by through noise alone is no shape to align by.
        shape = self._typical.var(axis=0)
        self._weights = np.clip(1 - 2 * variance / len(curves) / (shape + 1e-12), 0.0, 1.0) / variance

    def _fit(self, curve: Floats) -> Floats:
        """The point of `curve` that stands at each point of the typical batch."""
        starts = [self._knots, self._monotone(self._solve(self._basis, self._path(curve) - self._axis, self._knots))]
        fits = [self._refined(curve, knots) for knots in starts]
        return self._basis @ min(fits, key=lambda fit: fit[0])[1]

    def _path(self, curve: Floats) -> Floats:
        from dtaidistance import dtw_ndim

        root = np.sqrt(self._weights)
        typical, own = (np.ascontiguousarray((one - one.mean(axis=0)) * root) for one in (self._typical, curve))
        penalty = float(np.sqrt(np.count_nonzero(root) + 1))  # a stall costs about as much as a point's usual error
        pairs = np.array(dtw_ndim.warping_path(typical, own, window=self._points // 2 + 2, penalty=penalty, use_c=True))
        return np.bincount(pairs[:, 0], pairs[:, 1]) / np.bincount(pairs[:, 0])

    def _refined(self, curve: Floats, knots: Floats) -> tuple[float, Floats]:
        """Gauss-Newton steps, each halved until it helps."""
        slopes = np.gradient(self._typical, axis=0)
        effects = (
            self._whitened(slopes[:, None, :] * self._basis[:, :, None]).transpose(0, 2, 1).reshape(-1, len(knots))
        )
        loss, errors = self._loss(curve, knots)
        for _ in range(8):
            step = self._solve(effects, -errors, knots) - knots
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
        errors = self._whitened(errors - errors.mean(axis=0)).ravel()
        return float(errors @ errors + knots @ self._stiffness @ knots), errors

    def _whitened(self, errors: Floats) -> Floats:
        """A lasting difference between batches is one piece of evidence, not one for each point that it lasts."""
        return np.asarray((errors[1:] - self._memory * errors[:-1]) * np.sqrt(self._weights / (1 - self._memory**2)))

    def _solve(self, effects: Floats, wanted: Floats, knots: Floats) -> Floats:
        """The knots, moved to have the `wanted` effect with little bending. The first and last stay."""
        normal, pull = effects.T @ effects + self._stiffness, effects.T @ wanted - self._stiffness @ knots
        return np.asarray(knots + np.r_[0.0, np.linalg.solve(normal[1:-1, 1:-1], pull[1:-1]), 0.0])

    def _monotone(self, knots: Floats) -> Floats:
        rising: Floats = np.append(0.0, np.cumsum(np.maximum(np.diff(knots), _SLOWEST * self._knots[1])))
        return rising * ((self._points - 1) / float(rising[-1]))

    def _coarse(self, values: Floats) -> Floats:
        """Evenly stretched to the working resolution; each point is the mean of the samples around it."""
        centres = np.linspace(0, len(values) - 1, self._points) + 0.5
        reach = max(len(values) / self._points, 1.0)
        low, high = np.maximum(centres - reach, 0), np.minimum(centres + reach, len(values))
        sums = np.vstack([np.zeros(values.shape[1]), np.cumsum(values - values[0], axis=0)])
        return np.asarray(values[0] + (at_positions(sums, high) - at_positions(sums, low)) / (high - low)[:, None])

    def _standardized(self, coarse: Floats) -> Floats:
        """A variable that the batch lacks altogether is taken to be typical."""
        return np.where(np.isnan(coarse), self._typical, (coarse - self._centre) * self._scale)
