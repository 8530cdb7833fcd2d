"""From a cost's name to the cost, over statistics that are measured once and shared."""

from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from dlspp_cli.costs import COSTS
from dlspp_cli.costs.base import Ranking
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.costs.spectra import Spectra
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.prepare.scatter import Scatters, measure_scatters
from dlspp_cli.prepare.standardize import measure_cells
from dlspp_cli.runtime.errors import DlsppError


def _class_of(cost: str) -> Any:
    return getattr(import_module(f"dlspp_cli.costs.{COSTS[cost].module}"), COSTS[cost].name)


def series_cost(cost: str, series: Floats, score: str = "sum") -> SeriesCost:
    """A cost of one series, samples × columns."""
    built: SeriesCost = _class_of(cost)(series, per_sample=score == "mean")
    return built


class CubeStatistics:
    """What the costs of one cube are built from."""

    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self.cells = measure_cells(cube)
        self._widest: Scatters | None = None
        self._spectra: dict[int, Spectra] = {}
        self._rankings: dict[tuple[str, int, int], Ranking] = {}

    def scatters(self, lags: int) -> Scatters:
        """Asking for the most lags first saves passes over the batches."""
        if not len(self.cells.varying):
            raise DlsppError(
                "Nothing varies from batch to batch, so there is no correlation structure to split.",
                "Check that the batches are not copies of one another, or split their trajectory with --cost mean.",
            )
        if lags >= self.cube.samples:
            raise DlsppError(
                f"{lags} lags reach past the {self.cube.samples} samples of a batch.",
                f"Give --lags at most {self.cube.samples - 1}.",
            )
        if self._widest is None or self._widest.lags < lags:
            self._widest = measure_scatters(self.cube, self.cells, lags)
        return self._widest.with_lags(lags)

    def spectra(self, lags: int) -> Spectra:
        if lags not in self._spectra:
            self._spectra[lags] = Spectra(self.scatters(lags))
        return self._spectra[lags]

    def ranking(self, cost: str, components: int, lags: int) -> Ranking:
        """The named cost. Costs of the mean trajectory ignore `components` and `lags`."""
        if COSTS[cost].built_on == "series":
            trajectory = series_cost(cost, self.trajectory)
            trajectory.divisor = self.cube.samples
            return trajectory
        spectra = self.spectra(lags)
        _require_residual(spectra.scatters, components)
        if (key := (cost, components, lags)) not in self._rankings:  # the same one, so that its searches are shared
            self._rankings[key] = _class_of(cost)(spectra, components)
        return self._rankings[key]

    @cached_property
    def moving(self) -> Mask:
        """Which variables have a mean that changes over time."""
        return ~is_frozen(self.cells.mean.min(axis=1), self.cells.mean.max(axis=1))

    @cached_property
    def trajectory(self) -> Floats:
        """The mean batch, samples × variables, each variable in units of its deviation over all batches and times."""
        cells, moving = self.cells, self.moving
        if not moving.any():
            raise DlsppError(
                "No variable's mean changes over time, so there is no trajectory to split.", "Use --cost q."
            )
        mean, deviation = cells.mean[moving].T, cells.deviation[moving].T
        within = np.square(deviation).mean(axis=0) * (1 - 1 / self.cube.batches)
        scaled: Floats = (mean - mean.mean(axis=0)) / np.sqrt(mean.var(axis=0) + within)
        return scaled


def _require_residual(scatters: Scatters, components: int) -> None:
    if components >= scatters.columns:
        if scatters.columns == 1:
            cause = "Only one variable varies, and without lags it has no correlations that could change."
            raise DlsppError(cause, "Use --cost mean or more --lags.")
        raise DlsppError(
            f"With --components {components} nothing is left unexplained: the usable columns number "
            f"{scatters.columns} (varying variables {scatters.variables} × (lags {scatters.lags} + 1)).",
            f"Give --components at most {scatters.columns - 1}, or more --lags.",
        )
