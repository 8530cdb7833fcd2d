"""How batches differ from the typical one, so that a warp can tell a difference in timing from ordinary noise."""

import numpy as np

from dlspp_cli.arrays import Floats, running_sum

_NEARBY = 8  # points on either side that share a covariance


class Variation:
    """Learned from standardized curves, as batches × points × variables.

    A difference that lasts, or that several variables share, is one piece of evidence and not many. So errors are
    whitened in time and across the variables, and a batch's own offset and gain count for as little as they vary.
    """

    def __init__(self, curves: Floats) -> None:
        self.typical: Floats = curves.mean(axis=0)
        errors, shape = (curves - self.typical).T, self.typical - self.typical.mean(axis=0)
        tilt = 1e-9 * np.linspace(-1, 1, len(shape))  # a flat variable has no gain, but needs a second axis
        habits = np.linalg.qr(np.stack([np.ones_like(shape.T), shape.T + tilt], axis=2))[0]
        rest = errors - habits @ (habits.swapaxes(1, 2) @ errors)
        variance = np.mean(rest**2, axis=(1, 2)) + 1e-4
        self._memory = np.clip(np.mean(rest[:, 1:] * rest[:, :-1], axis=(1, 2)) / variance, 0.0, 0.98)[:, None, None]
        # What the mean of so many batches would vary by through noise alone is no shape to align by.
        self.weights: Floats = np.clip(1 - 2 * variance / len(curves) / (shape.var(axis=0) + 1e-12), 0, 1) / variance
        self._habits = np.linalg.qr(self._news(habits))[0]
        usual = np.mean((self._habits.swapaxes(1, 2) @ self._news(errors)) ** 2, axis=2, keepdims=True)
        self._discount = 1 - 1 / np.sqrt(np.maximum(usual / variance[:, None, None], 1.0))
        self._unmixing = _unmixing(self._each_whitened(errors))

    def whitened(self, errors: Floats) -> Floats:
        """Errors of variables × points × cases, as a column of independent ones of unit variance for each case."""
        return (self._unmixing @ self._each_whitened(errors)).reshape(-1, errors.shape[2])

    def _each_whitened(self, errors: Floats) -> Floats:
        """As points × variables × cases."""
        news = self._news(errors)
        news -= self._habits @ (self._discount * (self._habits.swapaxes(1, 2) @ news))
        return (news * np.sqrt(self.weights)[:, None, None]).swapaxes(0, 1)

    def _news(self, errors: Floats) -> Floats:
        """What each error adds to the one before it."""
        later = (errors[:, 1:] - self._memory * errors[:, :-1]) / np.sqrt(1 - self._memory**2)
        return np.concatenate([errors[:, :1], later], axis=1)


def _unmixing(errors: Floats) -> Floats:
    """For each point, the matrix that undoes the variables' covariance there; it changes from phase to phase."""
    points, variables, count = errors.shape
    sums = running_sum(errors @ errors.swapaxes(1, 2))
    low, high = np.maximum(np.arange(points) - _NEARBY, 0), np.minimum(np.arange(points) + _NEARBY + 1, points)
    rows = (count * (high - low))[:, None, None]
    # The fewer the rows, the less a covariance is trusted.
    covariance = (sums[high] - sums[low]) / rows + (0.05 + 4 * variables / rows) * np.eye(variables)
    return np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float64)
