"""Which batches are like which."""

from functools import cached_property

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.pca import leading_directions
from dlspp_cli.review.verdicts import Verdicts

_NEIGHBOURS = 3


class Likeness:
    """Distances are in deviations of the normal batches, damped so that one wild variable does not decide them."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._groups, self._normal = verdicts.groups, ~verdicts.abnormal
        compared = [check.measure for check in verdicts.checks if not check.in_line]
        values = np.concatenate([measure.values.reshape(len(self._groups), -1) for measure in compared], axis=1)
        scale = np.sqrt(np.mean(self._from_own_group(values)[self._normal] ** 2, axis=0))
        values -= values[self._normal].mean(axis=0)
        values /= np.maximum(scale, np.concatenate([measure.floor.ravel() for measure in compared]))
        self._points = np.arcsinh(values, out=values)

    @cached_property
    def typical(self) -> int:
        """The normal batch that is nearest to the mean of the largest group."""
        candidates = np.flatnonzero(self._normal & (self._groups == np.bincount(self._groups[self._normal]).argmax()))
        points = self._points[candidates]
        return int(candidates[((points - points.mean(axis=0)) ** 2).sum(axis=1).argmin()])

    @cached_property
    def map(self) -> Floats:
        """Each batch on the two leading components."""
        places = self._points @ leading_directions(self._points, 2)
        return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))

    def nearest(self, batch: int) -> Ints:
        """Other batches, the nearest first."""
        distances = self._squares - 2 * self._points @ self._points[batch]
        distances[batch] = np.inf
        return np.argsort(distances, kind="stable")[:_NEIGHBOURS]

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.einsum("bf,bf->b", self._points, self._points))

    def _from_own_group(self, values: Floats) -> Floats:
        groups = range(self._groups.max() + 1)
        members = (self._normal & (self._groups == group) for group in groups)
        means: Floats = np.array([values[own].sum(axis=0) / max(own.sum(), 1) for own in members])
        return values - means[self._groups]
