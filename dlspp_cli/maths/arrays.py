"""Names for the array types, and the array steps that several stages take."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def running_sum(values: Floats) -> Floats:
    """The sums of the rows [0, end), for every end."""
    return np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])


def carried(values: np.ndarray, fresh: Mask) -> np.ndarray:
    """Each entry that is not fresh takes the last one that is; those before any take the first entry."""
    filled: np.ndarray = values[np.maximum.accumulate(np.arange(len(values)) * fresh)]
    return filled


def runs(labels: Ints) -> Iterator[tuple[int, slice]]:
    """Each stretch of rows with one label."""
    cuts = [0, *((labels[1:] != labels[:-1]).nonzero()[0] + 1).tolist(), len(labels)]
    return zip(labels[cuts[:-1]].tolist(), map(slice, cuts, cuts[1:]), strict=True)


def quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Along the first axis, as `np.quantile` gives it. That one is several times slower, and imports `numpy.ma`."""
    ordered = np.sort(values.reshape(len(values), -1).T.copy())
    below, part = divmod(share * (len(values) - 1), 1)
    low, high = ordered[:, int(below)], ordered[:, min(int(below) + 1, len(values) - 1)]
    between: np.ndarray = (low + part * (high - low)).reshape(values.shape[1:])
    return between


def median(values: np.ndarray) -> np.ndarray:
    return quantile(values, 0.5)


def damped(scores: Floats, far: float) -> Floats:
    """Nearly as they are up to `far`, and by their logarithm beyond it."""
    return far * np.arcsinh(scores / far)


def window_sums(rows: Floats, reach: int) -> Floats:
    """Each row plus those within `reach` of it."""
    sums = rows.astype(np.float64)
    for shift in range(1, reach + 1):
        sums[shift:] += rows[:-shift]
        sums[:-shift] += rows[shift:]
    return sums


def window_means(rows: Floats, reach: int) -> Floats:
    """Of each row and those within `reach` of it, which are fewer at the ends."""
    return window_sums(rows, reach) / window_sums(np.ones((len(rows), 1)), reach)


def known_mean(rows: Floats) -> Floats:
    """Of each column; NaN where it has no value."""
    count = np.count_nonzero(~np.isnan(rows), axis=0)
    return np.asarray(np.nansum(rows, axis=0) / np.where(count, count, np.nan))
