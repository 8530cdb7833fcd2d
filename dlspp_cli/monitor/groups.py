"""A course for each campaign or product. A running batch is compared with the one that it has fitted best so far."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, window_means
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.maths.moments import Moments
from dlspp_cli.monitor.by_phase import dot
from dlspp_cli.monitor.filters import RunningTotal
from dlspp_cli.monitor.stack import Stack
from dlspp_cli.prepare.scaling import Scaling, scaling_of

#: What all groups show of a variable's spread counts for this many batches beside a group's own.
_SHARED_BATCHES = 10
#: A new group's difference from an old course is smoothed over this many samples on either side.
_SMOOTHED_WITHIN = 3


class Standardized(NamedTuple):
    """Each row's group, its `scores` against that group's course, and the `scale` that those are in."""

    groups: Ints
    scores: Floats
    scale: Floats


class GroupFollower:
    """Takes a stack's rows in order, any number at a time."""

    def __init__(self, scalings: Sequence[Scaling]) -> None:
        self._scalings, self._misfits = scalings, RunningTotal()

    def __call__(self, rows: Stack) -> Standardized:
        scores = [scaling.standardize(rows.placed) for scaling in self._scalings]
        scales = [scaling.scale.take(rows.samples, axis=0) for scaling in self._scalings]
        if len(scores) == 1:
            return Standardized(np.zeros(rows.samples.shape, np.intp), scores[0], scales[0])
        misfits = np.stack([_misfits(*own, scales[0]) for own in zip(scores, scales, strict=True)], axis=2)
        groups = self._misfits(misfits * rows.real[..., None]).argmin(axis=2)
        for group in range(1, len(scores)):
            chosen = (groups == group).nonzero()
            scores[0][chosen], scales[0][chosen] = scores[group][chosen], scales[group][chosen]
        return Standardized(groups, scores[0], scales[0])


def _misfits(scores: Floats, scale: Floats, unit: Floats) -> Floats:
    """Minus each row's log-likelihood. Student's heavy tails keep one faulty variable from choosing the group."""
    terms = np.square(scores)
    terms += 3
    np.square(terms, out=terms)
    with np.errstate(invalid="ignore"):  # a cell that is not judged counts as a gap
        terms *= scale / unit
    terms[np.isnan(terms)] = 1.0
    return dot(np.log(terms, out=terms), np.ones(terms.shape[2]))


def group_scalings(cells: Sequence[Moments], textbook: bool) -> tuple[Scaling, ...]:
    """From each group's moments. The groups share the shape of their scales, which few batches would show badly."""
    if len(cells) == 1:
        return (scaling_of(cells[0], textbook),)
    freedom = np.sum([np.maximum(own.count - 1, 0) for own in cells], axis=0)
    squares = np.sum([own.deviation**2 * np.maximum(own.count - 1, 0) for own in cells], axis=0)
    every = Moments.total(cells)
    shared = scaling_of(replace(every, count=freedom + (every.count > 0), squares=squares), textbook)
    means = (shared.mean + np.nan_to_num(bridged(own.mean - shared.mean)) for own in cells)
    return tuple(_widened(replace(shared, mean=mean), own) for mean, own in zip(means, cells, strict=True))


def scaling_beside(known: Scaling, cells: Moments) -> Scaling:
    """That of a new group, which may have few batches. It keeps the fine shape of a `known` one where they allow."""
    difference = np.nan_to_num(bridged(cells.mean - known.mean))
    smooth = window_means(difference, _SMOOTHED_WITHIN)
    detail, noise = difference - smooth, known.scale**2 / np.maximum(cells.count, 1)
    believed = 1 - 4 * noise / np.maximum(detail**2, 4 * noise + 1e-300)
    # A course from few batches is itself off, by a share of their deviation.
    scale = known.scale * np.sqrt(1 + 1 / max(float(np.median(cells.count)), 1.0))
    return _widened(replace(known, mean=known.mean + smooth + believed * detail, scale=scale), cells)


def _widened(scaling: Scaling, cells: Moments) -> Scaling:
    """For each variable in which the group's batches differ by more than the scale."""
    freedom, scale = np.maximum(cells.count - 1, 0), np.where(scaling.scale > 0, scaling.scale, np.inf)
    own = (freedom * (cells.deviation / scale) ** 2).mean(axis=0)
    ratio = (own + _SHARED_BATCHES) / (freedom.mean(axis=0) + _SHARED_BATCHES)
    return replace(scaling, scale=scaling.scale * np.sqrt(np.maximum(ratio, 1.0)))
