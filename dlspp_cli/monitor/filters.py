"""Filters that remember a batch's past. Each gives the same bits whether rows come singly or all at once."""

from functools import cache

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask

_BLOCK = 512


class Lagged:
    """Each row with the `lags` rows before it. A lag that reaches before the first row repeats the first row."""

    def __init__(self, lags: int) -> None:
        self._lags = lags
        self._past: Floats | None = None

    def __call__(self, rows: Floats) -> Floats:
        return np.concatenate(self.apart(rows), axis=1)

    def apart(self, rows: Floats) -> list[Floats]:
        """The rows at each lag, from 0."""
        joined = np.concatenate([rows[:1].repeat(self._lags, axis=0) if self._past is None else self._past, rows])
        self._past = joined[len(rows) :].copy()
        return [joined[first : first + len(rows)] for first in range(self._lags, -1, -1)]


class Smoothed:
    """The exponentially weighted mean, which starts at 0.

    The recursion is unrolled into a running sum of ever larger terms, which is scaled back after each block of rows.
    """

    def __init__(self, weight: float) -> None:
        self._weight = weight
        self._sum: Floats | float = 0.0
        self._place = 0

    def __call__(self, rows: Floats) -> Floats:
        growth, parts = _growth(self._weight), []
        while len(rows):
            factors = growth[self._place : self._place + len(rows)]
            sums = rows[: len(factors)] * factors
            sums[0] += self._sum
            sums = sums.cumsum(axis=0)
            self._place = (self._place + len(factors)) % _BLOCK
            self._sum = sums[-1].copy() if self._place else sums[-1] / growth[-1]
            parts.append(sums * (self._weight / factors))
            rows = rows[len(factors) :]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


@cache
def _growth(weight: float) -> Floats:
    return (1 - weight) ** -np.arange(1.0, _BLOCK + 1)[:, None]


class RunningTotal:
    """The sum of all rows so far."""

    def __init__(self) -> None:
        self._total: Floats | float = 0.0

    def __call__(self, rows: Floats) -> Floats:
        totals = np.concatenate([rows[:1] + self._total, rows[1:]]).cumsum(axis=0)
        self._total = totals[-1].copy()
        return totals


class Streak:
    """The sum of whole, non-negative amounts since a condition last failed."""

    def __init__(self) -> None:
        self._carried: Ints | int = 0

    def __call__(self, holds: Mask, amounts: Ints) -> Ints:
        totals = (amounts * holds).cumsum(axis=0) + self._carried
        streaks: Ints = totals - np.maximum.accumulate(totals * ~holds, axis=0)
        self._carried = streaks[-1].copy()
        return streaks
