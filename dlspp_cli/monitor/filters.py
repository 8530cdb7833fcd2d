"""Filters that remember a stack's past. Each gives the same bits whether rows come singly or all at once."""

from functools import cache

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask

BLOCK = 32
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

    The recursion is unrolled into running sums of ever larger terms, which are scaled back. They start afresh in each
    block of rows, so that all blocks can be summed at once, and what came before is added afterwards.
    """

    def __init__(self, weight: float) -> None:
        self._growth, self._shrinkage = _factors(weight)
        self._before_block: Floats | float = 0.0
        self._within_block: Floats | float = 0.0
        self._place = 0

    def __call__(self, rows: Floats) -> Floats:
        means, start = np.empty(rows.shape), 0
        while left := len(rows) - start:
            length = min(left, BLOCK - self._place)
            shape = left // BLOCK if length == BLOCK else 1, length, *rows.shape[1:]
            part = slice(start, start := start + shape[0] * length)
            self._of_blocks(rows[part].reshape(shape), means[part].reshape(shape))
        return means

    def _of_blocks(self, blocks: Floats, sums: Floats) -> None:
        """Whole blocks, or a part of one. `sums` receives the means."""
        places = slice(self._place, self._place + blocks.shape[1])
        np.multiply(blocks, self._growth[places], out=sums)
        sums[0, 0] += self._within_block
        _accumulate(np.add, sums.swapaxes(0, 1))
        self._place = places.stop % BLOCK
        self._within_block = sums[-1, -1].copy() if self._place else 0.0
        for block in sums:
            block += self._before_block
            if not self._place:
                self._before_block = block[-1] / self._growth[-1]
        sums *= self._shrinkage[places]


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
