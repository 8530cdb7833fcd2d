"""Batch-wise standardization: each (variable, sample) cell is centred and scaled across the batches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dlspp_cli.arrays import Floats, Ints, Mask
from dlspp_cli.cube import Cube
from dlspp_cli.errors import DlsppError
from dlspp_cli.parallel import spread

_FROZEN_RANGE = 8 * np.finfo(np.float64).eps
_LARGEST = 1e150
_THREADED_CELLS = 2_000_000


def is_frozen(low: Floats, high: Floats) -> Mask:
    """Whether each range is mere round-off, judged relative to its own magnitude."""
    return high - low <= _FROZEN_RANGE * np.maximum(np.abs(low), np.abs(high))


@dataclass(frozen=True)
class Cells:
    """Each cell's statistics across the batches, as variables × samples. A frozen cell has deviation 0."""

    mean: Floats
    deviation: Floats
    low: Floats
    high: Floats

    @cached_property
    def varying(self) -> Ints:
        """The variables that differ between batches at some sample."""
        return np.flatnonzero(self.deviation.any(axis=1))

    @cached_property
    def weight(self) -> Floats:
        """What a centred value is multiplied by: one over the deviation, and 0 in a frozen cell."""
        return np.divide(1.0, self.deviation, out=np.zeros_like(self.deviation), where=self.deviation > 0)

    def standardize(self, values: Floats, samples: slice = slice(None)) -> Floats:
        """Standardized batches × varying variables × samples."""
        kept = slice(None) if len(self.varying) == len(self.mean) else self.varying  # a slice copies nothing
        standardized: Floats = values[:, kept, samples] - self.mean[kept, samples]
        standardized *= self.weight[kept, samples]
        return standardized


def measure_cells(cube: Cube) -> Cells:
    """The cells' statistics, in one pass over the batches."""
    # Sums are taken around the first batch, so that an offset costs no digits.
    origin = cube.load(np.array([0]))[0].copy()
    sums, squares = np.zeros_like(origin), np.zeros_like(origin)
    low, high = origin.copy(), origin.copy()

    def add(part: tuple[int, Floats]) -> None:
        variable, values = part
        np.minimum(low[variable], values.min(axis=0), out=low[variable])
        np.maximum(high[variable], values.max(axis=0), out=high[variable])
        require_squarable(max(-low[variable].min(), high[variable].max()), f"Variable {variable + 1}")
        shifted = values - origin[variable]
        sums[variable] += shifted.sum(axis=0)
        squares[variable] += np.einsum("bk,bk->k", shifted, shifted)

    for chunk in cube.chunks():
        spread(add, enumerate(chunk.swapaxes(0, 1)), worthwhile=chunk.size > _THREADED_CELLS)
    shift = sums / cube.batches
    variance = np.maximum(squares - sums * shift, 0.0) / max(cube.batches - 1, 1)
    return Cells(origin + shift, np.where(is_frozen(low, high), 0.0, np.sqrt(variance)), low, high)


def require_squarable(magnitude: float, place: str) -> None:
    """Refuse values whose squares would overflow."""
    if magnitude > _LARGEST:
        raise DlsppError(
            f"{place} holds a value of size {magnitude:.3g}, which is too large to compute with.",
            "If it is a code for a missing value, name it with --missing.",
        )
