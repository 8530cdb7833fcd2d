"""Filters that remember a stack's past. Each gives the same bits whether rows come singly or all at once."""

from functools import cache

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask

BLOCK = 512
#: From rows of this many values, a call for each row is quicker than NumPy's walk down each column.
_WIDE = 150


class Lagged:
    """Each row with the `lags` rows before it. A lag that reaches before the first row repeats the first row."""

    def __init__(self, lags: int) -> None:
        self._lags = lags
        self._past: Floats | None = None

    def __call__(self, rows: Floats) -> list[Floats]:
        """The rows at each lag, from 0."""
        joined = self.after_past(rows)
        return [joined[first : first + len(rows)] for first in range(self._lags, -1, -1)]

    def after_past(self, rows: Floats) -> Floats:
        """The `lags` rows before these, and then these."""
        joined = np.empty((self._lags + len(rows), *rows.shape[1:]))
        joined[: self._lags], joined[self._lags :] = rows[0] if self._past is None else self._past, rows
        self._past = joined[len(rows) :].copy()
        return joined


class Smoothed:
    """The exponentially weighted mean of rows × members × variables, which starts at 0.

    The recursion is unrolled into a running sum of ever larger terms, which is scaled back after each block of rows.
    """

    def __init__(self, weight: float) -> None:
        self._growth, self._shrinkage = _factors(weight)
        self._sum: Floats | float = 0.0
        self._place = 0

    def __call__(self, rows: Floats) -> Floats:
        parts = []
        while len(rows):
            places = slice(self._place, self._place + len(rows))
            growth = self._growth[places]
            sums = rows[: len(growth)] * growth
            sums[0] += self._sum
            _accumulate(np.add, sums)
            self._place = (self._place + len(sums)) % BLOCK
            self._sum = sums[-1].copy() if self._place else sums[-1] / growth[-1]
            sums *= self._shrinkage[places]
            parts.append(sums)
            rows = rows[len(sums) :]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


@cache
def _factors(weight: float) -> tuple[Floats, Floats]:
    growth = (1 - weight) ** -np.arange(1.0, BLOCK + 1)[:, None, None]
    return growth, weight / growth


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
        streaks = amounts * holds
        if holds.any():
            streaks[0] += self._carried
            _accumulate(np.add, streaks)
            streaks -= _accumulate(np.maximum, streaks * ~holds)
        self._carried = streaks[-1].copy()
        return streaks


def _accumulate(operation: np.ufunc, rows: np.ndarray) -> np.ndarray:
    """Down the rows, in place."""
    if len(rows) > 1 and rows[0].size < _WIDE:
        operation.accumulate(rows, out=rows)
    else:
        for place in range(1, len(rows)):
            operation(rows[place - 1], row := rows[place], out=row)
    return rows
