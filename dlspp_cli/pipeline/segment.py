"""One series in, its segments out."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dlspp_cli.costs.cube_statistics import series_cost
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.data.batches import Batches
from dlspp_cli.explain.changes import Explanation, explain_series
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.pipeline.split import Split, split
from dlspp_cli.prepare.gaps import fill_series
from dlspp_cli.prepare.standardize import require_squarable
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.search.settings import SearchSettings, SegmentSettings


@dataclass(frozen=True)
class Segments:
    """`series` holds the one batch, filled, with the columns that were used. The cost saw them standardized."""

    series: Batches = field(repr=False)
    centres: Floats = field(repr=False)
    scales: Floats = field(repr=False)
    cost: SeriesCost = field(repr=False)
    split: Split

    @cached_property
    def approximation(self) -> Floats:
        """The fitted values in the data's units, as samples × columns."""
        return self.cost.approximation(self.split.ends) * self.scales + self.centres

    @cached_property
    def explanation(self) -> Explanation:
        return explain_series(self.cost, self.split.ends, self.series.variables)

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.series.notes, *self.split.notes)


def find_segments(series: Batches, settings: SegmentSettings) -> Segments:
    """Cut the one batch of `series`."""
    series = _without_constants(fill_series(series), settings)
    values = series.load(0).values
    centres, deviations = values.mean(axis=0), values.std(axis=0)
    scales = np.where((deviations > 0) & (len(deviations) > 1), deviations, 1.0)
    cost = series_cost(settings.cost, (values - centres) / scales, settings.score)
    return Segments(series, centres, scales, cost, split(cost, settings))


def _without_constants(series: Batches, settings: SearchSettings) -> Batches:
    values = series.load(0).values
    low, high = values.min(axis=0), values.max(axis=0)
    require_squarable(max(-low.min(), high.max()), "The series")
    constant = is_frozen(low, high)
    if constant.all() and settings.phases not in ("auto", 1) and int(settings.phases) <= len(values):
        raise DlsppError("Nothing varies in the series, so any boundary would be made up.", "Check the columns.")
    if constant.all() or not constant.any():
        return series
    names = np.array(series.variables)[constant]
    note = Note("constant", "changed", f"Left out {counted(len(names), 'constant column')}: {listing(names)}.")
    return series.select_variables(np.flatnonzero(~constant).tolist()).noting(note)
