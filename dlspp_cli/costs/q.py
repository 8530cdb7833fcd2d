"""The paper's cost: what a PCA of the phase leaves unexplained."""

import numpy as np

from dlspp_cli.costs.base import BlendingCost
from dlspp_cli.costs.spectra import Spectra
from dlspp_cli.maths.arrays import Floats, Ints


class QCost(BlendingCost):
    """All but the A largest eigenvalues of the phase's scatter, summed and divided by the number of batches."""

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

    def blended(self, starts: Ints, ends: Ints, other_starts: Ints, other_ends: Ints, shares: Floats) -> Floats:
        # A blend that is one interval is remembered as such, since several bundles may ask for it.
        starts, ends = np.where(shares == 1, other_starts, starts), np.where(shares == 1, other_ends, ends)
        mixed = (shares > 0) & ((starts != other_starts) | (ends != other_ends))
        costs, plain = np.zeros(len(starts)), ~mixed & (starts < ends)
        costs[plain] = self(starts[plain], ends[plain])
        starts, ends, other_starts, other_ends, shares = (
            array[mixed] for array in (starts, ends, other_starts, other_ends, shares)
        )

        def scatters(part: slice) -> Floats:
            blends = self.scatters.between(starts[part], ends[part])
            blends *= 1 - shares[part, None, None]
            blends += shares[part, None, None] * self.scatters.between(other_starts[part], other_ends[part])
            return blends

        trace = self.scatters.running_trace
        residual = (1 - shares) * (trace[ends] - trace[starts]) + shares * (trace[other_ends] - trace[other_starts])
        residual -= self.spectra.leading(scatters, len(shares), self.components).sum(axis=1)
        costs[mixed] = np.maximum(residual, 0.0) / self.scatters.batches
        return costs
