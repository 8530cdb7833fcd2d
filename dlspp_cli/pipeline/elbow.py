"""Aligned batches in, the evidence for C, A and d out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.choose.batch_tests import shortest_phase
from dlspp_cli.choose.components import choose_components
from dlspp_cli.choose.held_out import HeldOut
from dlspp_cli.choose.lags import LagChoice, choose_lags
from dlspp_cli.choose.parallel_analysis import components_above_chance, shares_above_chance
from dlspp_cli.costs import COSTS
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.pipeline.partition import batch_tests, split_structure, split_trajectory
from dlspp_cli.pipeline.split import Split, shortest_length
from dlspp_cli.runtime.checks import whole
from dlspp_cli.runtime.notes import Note, listing
from dlspp_cli.runtime.parallel import beside
from dlspp_cli.search.find import Curve
from dlspp_cli.search.settings import SearchSettings


@dataclass(frozen=True)
class Trial:
    """One search with one A: its curve and its chosen partition, and the costs of both on held-out batches."""

    components: int | None
    curve: Curve
    split: Split
    held_out: list[float] | None = None
    held_out_cost: float | None = None

    @classmethod
    def of(cls, split: Split, components: int | None) -> "Trial":
        """The trial behind a partition that is already made."""
        return cls(components, split.curve, split)

    @property
    def phases(self) -> int:
        return self.split.phases

    @property
    def on_curve(self) -> bool:
        """Whether the chosen partition is the curve's own for that count, and not a refined or an exact one."""
        return self.curve.partitions[self.phases - 1 : self.phases] == [self.split.ends]

    def settings_at(self, count: int) -> SearchSettings:
        """Those that give the curve's partition for `count`."""
        return replace(self.split.asked, phases=count, method=self.curve.method, refine=False, threshold=None)


@dataclass(frozen=True)
class Survey:
    """`above_chance` counts the lagged matrix's components by parallel analysis, for 0 lags and up.

    `component_shares` has, for each component without lags, the share of the batch in which it beats chance.
    """

    aligned: Aligned = field(repr=False)
    trials: list[Trial]
    suggested: Trial
    reasons: dict[str, str]
    lags: int | None = None
    lag_choice: LagChoice | None = None
    above_chance: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    component_shares: Sequence[float] = ()

    @property
    def labels(self) -> list[str]:
        """What tells each trial from the others."""
        one_method = len({trial.curve.method for trial in self.trials}) == 1 and self.lags is not None
        return [
            " ".join([trial.curve.method] * (not one_method) + [f"A={trial.components}"] * bool(trial.components))
            for trial in self.trials
        ]


def survey(aligned: Aligned, settings: SearchSettings, methods: Sequence[str], components: Sequence[int]) -> Survey:
    """A trial for each method and each number of components that leaves a residual."""
    statistics = CubeStatistics(aligned.cube)
    if COSTS[settings.cost].built_on == "series":
        each = (replace(settings, method=method) for method in methods)
        trials = [_trial(split_trajectory(statistics, one, charting=True)) for one in each]
        return Survey(aligned, trials, trials[0], trials[0].split.reasons, notes=aligned.notes)
    for tried in components:
        whole("components", tried, 1)
    tests = batch_tests(statistics, aligned)
    lag_choice = choose_lags(statistics, tests) if settings.lags == "auto" else None
    lags = lag_choice.lags if lag_choice else int(settings.lags)
    widest = min(lags + 1, len(lag_choice.correlations)) if lag_choice else lags
    columns = statistics.scatters(widest).with_lags(lags).columns  # one pass serves all
    usable = [tried for tried in components if tried < columns] or [min(components)]
    held_out = HeldOut(statistics, aligned.batches.names, lags, max(usable))
    if settings.phases == "auto":
        tests.prepare(usable, lags, shortest_length(settings, shortest_phase(aligned.cube.samples)))
    trials = []
    with beside(partial(shares_above_chance, statistics), range(widest + 1)):  # testing with lags takes only one core
        for tried in reversed(usable):  # the eigenvalues of the largest A serve the smaller ones
            each = (replace(settings, components=tried, lags=lags, method=method) for method in methods)
            trials[:0] = [_trial(split_structure(statistics, tests, one, charting=True), held_out) for one in each]
    above_chance = tuple(components_above_chance(statistics, fewer) for fewer in range(widest + 1))
    best, why = choose_components(statistics, lags)
    suggested = min(trials, key=lambda trial: abs((trial.components or 0) - best))
    reasons = suggested.split.reasons | ({"components": why} if len(usable) > 1 else {})
    reasons |= {"lags": lag_choice.reason} if lag_choice else {}
    notes = aligned.notes
    if skipped := [tried for tried in components if tried not in usable]:
        message = f"Left out A = {listing(skipped)}: there are only {columns} usable columns."
        notes = (*notes, Note("components-skipped", "changed", message))
    shares = shares_above_chance(statistics, 0)
    return Survey(aligned, trials, suggested, reasons, lags, lag_choice, above_chance, notes, shares)


def _trial(at_elbow: Split, held_out: HeldOut | None = None) -> Trial:
    curve = at_elbow.curve
    if held_out is None:
        return Trial(None, curve, at_elbow)
    components = int(at_elbow.settings.components)
    *along, chosen = held_out.costs([*curve.partitions, at_elbow.ends], components)
    return Trial(components, curve, at_elbow, along, chosen)
