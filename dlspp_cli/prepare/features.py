"""The level, trend and spread of each variable in each stretch of time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.phases import spans


class Features(NamedTuple):
    """The last axis has an entry for each stretch.

    `level` is the mean, `trend` what the least-squares line rises by from the stretch's start to its end, and
    `spread` the root mean square around that line.
    """

    level: np.ndarray
    trend: np.ndarray
    spread: np.ndarray


class Stretches:
    """Stretches that tile the samples, up to each of the `ends`.

    One product of many batches rounds by how many there are. Taking them `one_by_one` avoids that, but is slower.
    """

    def __init__(self, ends: Sequence[int], one_by_one: bool = False) -> None:
        self.spans, self._one_by_one = spans(ends), one_by_one
        self._averaging = np.zeros((ends[-1], len(ends)))
        self._sloping = np.zeros((ends[-1], len(ends)))
        self._variance_of_time = np.zeros(len(ends))
        for stretch, (start, end) in enumerate(self.spans):
            time = np.linspace(-0.5, 0.5, end - start) * (end - start > 1)
            self._averaging[start:end, stretch] = 1 / (end - start)
            self._sloping[start:end, stretch] = time / (time @ time or 1)
            self._variance_of_time[stretch] = np.mean(time**2)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Of values whose last axis is the samples."""
        return self._along_samples(values, self._averaging)

    def features(self, deviations: np.ndarray) -> Features:
        """Of deviations from a usual course, whose last axis is the samples."""
        level, trend = self.means(deviations), self._along_samples(deviations, self._sloping)
        variance = self.means(deviations * deviations) - level**2 - trend**2 * self._variance_of_time
        return Features(level, trend, np.sqrt(np.maximum(variance, 0.0)))

    def _along_samples(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rows = values if self._one_by_one else values.reshape(-1, values.shape[-1])
        sums: np.ndarray = rows @ weights.astype(values.dtype, copy=False)
        return sums.reshape(*values.shape[:-1], -1).astype(np.float64, copy=False)
