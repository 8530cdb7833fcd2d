"""Each phase's PCA, as the Q cost sees it."""

import numpy as np

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.phases import Ends, intervals, spans
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.pca import principal_axes


class PhasePca:
    """`loadings` is phases × columns × components, where the columns are the varying `variables` at each lag."""

    def __init__(self, statistics: CubeStatistics, ends: Ends, components: int, lags: int) -> None:
        self._cells, self._ends, self.lags = statistics.cells, ends, lags
        self.variables = statistics.cells.varying.tolist()
        self.names = [f"PC{number}" for number in range(1, components + 1)]
        self.loadings = principal_axes(statistics.scatters(lags).between(*intervals(ends)))[1][:, :, :components]

    def scores(self, batches: Floats) -> Floats:
        """Of aligned batches, as batches × components × samples."""
        standardized, samples = self._cells.standardize(batches), np.arange(self._ends[-1])
        lagged = np.concatenate([standardized[:, :, (samples - lag).clip(0)] for lag in range(self.lags + 1)], axis=1)
        phases = zip(self.loadings, spans(self._ends), strict=True)
        return np.concatenate([loadings.T @ lagged[:, :, start:end] for loadings, (start, end) in phases], axis=2)
