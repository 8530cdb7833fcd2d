"""Matrices that are kept for later: in memory while they are few, and in an anonymous file beyond that."""

import threading
import weakref
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dlspp_cli.arrays import Floats, Ints
from dlspp_cli.cube import Cube
from dlspp_cli.errors import DlsppError

RESIDENT_BYTES = 96 * 2**20


class Stored(NamedTuple):
    """Where a matrix lies in its store."""

    offset: int
    rows: int
    columns: int

    def part(self, start: int, stop: int) -> "Stored":
        """Some consecutive rows."""
        return Stored(self.offset + 8 * start * self.columns, stop - start, self.columns)


class Store:
    """Safe to use from several threads."""

    def __init__(self) -> None:
        import tempfile

        self._file = tempfile.SpooledTemporaryFile(RESIDENT_BYTES)  # noqa: SIM115 (it lives as long as the store)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, matrix: Floats) -> Stored:
        with self._lock:
            offset = self._file.seek(0, 2)
            try:
                self._file.write(np.ascontiguousarray(matrix, np.float64).data)
            except OSError as error:
                raise DlsppError(
                    f"The data does not fit in the temporary folder: {error.strerror}.",
                    "Set TMPDIR to a folder with more room.",
                ) from error
        return Stored(offset, *matrix.shape)

    def get(self, *parts: Stored) -> Floats:
        """A copy of matrices of one width, one below the other."""
        matrix = np.empty((sum(part.rows for part in parts), parts[0].columns))
        row = 0
        with self._lock:
            for part in parts:
                self._file.seek(part.offset)
                self._file.readinto(matrix[row : row + part.rows].data)
                row += part.rows
        return matrix


def stored_cube(batches: Iterable[Floats]) -> Cube:
    """The cube of some matrices of variables × samples."""
    store = Store()
    places = [store.put(values) for values in batches]
    _, variables, samples = places[0]

    def load(indices: Ints) -> Floats:
        return store.get(*(places[index] for index in indices)).reshape(-1, variables, samples)

    return Cube(len(places), variables, samples, load)
