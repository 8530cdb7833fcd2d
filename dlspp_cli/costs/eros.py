"""Yang and Shahabi's extended Frobenius norm."""

import numpy as np

from dlspp_cli.costs.similarity import Axes, Similarity
from dlspp_cli.costs.spectra import Spectra
from dlspp_cli.maths.arrays import Floats


class Eros(Similarity):
    """The cosines between loadings of the same rank, weighted by the slices' mean spectrum."""

    def __init__(self, spectra: Spectra, components: int) -> None:
        super().__init__(spectra, components)
        self.compared = self.scatters.columns
        slices = np.array_split(np.arange(self.samples), -(-self.samples // self.piece))
        spectrum = np.sum([self.axes(starts, starts + 1).values.sum(axis=0) for starts in slices], axis=0)
        self._weights: Floats = spectrum / spectrum.sum()

    def similarity(self, left: Axes, right: Axes, cosines: Floats) -> Floats:
        return np.abs(cosines.diagonal(axis1=1, axis2=2)) @ self._weights
