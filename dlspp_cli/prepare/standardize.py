"""Batch-wise standardization: each (variable, sample) cell is centred and scaled across the batches."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.moments import Moments
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.parallel import spread

_LARGEST = 1e150
_THREADED_CELLS = 2_000_000


@dataclass(frozen=True)
class CellStatistics:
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


def cell_moments(cube: Cube) -> Moments:
    """Each cell's moments across the batches, as variables × samples, in one pass."""

    def of_chunk(chunk: Floats) -> Moments:
        # A variable at a time, so that the temporary arrays stay small.
        variables = spread(Moments.of, chunk.swapaxes(0, 1), worthwhile=chunk.size > _THREADED_CELLS)
        return Moments(*(np.array([getattr(one, field.name) for one in variables]) for field in fields(Moments)))

    return Moments.total(map(of_chunk, cube.chunks()))


def measure_cells(cube: Cube) -> CellStatistics:
    """The statistics of a cube that has no gaps."""
    cells = cell_moments(cube)
    sizes = np.maximum(-cells.low.min(axis=1), cells.high.max(axis=1))
    require_squarable(sizes.max(), f"Variable {sizes.argmax() + 1}")
    return CellStatistics(cells.mean, cells.deviation, cells.low, cells.high)


def require_squarable(magnitude: float, place: str) -> None:
    """Refuse values whose squares would overflow."""
    if magnitude > _LARGEST:
        raise DlsppError(
            f"{place} holds a value of size {magnitude:.3g}, which is too large to compute with.",
            "If it is a code for a missing value, name it with --missing.",
        )
