"""Learning a baseline from normal batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dlspp_cli.data.phases import Ends, phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints, Mask, median
from dlspp_cli.maths.moments import Moments
from dlspp_cli.maths.pca import has_variance, principal_axes
from dlspp_cli.monitor.baseline import SLOW_WEIGHT, Baseline
from dlspp_cli.monitor.contrast_sums import ContrastSums
from dlspp_cli.monitor.groups import GroupFollower, group_scalings
from dlspp_cli.monitor.norm import Norm
from dlspp_cli.monitor.profile import whole_profiles
from dlspp_cli.monitor.progress import Timing
from dlspp_cli.monitor.row_sums import RowSums
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.stack import Stack, stacks_of
from dlspp_cli.monitor.views import views_of
from dlspp_cli.prepare.scaling import Scaling
from dlspp_cli.runtime.parallel import ahead

KEPT_VARIANCE = 0.9
#: No direction is taken to have less than this share of a variable's variance.
_RIDGE = 0.01
#: Contrasts and profiles are learned from at most this many batches.
_MOST_PROFILES = 400


@dataclass(frozen=True)
class Training:
    """Batches that `load` gives by their `indices`, each with its entry in `groups`.

    `drift` is how far each variable moves over the history in each phase, in its own units.
    """

    load: Callable[[int], TimedRows]
    indices: Ints
    groups: Ints
    drift: Floats | None = None

    def __iter__(self) -> Iterator[TimedRows]:
        return map(self.load, self.indices.tolist())

    def stacks(self) -> Iterator[Stack]:
        return stacks_of(self)

    def select(self, which: Ints | np.ndarray) -> "Training":
        """Some of the batches. Their groups are numbered anew."""
        groups = self.groups[which]
        return replace(self, indices=self.indices[which], groups=(np.bincount(groups) > 0).cumsum()[groups] - 1)

    def cells(self, samples: int) -> list[Moments]:
        """Of each group."""
        members = (self.select(self.groups == group) for group in range(self.groups.max() + 1))
        return [Moments.total(ahead(partial(_cells, samples), own.stacks())) for own in members]


@dataclass(frozen=True)
class Structure:
    """What a baseline is told, and does not learn. `step_ends` are those of the recipe steps that are followed,
    and `resolution` is the step that each variable is rounded to.
    """

    ends: Ends
    lags: int
    step_ends: Ends = ()
    textbook: bool = False
    resolution: Floats | float = 0.0
    components: Ints | None = None

    @property
    def timed_ends(self) -> Ints:
        return np.array(sorted({*self.ends, *self.step_ends}))


def learning_bytes(phases: int, columns: int, rows: int) -> float:
    """About the memory that a baseline takes to learn and to try, with so many lagged columns and rows in a batch."""
    return 8.0 * columns * (16 * columns * phases + 8 * rows)


def learn_baseline(training: Training, structure: Structure) -> Baseline:
    """Unless the components are given, each phase keeps 90% of its variance."""
    ends = structure.ends
    scalings = group_scalings(training.cells(ends[-1]), structure.textbook)
    if not structure.textbook:
        scalings = tuple(replace(each, scale=np.maximum(each.scale, structure.resolution / 2)) for each in scalings)
    # The process is taken to go on drifting: half the batches count as if from before the history, and half from after.
    reach = None if training.drift is None else training.drift[phase_of_samples(ends)] / 2
    if reach is not None:
        scalings = tuple(replace(scaling, scale=np.hypot(scaling.scale, reach)) for scaling in scalings)
    places = np.arange(len(training.indices))
    stride = -(-len(places) // _MOST_PROFILES)
    profiled = places % stride == 0
    profiled |= len(set(training.groups[profiled].tolist())) <= training.groups.max()
    some = training.select(profiled)
    timing = Timing.learn(structure.timed_ends, some.stacks(), some.groups)
    course = scalings[0].mean
    sums, changes, profiles = RowSums(ends, course.shape[1], structure.lags), ContrastSums(ends, scalings[0]), []

    def drifted(rows: Stack, scores: Floats, scale: Floats, own: Ints) -> tuple[Stack, Floats]:
        if reach is None:
            return rows, scores
        shift = (-1.0) ** (own[:, None] // stride) * reach[rows.samples]  # both ways among the profiled too
        return rows._replace(values=rows.values + shift), scores + shift / scale

    def only_sums(stack: tuple[Stack, Ints]) -> RowSums:
        (rows, own), more = stack, RowSums(ends, course.shape[1], structure.lags)
        more.add(rows, drifted(rows, *GroupFollower(scalings)(rows)[1:], own)[1])
        return more

    for rows, own in _with_places(training, profiled):
        _, scores, scale = GroupFollower(scalings)(rows)
        shifted, moved = drifted(rows, scores, scale, own)
        sums.add(rows, moved)
        profiles.append(whole_profiles(shifted, moved, ends, course, timing.finish))
        changes.add(rows, scores, scale)
    for more in ahead(only_sums, _with_places(training, ~profiled)):
        sums.include(more)
    row_scale = median(scalings[0].scale)
    norms = tuple(
        Norm.learn(np.concatenate(values), some.groups, view, row_scale)
        for view, *values in zip(views_of(ends), *profiles, strict=True)
    )
    contrasts = changes.norm(structure.resolution)
    return replace(_of_rows(sums, scalings, structure), contrasts=contrasts, timing=timing, norms=norms)


def _with_places(training: Training, chosen: Mask) -> Iterator[tuple[Stack, Ints]]:
    """Stacks of some batches, with their places among all."""
    places = np.flatnonzero(chosen)
    for rows in training.select(chosen).stacks():
        own, places = np.split(places, [len(rows.lengths)])
        yield rows, own


def _cells(samples: int, rows: Stack) -> Moments:
    if rows.keeps_to(samples):
        return Moments.of(rows.values.swapaxes(0, 1))
    return Moments.of_groups(rows.values[rows.real], rows.samples[rows.real], samples)


def _of_rows(sums: RowSums, scalings: tuple[Scaling, ...], structure: Structure) -> Baseline:
    variables = sums.slow.shape[1]
    divisor = np.maximum(sums.rows - 1, 1)[:, None, None]
    covariance, slow = sums.scatter() / divisor, sums.slow / divisor
    eigenvalues, loadings = principal_axes(covariance)
    eigenvalues *= has_variance(eigenvalues)
    kept = _kept(eigenvalues, structure.components)
    # What a floor took from a variable's variance is given back as noise, or the inverse would undo the floor.
    noise = _RIDGE + np.maximum(1 - np.einsum("cii->ci", covariance), 0.0)
    # The fewer independent rows there are for each column, the less the small eigenvalues can be believed.
    doubt = covariance.shape[1] / divisor[:, 0]
    slow_doubt = 0.1 * variables / np.maximum(sums.batches, SLOW_WEIGHT * sums.rows).clip(1)[:, None]
    slow_ridge = SLOW_WEIGHT * noise[:, :variables] + (_RIDGE + slow_doubt) * np.einsum("cii->ci", slow)
    return Baseline(
        scalings,
        np.array(structure.ends),
        sums.rows,
        kept,
        eigenvalues,
        np.ascontiguousarray(loadings[:, :, : kept.max()]),
        _inverse(covariance, noise + doubt),
        _inverse(slow, slow_ridge),
        sums.surprise(),
    )


def _kept(eigenvalues: Floats, wanted: Ints | None) -> Ints:
    """At least one direction with variance is left to Q."""
    if wanted is None:
        wanted = (eigenvalues.cumsum(axis=1) < KEPT_VARIANCE * eigenvalues.sum(axis=1, keepdims=True)).sum(axis=1) + 1
    kept: Ints = np.minimum(wanted, np.count_nonzero(eigenvalues, axis=1) - 1).clip(0)
    return kept


def _inverse(covariance: Floats, ridge: Floats) -> Floats:
    return np.linalg.inv(covariance + ridge[:, :, None] * np.eye(covariance.shape[1])).astype(np.float64)
