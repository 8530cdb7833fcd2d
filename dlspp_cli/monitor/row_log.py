"""The times of a running batch's latest rows, and what it takes to know a row again."""

from array import array

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Ints


class RowLog:
    """Keeps at least the latest `kept` rows. Without a clock it keeps nothing."""

    def __init__(self, kept: int) -> None:
        self._kept, self._forgotten = kept, 0
        self._times, self._checksums = array("d"), array("q")
        self.first_time: float | None = None

    @property
    def last_time(self) -> float | None:
        return self._times[-1] if self._times else None

    def add(self, rows: Batch) -> None:
        if rows.time is None:
            return
        if (surplus := len(self._times) - self._kept) > self._kept:
            del self._times[:surplus], self._checksums[:surplus]
            self._forgotten += surplus
        self.first_time = self.first_time if self._times else float(rows.time[0])
        self._times.frombytes(rows.time.astype(np.float64).tobytes())
        self._checksums.frombytes(_checksums(rows.values).tobytes())

    def time_of(self, row: int) -> float | None:
        """Of a row, counted from 1."""
        place = row - 1 - self._forgotten
        return self._times[place] if 0 <= place < len(self._times) else None

    def has(self, row: Batch) -> bool:
        """Whether one with the same time and values has come before."""
        return bool(((np.array(self._times) == row.time) & (np.array(self._checksums) == _checksums(row.values))).any())


def _checksums(values: Floats) -> Ints:
    return np.asarray(np.ascontiguousarray(values, np.float64).view(np.int64).sum(axis=1))
