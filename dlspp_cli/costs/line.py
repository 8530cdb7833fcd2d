"""The error around each segment's least-squares line."""

from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.series import ROUND_OFF, SeriesCost, squared_norms
from dlspp_cli.maths.arrays import Floats, Ints, running_sum


class Lines(NamedTuple):
    """Least-squares lines of many intervals. `spreads` are the summed squares of their centred times."""

    means: Floats
    slopes: Floats
    spreads: Floats
    errors: Floats


class LineCost(SeriesCost):
    """Finds changes in level or slope."""

    def __init__(self, series: Floats, per_sample: bool = False) -> None:
        super().__init__(series, per_sample)
        self._moments = running_sum(self.series * (np.arange(self.samples) - self.samples / 2)[:, None])
        self.tolerance += ROUND_OFF * np.abs(self._moments).max(axis=0) @ np.abs(self.series).max(axis=0)

    def lines(self, starts: Ints, ends: Ints) -> Lines:
        lengths = (ends - starts).astype(np.float64)
        totals = self.sums.take(ends, axis=0) - self.sums.take(starts, axis=0)
        moments = self._moments.take(ends, axis=0) - self._moments.take(starts, axis=0)
        moments -= totals * ((starts + ends - (1 + self.samples)) * 0.5)[:, None]
        spreads = lengths * (lengths * lengths - 1) / 12
        # One sample has no spread, and a moment of round-off.
        means, slopes = totals / lengths[:, None], moments / np.maximum(spreads, 0.5)[:, None]
        explained = lengths * squared_norms(means) + spreads * squared_norms(slopes)
        return Lines(means, slopes, spreads, self.squares.take(ends) - self.squares.take(starts) - explained)

    def errors(self, starts: Ints, ends: Ints) -> Floats:
        return self.lines(starts, ends).errors

    def fit(self, start: int, end: int) -> Floats:
        segment = self.series[start:end]
        times = np.arange(end - start) - (end - start - 1) / 2
        mean = segment.mean(axis=0)
        line: Floats = mean + np.outer(times, times @ (segment - mean) / max(times @ times, 0.5))
        return line
