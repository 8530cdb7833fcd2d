"""Krzanowski's similarity of two PCA subspaces."""

from dlspp_cli.costs.similarity import Axes, Similarity
from dlspp_cli.maths.arrays import Floats


class PcaSimilarity(Similarity):
    """The squared cosines between the first A loadings of each phase, summed and divided by A."""

    def similarity(self, left: Axes, right: Axes, cosines: Floats) -> Floats:
        total: Floats = (cosines**2).sum(axis=(1, 2))
        return total / self.compared
