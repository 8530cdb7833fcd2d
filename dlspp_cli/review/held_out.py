"""How far each batch lies from what the normal batches, other than itself, lead one to expect."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, quantile
from dlspp_cli.maths.shrinkage import Shrunken
from dlspp_cli.review.course import MOST, MOST_DEVIATIONS

#: However well the others predict an entry, this share of its deviation is taken to be left.
_LEAST_UNEXPLAINED = 0.1


class HeldOut:
    """Each group has a mean of its own, and all share one covariance. These are fitted to the `normal` batches.

    Each of those is left out in turn, by the closed form: its residual is divided by one less its leverage.
    """

    def __init__(self, groups: Ints, normal: Mask) -> None:
        self._groups, self._normal = groups, normal
        members = (groups == np.arange(groups.max() + 1)[:, None]) & normal
        sizes = np.maximum(members.sum(axis=1), 1)
        self._averaging, self._leverage = (members / sizes[:, None])[:, normal], 1 / sizes[groups]
        self.freedom = int(np.count_nonzero(normal)) - len(sizes) - 1

    def alone(self, values: Floats, floor: Floats) -> Floats:
        """Each entry of batches × variables × spans, in held-out deviations."""
        return self._studentized(self._left_out(self._residuals(values), self._leverage), floor)

    def in_line(self, values: Floats, floor: Floats) -> Floats:
        """The same, for what is left of each entry after a ridge regression on all the others."""
        residuals = self._residuals(values)
        errors = self._left_out(residuals, self._leverage)
        scale = np.maximum(np.sqrt(np.mean(errors[self._normal] ** 2, axis=0)), _of_most(errors, floor))
        rows = (residuals / scale).reshape(len(values), -1)
        left, leverage = Shrunken.of(rows[self._normal]).unexplained(rows)
        errors = self._left_out(left.reshape(values.shape), self._leverage + leverage)
        return self._studentized(errors, np.maximum(floor / scale / 2, _LEAST_UNEXPLAINED))

    def _residuals(self, values: Floats) -> Floats:
        flat = values.reshape(len(values), -1)
        means: Floats = self._averaging @ flat[self._normal]
        return (flat - means[self._groups]).reshape(values.shape)

    def _left_out(self, residuals: Floats, leverage: Floats) -> Floats:
        return residuals / np.where(self._normal, np.maximum(1 - leverage, 1e-6), 1.0)[:, None, None]

    def _studentized(self, errors: Floats, floor: Floats) -> Floats:
        """No entry is taken to vary by less than those of its variable do on the whole."""
        own = errors * errors * self._normal[:, None, None]
        total, count = own.sum(axis=0), np.count_nonzero(self._normal)
        pooled = np.sqrt(total.mean(axis=1, keepdims=True) / count)
        of_others = (total - own) / (count - self._normal)[:, None, None]
        studentized: Floats = errors / np.sqrt(np.maximum(of_others, _of_most(errors, np.maximum(floor, pooled)) ** 2))
        return studentized


def _of_most(errors: Floats, floor: Floats) -> Floats:
    """The deviation that most batches keep to. Going by it, what a quarter of them do is normal."""
    return np.asarray(np.maximum(quantile(np.abs(errors), MOST) / MOST_DEVIATIONS, floor))
