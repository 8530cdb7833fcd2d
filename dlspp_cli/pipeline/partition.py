"""Aligned batches in, phases out, with whatever was left to `auto` chosen from the data."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.choose.batch_tests import BatchTests, shortest_phase
from dlspp_cli.choose.components import choose_components
from dlspp_cli.choose.lags import choose_lags
from dlspp_cli.costs import COSTS
from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.costs.q import QCost
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.changes import Explanation, explain_series, explain_structure
from dlspp_cli.explain.courses import Courses, courses_of
from dlspp_cli.explain.settings import BootstrapSettings
from dlspp_cli.explain.stability import Stability, bootstrap
from dlspp_cli.explain.timing import Timing, usual_pace
from dlspp_cli.pipeline.split import Split, can_refine, series_elimination, split
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note
from dlspp_cli.search.settings import SearchSettings

#: The mean batch wiggles by up to this many standard errors by chance.
_ERRORS = 6.0


@dataclass(frozen=True)
class Partition:
    """`reasons` has a line for each setting that was chosen from the data."""

    aligned: Aligned = field(repr=False)
    statistics: CubeStatistics = field(repr=False)
    split: Split
    reasons: dict[str, str]

    @property
    def ends(self) -> Ends:
        return self.split.ends

    @property
    def settings(self) -> SearchSettings:
        """As resolved. A cost of the mean trajectory leaves the components and lags as they were given."""
        return self.split.settings

    @property
    def components(self) -> int | None:
        """A, or None for a cost of the mean trajectory."""
        return None if self.lags is None else int(self.settings.components)

    @property
    def lags(self) -> int | None:
        """d, or None for a cost of the mean trajectory."""
        return int(self.settings.lags) if COSTS[self.settings.cost].built_on == "spectra" else None

    @cached_property
    def explanation(self) -> Explanation:
        """What marks each phase, and what changes at each boundary."""
        cost, variables = self.split.ranking.reported, np.array(self.aligned.batches.variables)
        if isinstance(cost, SeriesCost):
            return explain_series(cost, self.ends, variables[self.statistics.moving].tolist())
        assert isinstance(cost, QCost)
        return explain_structure(cost, self.ends, variables[self.statistics.cells.varying].tolist())

    @cached_property
    def timing(self) -> Timing:
        """A cost of the mean trajectory is after the recipe's steps, which each batch shows in its own rows."""
        return Timing(self.aligned, self.ends, refined=self.lags is None)

    @cached_property
    def courses(self) -> Courses:
        """What the mean batch does in each phase."""
        cells = self.statistics.cells
        noise = cells.deviation.mean(axis=1) * min(_ERRORS / np.sqrt(self.aligned.cube.batches), 1.0)
        return courses_of(cells.mean.T, noise, self.timing.usual_ends)

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.aligned.notes, *self.split.notes)


def find_phases(aligned: Aligned, settings: SearchSettings) -> Partition:
    """Partition the batches."""
    statistics, reasons = CubeStatistics(aligned.cube), {}
    if COSTS[settings.cost].built_on == "series":
        found = split_trajectory(statistics, settings)
        return Partition(aligned, statistics, found, found.reasons)
    tests = batch_tests(statistics, aligned)
    given = "auto" not in (settings.phases, settings.components, settings.lags)
    if settings.lags == "auto":
        lag_choice = choose_lags(statistics, tests)
        settings, reasons["lags"] = replace(settings, lags=lag_choice.lags), lag_choice.reason
    if settings.components == "auto":
        components, reasons["components"] = choose_components(statistics, int(settings.lags))
        settings = replace(settings, components=components)
    if given and settings.min_length == "auto" and not settings.refine:
        settings = replace(settings, min_length=1)  # the paper's method
    found = split_structure(statistics, tests, settings)
    return Partition(aligned, statistics, found, found.reasons | dict(reversed(reasons.items())))


def batch_tests(statistics: CubeStatistics, aligned: Aligned) -> BatchTests:
    """They know the pace of the logging, so that a change in it is no boundary."""
    return BatchTests(statistics, partial(usual_pace, aligned))


def needed_search(search: SearchSettings) -> SearchSettings | None:
    """Where phases only serve to say where something is, one can do without, unless the user said how to find them."""
    return None if search == SearchSettings() else search


def phases_if_any(aligned: Aligned, settings: SearchSettings) -> Partition | Note:
    """For a job that can do without phases, where none can be found and none were asked for. The note says why."""
    try:
        return find_phases(aligned, settings)
    except DlsppError as error:
        if needed_search(settings):
            raise
        return Note("one-phase", "assumed", f"Took each batch for one phase. {error.as_typed[0]}")


def phases_or_whole(aligned: Aligned, settings: SearchSettings) -> tuple[Ends, list[Note]]:
    found = phases_if_any(aligned, settings)
    return ((aligned.cube.samples,), [found]) if isinstance(found, Note) else (found.ends, [])


def split_structure(
    statistics: CubeStatistics, tests: BatchTests, settings: SearchSettings, charting: bool = False
) -> Split:
    """By the Q cost or a similarity, once A and d are known."""
    components, lags = int(settings.components), int(settings.lags)
    ranking = statistics.ranking(settings.cost, components, lags)
    if settings.phases not in ("auto", 1):
        _require_something_to_split(ranking.reported, components)
    eliminating = partial(tests.elimination, components, lags)
    return split(ranking, settings, eliminating, shortest_phase(ranking.samples), charting)


def split_trajectory(statistics: CubeStatistics, settings: SearchSettings, charting: bool = False) -> Split:
    """By a cost of the mean trajectory, each of whose variables has a variance of 1 with the batches' spread."""
    cost = statistics.ranking(settings.cost, 0, 0)
    spread = float(np.maximum(1 - statistics.trajectory.var(axis=0), 0).sum())
    return split(cost, settings, partial(series_elimination, cost, spread=spread), charting=charting)


def _require_something_to_split(cost: Cost, components: int) -> None:
    if cost.of_phases((cost.samples,))[0] <= cost.tolerance:
        raise DlsppError(
            f"With --components {components} one phase already explains everything, so any boundary would be made up.",
            "Lower --components, or check for variables that are copies of one another.",
        )


def resample_boundaries(partition: Partition, resampling: BootstrapSettings) -> Stability:
    """How the boundaries move when the same settings are run on resampled batches."""
    settings, found = partition.settings, partition.split
    if found.count and can_refine(found.ranking, settings):
        settings = replace(settings, refine=True, min_length=found.asked.min_length)

    def ends_of(cube: Cube) -> Ends:
        return find_phases(replace(partition.aligned, cube=cube), settings).ends

    lags = partition.lags or 0
    return bootstrap(partition.aligned.cube, ends_of, partition.ends, lags, resampling.bootstrap, resampling.seed)
