"""What the series costs share: each is the squared error of a series around some fit."""

from abc import abstractmethod

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats, Ints, running_sum

#: Of the largest running sum. It is kept tight, so that small steps still count beside huge ones.
ROUND_OFF = 4e-15
_PIECE_CELLS = 16_384  # keeps every temporary array in the cache


def squared_norms(rows: Floats) -> Floats:
    norms: Floats = np.square(rows[:, 0]) if rows.shape[1] == 1 else np.einsum("nm,nm->n", rows, rows)
    return norms


class SeriesCost(Cost):
    """`series` is samples × columns. With `per_sample`, each segment's error is divided by its length."""

    #: Whether the fit is the best of its family, so that splitting a segment cannot raise the error.
    least_squares = True

    def __init__(self, series: Floats, per_sample: bool = False) -> None:
        # Running sums of a series with an offset lose the digits that matter.
        self.centre = series.mean(axis=0)
        self.series: Floats = series - self.centre
        self.samples, self.per_sample = len(series), per_sample
        self.prunable = self.least_squares and not per_sample
        self.sums = running_sum(self.series)
        self.squares = running_sum(squared_norms(self.series))
        self.tolerance = ROUND_OFF * self.squares[-1]

    @abstractmethod
    def errors(self, starts: Ints, ends: Ints) -> Floats:
        """The squared errors of many intervals, from running sums."""

    @abstractmethod
    def fit(self, start: int, end: int) -> Floats:
        """The fit to one interval of the centred series."""

    def __call__(self, starts: Ints, ends: Ints) -> Floats:
        size = max(1, _PIECE_CELLS // self.series.shape[1])
        costs = np.empty(len(starts))
        for first in range(0, len(starts), size):
            part = slice(first, first + size)
            np.maximum(self.errors(starts[part], ends[part]), 0.0, out=costs[part])
        return costs / (ends - starts) if self.per_sample else costs

    def column_errors(self, start: int, end: int) -> Floats:
        """One interval's errors from the residuals themselves, which keep more digits than running sums."""
        errors: Floats = np.square(self.series[start:end] - self.fit(start, end)).sum(axis=0)
        return errors

    def of_phases(self, ends: Ends) -> Floats:
        errors = np.array([self.column_errors(start, end).sum() for start, end in spans(ends)])
        return errors / np.diff([0, *ends]) if self.per_sample else errors

    def approximation(self, ends: Ends) -> Floats:
        """The fits of all segments, end to end."""
        fits: Floats = np.concatenate([self.fit(start, end) for start, end in spans(ends)]) + self.centre
        return fits
