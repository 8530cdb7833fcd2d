"""The scatter matrix of any stretch of lagged time slices, from one pass over the batches."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.prepare.standardize import CellStatistics
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.parallel import spread
from dlspp_cli.runtime.progress import advance

_WINDOW_CELLS = 250_000


@dataclass(frozen=True)
class Scatters:
    """Running sums of z(k) z(k − lag)ᵀ, as samples × variable × lag × variable.

    The blocks of a lagged scatter are these same products at shifted times, so (d+1)·J² numbers a sample do the work
    of p². The sums start `lags` samples early, on copies of the first sample. Only the varying variables are held,
    and column `lag * variables + variable` of a scatter is that variable at that lag.
    """

    sums: Floats
    batches: int

    @property
    def lags(self) -> int:
        return int(self.sums.shape[2]) - 1

    @property
    def variables(self) -> int:
        return int(self.sums.shape[1])

    @property
    def columns(self) -> int:
        return self.variables * (self.lags + 1)

    @property
    def samples(self) -> int:
        return len(self.sums) - self.lags - 1

    def between(self, starts: Ints, ends: Ints) -> Floats:
        """The scatters of the slices [start, end), as intervals × columns × columns."""
        size, lags = self.variables, self.lags
        rows = self.sums.reshape(len(self.sums), size, self.columns)
        scatters = np.empty((len(starts), self.columns, self.columns))
        for lag in range(lags + 1):
            first, after, shift = lag * size, (lag + 1) * size, lags - lag
            strip = rows[ends + shift, :, : self.columns - first]
            strip -= rows[starts + shift, :, : self.columns - first]
            scatters[:, first:after, first:] = strip
            scatters[:, after:, first:after] = strip[:, :, size:].swapaxes(1, 2)
        return scatters

    def of(self, start: int, end: int) -> Floats:
        """The scatter of one interval."""
        scatter: Floats = self.between(np.array([start]), np.array([end]))[0]
        return scatter

    def along(self, matrix: Floats, start: int, end: int) -> Floats:
        """The trace of a symmetric `matrix` times the scatter of each slice in [start, end), without building those."""
        size, lags = self.variables, self.lags
        rows = self.sums.reshape(len(self.sums), size, self.columns)
        running = np.zeros(end - start + 1)
        for lag in range(lags + 1):
            weights = matrix[lag * size : (lag + 1) * size, lag * size :].copy()
            weights[:, size:] *= 2  # for their mirror images
            shifted = rows[start + lags - lag : end + lags - lag + 1, :, : weights.shape[1]]
            running += np.einsum("kjc,jc->k", shifted, weights)
        return np.diff(running)

    @cached_property
    def running_trace(self) -> Floats:
        """The trace of the slices [0, end), for every end."""
        own = np.einsum("kjj->k", self.sums[:, :, 0])
        total: Floats = np.convolve(own, np.ones(self.lags + 1), "valid")
        total -= total[0]
        return total

    def with_lags(self, lags: int) -> "Scatters":
        """The same statistics for fewer lags."""
        return Scatters(self.sums[self.lags - lags :, :, : lags + 1], self.batches)


def measure_scatters(cube: Cube, cells: CellStatistics, lags: int) -> Scatters:
    """The scatters of `cube`, standardized by `cells`."""
    size = len(cells.varying)
    require_scatter_memory(size, cube.samples, lags)
    sums = np.zeros((cube.samples + lags + 1, size, lags + 1, size))
    done = 0
    for chunk in cube.chunks():
        width = max(8 * (lags + 1), _WINDOW_CELLS // (len(chunk) * size))
        windows = [range(first, min(first + width, cube.samples)) for first in range(-lags, cube.samples, width)]
        spread(partial(_add_products, sums, chunk, cells), windows, worthwhile=len(windows) > 4)
        done += len(chunk)
        advance("Summing the batches", done / cube.batches)
    for row in range(1, len(sums)):  # np.cumsum down the first axis is several times slower
        sums[row] += sums[row - 1]
    return Scatters(sums, cube.batches)


def require_scatter_memory(variables: int, samples: int, lags: int) -> None:
    """Refuse a shape whose running sums, with the few whole scatters that a search holds, would not fit."""
    columns = variables * (lags + 1)
    require_memory(
        8.0 * columns * (variables * (samples + lags + 1) + 8 * columns),
        f"Modelling {variables:,} variables with {lags} lags over {samples:,} samples",
        "Name fewer variables with --variables, or lower --lags.",
    )


def _add_products(sums: Floats, chunk: Floats, cells: CellStatistics, window: range) -> None:
    lags = sums.shape[2] - 1
    first = window.start - lags
    samples = slice(max(first, 0), max(window.stop, 1))
    slices = np.ascontiguousarray(cells.standardize(chunk, samples).transpose(2, 0, 1))
    if first < 0:
        slices = slices[np.maximum(np.arange(first, window.stop), 0)]
    now = slices[lags:].swapaxes(1, 2)
    target = sums[window.start + lags + 1 : window.stop + lags + 1]
    for lag in range(lags + 1):
        target[:, :, lag] += now @ slices[lags - lag : len(slices) - lag]
