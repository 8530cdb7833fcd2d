"""Singhal and Seborg's similarity of two PCA subspaces."""

import numpy as np

from dlspp_cli.costs.similarity import Axes, Similarity
from dlspp_cli.maths.arrays import Floats


class WeightedSimilarity(Similarity):
    """The squared cosines between the first A loadings of each phase, weighted by their eigenvalues."""

    def similarity(self, left: Axes, right: Axes, cosines: Floats) -> Floats:
        shared: Floats = np.einsum("ni,nj,nij->n", left.values, right.values, cosines**2)
        most = (left.values * right.values).sum(axis=1)
        return shared / np.where(most > 0, most, np.inf)
