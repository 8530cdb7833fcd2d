"""What a partition costs on batches that its PCAs never saw."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.costs.eigen import leading_axes
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.prepare.scatter import measure_scatters
from dlspp_cli.runtime.parallel import THREADED_COLUMNS, spread


class HeldOut:
    """Every other batch, in the order of their names, is scored by the PCA of the rest, and the other way round."""

    def __init__(self, statistics: CubeStatistics, names: Sequence[str], lags: int, most: int) -> None:
        self._most = most
        self._all = statistics.scatters(lags)
        half = np.sort(np.argsort(names, kind="stable")[::2])
        self._half = measure_scatters(statistics.cube.select(half), statistics.cells, lags)
        self._residuals: dict[tuple[int, int], Floats] = {}

    def costs(self, partitions: Sequence[Ends], components: int) -> list[float]:
        """G of each, on the same scale as the training cost."""
        new = sorted({span for ends in partitions for span in spans(ends)} - self._residuals.keys())
        found = spread(self._measure, new, worthwhile=self._all.columns >= THREADED_COLUMNS)
        self._residuals.update(zip(new, found, strict=True))
        totals = (sum(self._residuals[span][components - 1] for span in spans(ends)) for ends in partitions)
        return [max(float(total), 0.0) / self._all.batches / self._all.samples for total in totals]

    def _measure(self, span: tuple[int, int]) -> Floats:
        """The interval's residual for each number of components, up to the most."""
        whole, half = self._all.of(*span), self._half.of(*span)
        halves = np.array([half, whole - half])
        axes = leading_axes(halves, self._most)[1]
        explained = (axes * (halves[::-1] @ axes)).sum(axis=(0, 1))
        residuals: Floats = np.trace(whole) - explained.cumsum()
        return residuals
