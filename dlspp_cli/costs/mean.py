"""The error around each segment's mean."""

import numpy as np

from dlspp_cli.costs.series import SeriesCost, squared_norms
from dlspp_cli.maths.arrays import Floats, Ints


class MeanCost(SeriesCost):
    """Finds steps in level."""

    def __init__(self, series: Floats, per_sample: bool = False) -> None:
        super().__init__(series, per_sample)
        if self.prunable and series.shape[1] == 1:
            self.level_sums = self.sums[:, 0]

    def errors(self, starts: Ints, ends: Ints) -> Floats:
        totals = self.sums.take(ends, axis=0) - self.sums.take(starts, axis=0)
        return self.squares.take(ends) - self.squares.take(starts) - squared_norms(totals) / (ends - starts)

    def fit(self, start: int, end: int) -> Floats:
        segment = self.series[start:end]
        return np.broadcast_to(segment.mean(axis=0), segment.shape)
