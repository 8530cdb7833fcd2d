"""Regression trees as plain arrays, which a model file can hold, and a monitor can use without scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees. A batch goes to the first of a node's `children` if its `feature` is at most `value`.

    A leaf is its own child, and its `value` is the prediction.
    """

    roots: Ints
    feature: Ints
    value: np.ndarray
    children: Ints

    @classmethod
    def joined(cls, forests: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *(len(forest.value) for forest in forests[:-1])])
        return cls(
            np.concatenate([forest.roots + first for forest, first in zip(forests, firsts, strict=True)]),
            np.concatenate([forest.feature for forest in forests]),
            np.concatenate([forest.value for forest in forests]),
            np.concatenate([forest.children + first for forest, first in zip(forests, firsts, strict=True)]),
        )

    def predict(self, features: Floats) -> Floats:
        """The mean of the trees, for batches × features."""
        nodes, batches = np.tile(self.roots, (len(features), 1)), np.arange(len(features))[:, None]
        for _ in range(len(self.value)):
            beyond = features[batches, self.feature[nodes]] > self.value[nodes]
            nodes, before = self.children[nodes, beyond.astype(np.intp)], nodes
            if (nodes == before).all():
                break
        return np.asarray(self.value[nodes].mean(axis=1, dtype=np.float64))
