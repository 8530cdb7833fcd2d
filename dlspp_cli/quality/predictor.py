"""One outcome from the features that are known at one moment."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.quality.forest import Forest
from dlspp_cli.quality.ranges import Ranges

#: The share of new batches that an interval covers.
COVERED = 0.9


class Lesson(NamedTuple):
    """Batches × features, each batch's outcome, and the features' `Design.families`."""

    features: Floats
    outcomes: Floats
    families: Ints


@dataclass(frozen=True)
class Predictor:
    """A line plus a forest, on standardized features. An interval reaches `margin` to either side."""

    ranges: Ranges
    intercept: float
    coefficients: Floats
    forest: Forest | None
    forest_weight: float
    margin: float

    def predict(self, features: Floats) -> Floats:
        """For batches × features."""
        scores = self.ranges.standardize(features)
        trees = self.forest_weight * self.forest.predict(scores) if self.forest else 0.0
        return np.asarray(self.intercept + (scores * self.coefficients).sum(axis=1) + trees)
