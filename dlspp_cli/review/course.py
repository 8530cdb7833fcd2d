"""The usual course of the batches, found so that a fifth of them can be bad."""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints, median, quantile, window_means

#: What this share of the batches do is normal: a fifth may be bad, and a quarter is a group.
MOST = 0.76
#: That quantile of a normal distribution's distances from its centre, in deviations.
MOST_DEVIATIONS = 1.17

_EXAMPLES, _FEWEST_EXAMPLES, _EXAMPLE_CELLS = 64, 24, 2_500_000
_COARSEST = 8.0
_POOLED_WITHIN = 3  # samples
_FLOOR = 0.5  # of the variable's usual distance from its course
#: A variable spans decades if it gets this many times its typical level, and that is so many deviations from 0.
_DECADES, _DISTINCT = 100.0, 5.0
_FROZEN_FLOOR, _CONSTANT_FLOOR = 1e-4, 1e-7  # of its range, and of its size


@dataclass(frozen=True)
class Course:
    """Each cell's median in each group, as groups × variables × samples, and its usual deviation in all."""

    centres: Floats
    scale: Floats

    def deviations(self, batches: Floats, groups: Ints) -> np.ndarray:
        """In units of the scale. Single precision is plenty for these, and twice as quick."""
        centres = self.centres[groups] if len(self.centres) > 1 else self.centres
        with np.errstate(over="ignore"):
            return np.divide(batches - centres, self.scale, out=np.empty(batches.shape, np.float32), casting="unsafe")


def choose_examples(cube: Cube, groups: Ints) -> Ints:
    """As many batches as a course needs, with each group's share of them."""
    count = min(_EXAMPLES, max(_EXAMPLE_CELLS // (cube.variables * cube.samples), _FEWEST_EXAMPLES))
    return np.sort(np.argsort(groups, kind="stable")[even_windows(len(groups), count)[0]])


def learn_course(examples: Floats, groups: Ints, resolution: Floats, warped: bool) -> Course:
    """`resolution` is each variable's smallest step. `warped` batches may lie half a sample from their place.

    The groups share one scale, as all the bad batches may be in one of them.
    """
    centres = np.array([median(examples[groups == group]) for group in range(groups.max() + 1)])
    distances = np.abs(examples - centres[groups])
    own = quantile(distances, MOST).T / MOST_DEVIATIONS
    pooled = np.sqrt(window_means(own**2, _POOLED_WITHIN)).T
    usual, size = median(_sizes(distances)), np.abs(centres).max(axis=(0, 2))
    floor = np.maximum(_FLOOR * usual, _FROZEN_FLOOR * np.ptp(centres, axis=(0, 2)))
    # A variable may span decades, as a vacuum does. Its few high samples must not set the floor of all the others.
    typical, level = median(pooled.T), median(centres[0].T)
    spans_decades = (typical > 0) & (level > _DISTINCT * typical) & (size > _DECADES * level)
    floors = [
        np.where(spans_decades, np.minimum(floor, typical), floor),
        resolution / 2,
        _CONSTANT_FLOOR * np.where(size > 0, size, usual == 0),
    ]
    timing = np.max([_timing(centre, warped) for centre in centres], axis=0)
    return Course(centres, np.hypot(np.maximum(pooled, np.max(floors, axis=0)[:, None]), timing))


def resolution_of(batches: Batches, examples: Floats) -> Floats:
    """The smallest step between each variable's values, in the median of a few batches.

    A step is no rounding where the batches agree far more closely than that, as they do on a set-point.
    """
    smallest = []
    for batch in batches[even_windows(len(batches), 7)[0]]:
        steps = np.diff(np.sort(batch.values.T.copy()))
        smallest.append(np.min(steps, axis=1, where=steps > 0, initial=1e300))
    steps = np.sort(smallest, axis=0)[len(smallest) // 2]
    return np.asarray(
        np.minimum(np.where(steps < 1e300, steps, 0.0), _COARSEST * quantile(_sizes(examples - median(examples)), MOST))
    )


def _sizes(deviations: Floats) -> Floats:
    """Each batch's root mean square in each variable."""
    return np.asarray(np.sqrt(np.einsum("bvk,bvk->bv", deviations, deviations) / deviations.shape[2]))


def _timing(centre: Floats, warped: bool) -> Floats:
    """What a cell is off by when a switch comes a sample early or late, or a slope is warped by half a sample."""
    if centre.shape[1] < 3:
        return np.zeros_like(centre)
    rises = np.diff(centre)
    before, after = np.concatenate([rises[:, :1], rises], axis=1), np.concatenate([rises, rises[:, -1:]], axis=1)
    step: Floats = np.maximum(np.abs(before), np.abs(after)) if warped else np.abs(after - before)
    return step / 2
