"""The error around the chord from a segment's first sample to the next segment's first sample."""

import numpy as np

from dlspp_cli.costs.line import LineCost
from dlspp_cli.costs.series import squared_norms
from dlspp_cli.maths.arrays import Floats, Ints


class InterpolateCost(LineCost):
    """Finds the corners of a connected line through the data. The last chord ends on the last sample."""

    least_squares = False

    def errors(self, starts: Ints, ends: Ints) -> Floats:
        # The chord's error is the best line's, plus the squared distance between the two.
        lines, lengths = self.lines(starts, ends), ends - starts
        slopes = self._chord_slopes(starts, ends)
        middles = self.series.take(starts, axis=0) + slopes * ((lengths - 1) * 0.5)[:, None]
        level = lengths * squared_norms(middles - lines.means)
        return lines.errors + level + lines.spreads * squared_norms(slopes - lines.slopes)

    def fit(self, start: int, end: int) -> Floats:
        slope = self._chord_slopes(np.array([start]), np.array([end]))
        chord: Floats = self.series[start] + np.arange(end - start)[:, None] * slope
        return chord

    def _chord_slopes(self, starts: Ints, ends: Ints) -> Floats:
        targets = np.minimum(ends, self.samples - 1)
        rises = self.series.take(targets, axis=0) - self.series.take(starts, axis=0)
        return rises / np.maximum(targets - starts, 1)[:, None]
