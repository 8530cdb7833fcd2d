"""What a partition costs on batches that its PCAs never saw."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.costs.eigen import leading_axes
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.prepare.scatter import measure_scatters


class HeldOut:
    """Every other batch, in the order of their names, is scored by the PCA of the rest, and the other way round."""

    def __init__(self, statistics: CubeStatistics, names: Sequence[str], lags: int, most: int) -> None:
        self._most = most
        self._all = statistics.scatters(lags)
        half = np.sort(np.argsort(names, kind="stable")[::2])
        self._half = measure_scatters(statistics.cube.select(half), statistics.cells, lags)
        self._residuals = cache(self._measure)

    def cost(self, ends: Ends, components: int) -> float:
        """G, on the same scale as the training cost."""
        total = sum(self._residuals(start, end)[components - 1] for start, end in spans(ends))
        return max(float(total), 0.0) / self._all.batches / self._all.samples

    def _measure(self, start: int, end: int) -> Floats:
        """The interval's residual for each number of components, up to the most."""
        whole, half = self._all.of(start, end), self._half.of(start, end)
        halves = np.array([half, whole - half])
        axes = leading_axes(halves, self._most)[1]
        explained = (axes * (halves[::-1] @ axes)).sum(axis=(0, 1))
        residuals: Floats = np.trace(whole) - explained.cumsum()
        return residuals
