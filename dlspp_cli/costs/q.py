"""The paper's cost: what a PCA of the phase leaves unexplained."""

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.spectra import Spectra
from dlspp_cli.maths.arrays import Floats, Ints


class QCost(Cost):
    """All but the A largest eigenvalues of the phase's scatter, summed and divided by the number of batches."""

    prunable = True

    def __init__(self, spectra: Spectra, components: int) -> None:
        self.spectra, self.components = spectra, components
        self.scatters = spectra.scatters
        self.samples = self.scatters.samples
        self.divisor = self.samples
        self.tolerance = 1e-12 * self.scatters.running_trace[-1] / self.scatters.batches

    def __call__(self, starts: Ints, ends: Ints) -> Floats:
        trace = self.scatters.running_trace
        residual = trace[ends] - trace[starts] - self.spectra.explained(starts, ends, self.components)
        return np.maximum(residual, 0.0) / self.scatters.batches
