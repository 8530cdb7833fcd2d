"""A covariance of more columns than the rows can show, shrunk towards the identity as Ledoit and Wolf do."""

from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats

_LEAST_SHRINKAGE = 0.05


class Shrunken(NamedTuple):
    """The `variances` and `axes` of some rows' scatter, and the `ridge` that is added to it."""

    variances: Floats
    axes: Floats
    ridge: float

    @classmethod
    def of(cls, rows: Floats) -> "Shrunken":
        """Of centred, standardized rows."""
        count, columns = rows.shape
        variances, axes = np.linalg.eigh(rows @ rows.T if count < columns else rows.T @ rows)
        variances = np.maximum(variances, 1e-9)
        axes = rows.T @ axes / np.sqrt(variances) if count < columns else axes
        size = (variances**2).sum() / count**2
        sampling_error = (np.mean((rows * rows).sum(axis=1) ** 2) - size) / count
        structure = size - (variances.sum() / count) ** 2 / columns
        shrinkage = np.clip(sampling_error / max(structure, 1e-12), _LEAST_SHRINKAGE, 0.99)
        return cls(variances, axes, float(count * shrinkage / (1 - shrinkage)))

    @property
    def explained(self) -> Floats:
        """The share of a score on each axis that the other columns account for."""
        return self.variances / (self.variances + self.ridge)

    def unexplained(self, rows: Floats) -> tuple[Floats, Floats]:
        """What a ridge regression on the others leaves of each entry, up to a factor; and each row's leverage."""
        scores = rows @ self.axes
        return rows - (scores * self.explained) @ self.axes.T, scores**2 @ (1 / (self.variances + self.ridge))
