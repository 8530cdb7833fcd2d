"""Learning a baseline from normal batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from dlspp_cli.data.phases import Ends, phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints, median
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.maths.moments import Moments
from dlspp_cli.maths.pca import has_variance, principal_axes
from dlspp_cli.monitor.baseline import PARTS_OF_NAT, SLOW_CLIP, SLOW_WEIGHT, Baseline
from dlspp_cli.monitor.by_phase import rows_by_label
from dlspp_cli.monitor.contrasts import ContrastSums
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.monitor.groups import GroupFollower, group_scalings
from dlspp_cli.monitor.norm import Norm
from dlspp_cli.monitor.profile import whole_profiles
from dlspp_cli.monitor.progress import Timing
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.stack import Stack, stacks_of
from dlspp_cli.monitor.views import views_of
from dlspp_cli.prepare.scaling import Scaling

KEPT_VARIANCE = 0.9
_MOST_SURPRISE = 2.0  # nats for one repeat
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
        return [Moments.total(_cells(rows, samples) for rows in own.stacks()) for own in members]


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
    profiled = places % -(-len(places) // _MOST_PROFILES) == 0
    profiled |= len(set(training.groups[profiled].tolist())) <= training.groups.max()
    some = training.select(profiled)
    timing = Timing.learn(structure.timed_ends, some.stacks(), some.groups)
    course = scalings[0].mean
    sums, changes, profiles = _Sums(ends, course.shape[1], structure.lags), ContrastSums(ends, scalings[0]), []
    waiting = np.concatenate([places[profiled], places[~profiled]])
    for rows in chain(some.stacks(), training.select(~profiled).stacks()):
        own, waiting = waiting[: len(rows.lengths)], waiting[len(rows.lengths) :]
        _, scores, scale = GroupFollower(scalings)(rows)
        shifted, moved = rows, scores
        if reach is not None:
            shift = (-1.0) ** own[:, None] * reach[rows.samples]
            shifted, moved = rows._replace(values=rows.values + shift), scores + shift / scale
        sums.add(rows, moved)
        if profiled[own[0]]:
            profiles.append(whole_profiles(shifted, moved, ends, course, timing.finish))
            changes.add(rows, scores, scale)
    row_scale = median(scalings[0].scale)
    norms = tuple(
        Norm.learn(np.concatenate(values), some.groups, view, row_scale)
        for view, *values in zip(views_of(ends), *profiles, strict=True)
    )
    contrasts = changes.norm(structure.resolution)
    return replace(_of_rows(sums, scalings, structure), contrasts=contrasts, timing=timing, norms=norms)


def _cells(rows: Stack, samples: int) -> Moments:
    if rows.in_step and len(rows.samples) == samples:
        return Moments.of(rows.values.swapaxes(0, 1))
    return Moments.of_groups(rows.values[rows.real], rows.samples[rows.real], samples)


def _of_rows(sums: "_Sums", scalings: tuple[Scaling, ...], structure: Structure) -> Baseline:
    variables = sums.slow.shape[1]
    divisor = np.maximum(sums.rows - 1, 1)[:, None, None]
    covariance, slow = sums.scatter / divisor, sums.slow / divisor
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


class _Sums:
    """Statistics that add over batches, for each phase."""

    def __init__(self, ends: Sequence[int], variables: int, lags: int) -> None:
        self._phase_of, self._lags = phase_of_samples(ends), lags
        phases, columns = len(ends), variables * (lags + 1)
        self.rows, self.batches = np.zeros(phases, np.intp), np.zeros(phases, np.intp)
        self.scatter, self.slow = np.zeros((phases, columns, columns)), np.zeros((phases, variables, variables))
        self._repeats, self._second_repeats = np.zeros((2, phases, variables))

    def add(self, batches: Stack, scores: Floats) -> None:
        count, variables = len(self.rows), scores.shape[2]
        phases = np.where(batches.real, self._phase_of[batches.samples], count)
        if np.isnan(scores).any():  # training may look ahead across a gap; scoring never does
            scores = np.nan_to_num(bridged(scores.reshape(len(scores), -1))).reshape(scores.shape)
        lags = [rows.reshape(-1, variables) for rows in Lagged(self._lags)(scores)]
        slow = Smoothed(SLOW_WEIGHT)(scores.clip(-SLOW_CLIP, SLOW_CLIP)).reshape(-1, variables)
        repeats = np.zeros((len(scores) + 1, *scores.shape[1:]), bool)
        repeats[2:] = batches.values[1:] == batches.values[:-1]
        before, again = repeats[:-1].reshape(-1, variables), repeats[1:].reshape(-1, variables)
        visited = np.zeros((count + 1, phases.shape[1]), bool)
        visited[phases, np.arange(phases.shape[1])] = True
        self.batches += visited[:count].sum(axis=1)
        for phase, part in rows_by_label(phases.ravel()):
            if phase == count:
                continue
            lagged = np.concatenate([rows[part] for rows in lags], axis=1)
            self.rows[phase] += len(lagged)
            self.scatter[phase] += lagged.T @ lagged
            self.slow[phase] += (means := slow[part]).T @ means
            if (repeated := before[part]).any():
                self._repeats[phase] += repeated.sum(axis=0)
                self._second_repeats[phase] += (repeated & again[part]).sum(axis=0)

    def surprise(self) -> Ints:
        """Minus the logarithm of the chance that a value which was just repeated is repeated again."""
        any_repeat = (self._repeats + 1) / (self.rows[:, None] + 1)
        chance = (self._second_repeats + any_repeat) / (self._repeats + 1)
        return (PARTS_OF_NAT * np.minimum(-np.log(chance), _MOST_SURPRISE)).astype(np.intp)


def _kept(eigenvalues: Floats, wanted: Ints | None) -> Ints:
    """At least one direction with variance is left to Q."""
    if wanted is None:
        wanted = (eigenvalues.cumsum(axis=1) < KEPT_VARIANCE * eigenvalues.sum(axis=1, keepdims=True)).sum(axis=1) + 1
    kept: Ints = np.minimum(wanted, np.count_nonzero(eigenvalues, axis=1) - 1).clip(0)
    return kept


def _inverse(covariance: Floats, ridge: Floats) -> Floats:
    return np.linalg.inv(covariance + ridge[:, :, None] * np.eye(covariance.shape[1])).astype(np.float64)
