"""An array of numbers → a cube, without a copy where that can be, and without loading one that is large."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlspp_cli.data.cube import CHUNK_BYTES, Cube
from dlspp_cli.data.matrix_store import stored_cube
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.read.missing import blank_out, is_complete
from dlspp_cli.runtime.limits import require_memory

RESIDENT_BYTES = 256 * 2**20


def as_cube(view: Callable[[], Any], codes: list[float]) -> tuple[Cube, bool]:
    """The cube of `view()`, an array of batches × variables × samples, and whether it has no gaps."""
    array = view()
    if isinstance(array, np.memmap) and 8 * array.size > RESIDENT_BYTES:
        batches, variables, samples = array.shape
        cube = Cube(batches, variables, samples, _loader(view, codes, int(np.argmax(array.strides))))
        if np.argmax(array.strides):  # every batch is strewn over the whole file
            cube = stored_cube(values for chunk in cube.chunks() for values in chunk)
        return cube, all(map(is_complete, cube.chunks()))
    if array.dtype != np.float64:
        require_memory(8 * array.size, "The array", "Save it as an NPY file, which is read a part at a time.")
    values = np.require(array, np.float64, ["C", "A", "E"])
    if not codes and is_complete(values):
        return Cube.of(values), True
    values = blank_out(values, codes)
    return Cube.of(values), is_complete(values)


def _loader(view: Callable[[], Any], codes: list[float], outer: int) -> Callable[[Ints], Floats]:
    """Mapped pages count as memory until they are unmapped, so each part is read through a map of its own."""
    size, stride = view().shape[outer], view().strides[outer]
    slab = max(CHUNK_BYTES // stride, 1)

    def load(indices: Ints) -> Floats:
        if outer:
            parts = [np.moveaxis(view(), outer, 1)[:, start : start + slab][indices] for start in range(0, size, slab)]
            values = np.moveaxis(np.concatenate(parts, axis=1), 1, outer)
        else:
            values = Cube.of(view()).load(indices)
        values = np.require(values, np.float64, ["C", "A", "E"])
        return values if not codes and is_complete(values) else blank_out(values, codes)

    return load
