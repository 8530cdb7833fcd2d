"""How batches differ from the typical one, so that a warp can tell a difference in timing from ordinary noise.

A difference that lasts, or that several variables share, is one piece of evidence and not many. So errors are whitened
in time and across the variables, and a batch's own offset and gain count for as little as they vary.
"""

from dataclasses import dataclass, replace

import numpy as np

from dlspp_cli.maths.arrays import Floats, running_sum

_NEARBY = 8  # points on either side that share a covariance
_HIGHEST_AUTOCORRELATION = 0.98


@dataclass(frozen=True)
class Variation:
    """Errors are variables × points × cases. Each array has an entry a variable, but `unmixing` has one a point.

    `offset_and_gain` are the two directions in which a variable's errors are those of the whole batch, and `discount`
    is how much of an error along each is forgiven.
    """

    weights: Floats
    autocorrelation: Floats
    offset_and_gain: Floats
    discount: Floats
    unmixing: Floats

    def whitened(self, errors: Floats) -> Floats:
        """A column of independent errors of unit variance for each case."""
        return (self.unmixing @ self.whitened_in_time(errors)).reshape(-1, errors.shape[2])

    def whitened_in_time(self, errors: Floats) -> Floats:
        """As points × variables × cases."""
        innovations = _innovations(errors, self.autocorrelation)
        of_whole_batch = self.offset_and_gain.swapaxes(1, 2) @ innovations
        innovations -= self.offset_and_gain @ (self.discount * of_whole_batch)
        return (innovations * np.sqrt(self.weights)[:, None, None]).swapaxes(0, 1)


def learn_variation(curves: Floats) -> Variation:
    """From standardized curves, as batches × points × variables."""
    typical = curves.mean(axis=0)
    errors = (curves - typical).T
    shape = typical - typical.mean(axis=0)

    offset_and_gain = _offset_and_gain(shape)
    noise = errors - offset_and_gain @ (offset_and_gain.swapaxes(1, 2) @ errors)
    variance = np.mean(noise**2, axis=(1, 2)) + 1e-4
    autocovariance = np.mean(noise[:, 1:] * noise[:, :-1], axis=(1, 2))
    autocorrelation = np.clip(autocovariance / variance, 0.0, _HIGHEST_AUTOCORRELATION)[:, None, None]

    # What the mean of so many batches would vary by through noise alone is no shape to align by.
    shape_by_chance = 2 * variance / len(curves) / (shape.var(axis=0) + 1e-12)
    weights = np.clip(1 - shape_by_chance, 0, 1) / variance

    directions = np.linalg.qr(_innovations(offset_and_gain, autocorrelation)).Q
    of_whole_batch = directions.swapaxes(1, 2) @ _innovations(errors, autocorrelation)
    times_the_noise = np.mean(of_whole_batch**2, axis=2, keepdims=True) / variance[:, None, None]
    discount = 1 - 1 / np.sqrt(np.maximum(times_the_noise, 1.0))

    in_time = Variation(weights, autocorrelation, directions, discount, np.eye(len(weights))[None])
    return replace(in_time, unmixing=_unmixing(in_time.whitened_in_time(errors)))


def _offset_and_gain(shape: Floats) -> Floats:
    """Orthonormal, as variables × points × 2."""
    tilt = 1e-9 * np.linspace(-1, 1, len(shape))  # a flat variable has no gain, but needs a second axis
    axes: Floats = np.linalg.qr(np.stack([np.ones_like(shape.T), shape.T + tilt], axis=2)).Q
    return axes


def _innovations(errors: Floats, autocorrelation: Floats) -> Floats:
    """What each error adds to the one before it."""
    later = (errors[:, 1:] - autocorrelation * errors[:, :-1]) / np.sqrt(1 - autocorrelation**2)
    return np.concatenate([errors[:, :1], later], axis=1)


def _unmixing(errors: Floats) -> Floats:
    """For each point, the matrix that undoes the variables' covariance there; it changes from phase to phase."""
    points, variables, count = errors.shape
    sums = running_sum(errors @ errors.swapaxes(1, 2))
    low = np.maximum(np.arange(points) - _NEARBY, 0)
    high = np.minimum(np.arange(points) + _NEARBY + 1, points)
    rows = (count * (high - low))[:, None, None]
    ridge = 0.05 + 4 * variables / rows  # the fewer the rows, the less a covariance is trusted
    covariance = (sums[high] - sums[low]) / rows + ridge * np.eye(variables)
    return np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float64)
