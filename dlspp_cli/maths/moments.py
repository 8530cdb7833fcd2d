"""The count, mean, spread and range of each entry of an array, over many cases with gaps."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask

_FROZEN_RANGE = 8 * np.finfo(np.float64).eps


def is_frozen(low: Floats, high: Floats) -> Mask:
    """Whether each range is mere round-off, judged relative to its own magnitude."""
    return high - low <= _FROZEN_RANGE * np.maximum(np.abs(low), np.abs(high))


@dataclass(frozen=True)
class Moments:
    """Those of two sets of cases add up to those of both. An entry that no case has is NaN, with a count of 0.

    `squares` are the summed squared deviations from the mean. Sums are taken from the lowest value, so that an offset
    costs no digits, and the mean of equal values is that very value.
    """

    count: Floats
    mean: Floats
    squares: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, cases: Floats) -> "Moments":
        """Across the first axis."""
        low, high = np.fmin.reduce(cases), np.fmax.reduce(cases)
        with np.errstate(over="ignore"):  # values too large to square are refused by their range
            above, count = cases - low, np.full(low.shape, float(len(cases)))
            if np.isnan(sums := above.sum(axis=0)).any():
                gaps = np.isnan(above)
                above[gaps] = 0.0
                sums, count = above.sum(axis=0), count - gaps.sum(axis=0)
            return cls._from_sums(count, sums, np.einsum("n...,n...->...", above, above), low, high)

    @classmethod
    def of_groups(cls, rows: Floats, groups: Ints, size: int) -> "Moments":
        """Of each column, within each of `size` groups of rows."""
        shape = size, rows.shape[1]
        values, entries = rows.ravel(), (groups[:, None] * shape[1] + np.arange(shape[1])).ravel()
        if (gaps := np.isnan(values)).any():
            values, entries = values[~gaps], entries[~gaps]
        low, high = np.full(size * shape[1], np.inf), np.full(size * shape[1], -np.inf)
        np.minimum.at(low, entries, values)
        np.maximum.at(high, entries, values)
        above = values - low[entries]
        count, sums, squares = (np.bincount(entries, terms, low.size) for terms in (None, above, above * above))
        low[count == 0] = high[count == 0] = np.nan
        return cls._from_sums(*(each.reshape(shape).astype(np.float64) for each in (count, sums, squares, low, high)))

    @classmethod
    def total(cls, parts: Iterable["Moments"]) -> "Moments":
        return reduce(add, parts)

    @classmethod
    def _from_sums(cls, count: Floats, sums: Floats, squares: Floats, low: Floats, high: Floats) -> "Moments":
        shift = sums / np.maximum(count, 1)
        with np.errstate(invalid="ignore"):
            return cls(count, low + shift, np.maximum(squares - sums * shift, 0.0), low, high)

    def __add__(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque's update."""
        count = self.count + other.count
        share = other.count / np.maximum(count, 1)
        apart = np.nan_to_num(other.mean - self.mean)
        mean = np.where(self.count > 0, self.mean + apart * share, other.mean)
        with np.errstate(over="ignore"):
            squares = self.squares + other.squares + apart * apart * self.count * share
        return Moments(count, mean, squares, np.fmin(self.low, other.low), np.fmax(self.high, other.high))

    @property
    def deviation(self) -> Floats:
        """The standard deviation, with the divisor count − 1. It is 0 in an entry that is frozen or has one case."""
        return np.where(is_frozen(self.low, self.high), 0.0, np.sqrt(self.squares / np.maximum(self.count - 1, 1)))
