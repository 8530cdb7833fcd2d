"""Matrices that are kept for later: in memory while they are few, and in an anonymous file beyond that."""

import mmap
import threading
import weakref
from collections.abc import Iterable
from io import BufferedRandom
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.runtime.errors import DlsppError

RESIDENT_BYTES = 96 * 2**20


class Stored(NamedTuple):
    """Where a matrix lies in its store; `offset` counts values."""

    offset: int
    rows: int
    columns: int

    def part(self, start: int, stop: int) -> "Stored":
        """Some consecutive rows."""
        return Stored(self.offset + start * self.columns, stop - start, self.columns)


class Store:
    """Once it holds more than `resident` bytes, all of it moves to the file. Safe to use from several threads."""

    def __init__(self, resident: int = RESIDENT_BYTES) -> None:
        # This costs nothing until it is written to. NumPy would ask for huge pages, which virtual machines map slowly.
        self._memory = np.frombuffer(mmap.mmap(-1, resident, access=mmap.ACCESS_COPY), np.float64)
        self._file: BufferedRandom | None = None
        self._size = 0
        self._lock = threading.Lock()

    def put(self, matrix: Floats) -> Stored:
        with self._lock:
            start, self._size = self._size, self._size + matrix.size
            if self._size <= len(self._memory):
                self._memory[start : self._size].reshape(matrix.shape)[:] = matrix
            else:
                self._write(start, np.ascontiguousarray(matrix, np.float64))
        return Stored(start, *matrix.shape)

    def get(self, *parts: Stored) -> Floats:
        """A copy of matrices of one width, one below the other."""
        values, done = np.empty(sum(part.rows * part.columns for part in parts)), 0
        with self._lock:
            for start, rows, columns in parts:
                target = values[done : done + rows * columns]
                done += len(target)
                if self._file is None:
                    target[:] = self._memory[start : start + len(target)]
                else:
                    self._file.seek(8 * start)
                    self._file.readinto(target.data)
        return values.reshape(-1, parts[0].columns)

    def _write(self, start: int, matrix: Floats) -> None:
        import tempfile

        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the store)
                weakref.finalize(self, self._file.close)
                self._file.write(self._memory[:start].data)
                self._memory = np.empty(0)
            self._file.seek(8 * start)
            self._file.write(matrix.data)
        except OSError as error:
            raise DlsppError(
                f"The data does not fit in the temporary folder: {error.strerror}.",
                "Set TMPDIR to a folder with more room.",
            ) from error


class CubeWriter:
    """Takes matrices of variables × samples, one a batch."""

    def __init__(self) -> None:
        self._store = Store()
        self._places: list[Stored] = []

    def add(self, values: Floats) -> None:
        self._places.append(self._store.put(values))

    def finish(self) -> Cube:
        _, variables, samples = self._places[0]

        def load(indices: Ints) -> Floats:
            return self._store.get(*(self._places[index] for index in indices)).reshape(-1, variables, samples)

        return Cube(len(self._places), variables, samples, load)


def stored_cube(batches: Iterable[Floats]) -> Cube:
    """The cube of some matrices of variables × samples."""
    writer = CubeWriter()
    for values in batches:
        writer.add(values)
    return writer.finish()
