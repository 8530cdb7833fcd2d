"""What the similarity costs share: they compare the PCAs of two neighbours, and the most alike merge first."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.base import Cost, Ranking
from dlspp_cli.costs.q import QCost
from dlspp_cli.costs.spectra import Spectra
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.pca import has_variance, principal_axes
from dlspp_cli.runtime.parallel import spread

_PIECE_CELLS = 200_000
_THREADED_CELLS = 12_000
_REMEMBERED_CELLS = 20_000_000


class Axes(NamedTuple):
    """Eigenvalues and loadings (as columns) of one phase, or stacks of them."""

    values: Floats
    loadings: Floats


class Similarity(Ranking):
    """Ranks neighbours by `similarity`. It scores no interval, so results are reported in the Q cost."""

    tolerance = 1e-12

    def __init__(self, spectra: Spectra, components: int) -> None:
        self._q = QCost(spectra, components)
        self.scatters, self.samples = spectra.scatters, self._q.samples
        #: How many components are compared.
        self.compared = components
        #: How many intervals are decomposed at a time.
        self.piece = max(2, _PIECE_CELLS // self.scatters.columns**2)
        self._axes: dict[tuple[int, int], Axes] = {}

    @abstractmethod
    def similarity(self, left: Axes, right: Axes, cosines: Floats) -> Floats:
        """From 0 to 1, for stacks of pairs. `cosines` are those between each left and each right loading."""

    @property
    def reported(self) -> Cost:
        return self._q

    def merge_costs(self, starts: Ints, cuts: Ints, ends: Ints) -> Floats:
        costs = np.empty(len(starts))
        for first in range(0, len(starts), self.piece):
            part = slice(first, first + self.piece)
            left, right = self.axes(starts[part], cuts[part]), self.axes(cuts[part], ends[part])
            similarity = self.similarity(left, right, left.loadings.swapaxes(1, 2) @ right.loadings)
            both_frozen = (left.values[:, 0] == 0) & (right.values[:, 0] == 0)
            costs[part] = np.where(both_frozen, 0.0, 1 - similarity)
        return costs

    def axes(self, starts: Ints, ends: Ints) -> Axes:
        """The intervals' compared components."""
        if len(self._axes) * self.scatters.columns * self.compared > _REMEMBERED_CELLS:
            self._axes.clear()
        keys = list(zip(starts.tolist(), ends.tolist(), strict=True))
        if new := [key for key in keys if key not in self._axes]:
            threaded = len(new) > 1 and len(new) * self.scatters.columns**2 > _THREADED_CELLS
            found = spread(self._decompose, np.array_split(np.array(new), 1 + threaded))
            self._axes.update(zip(new, (axes for part in found for axes in part), strict=True))
        return Axes(*map(np.array, zip(*(self._axes[key] for key in keys), strict=True)))

    def _decompose(self, bounds: Ints) -> list[Axes]:
        values, loadings = principal_axes(self.scatters.between(bounds[:, 0], bounds[:, 1]))
        # A direction without variance is arbitrary, so it resembles nothing.
        real = has_variance(values)[:, : self.compared]
        return list(map(Axes, values[:, : self.compared] * real, loadings[:, :, : self.compared] * real[:, None]))
