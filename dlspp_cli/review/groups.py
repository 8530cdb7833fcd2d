"""Campaigns and products: sets of batches that stand apart, and are too many to be faults."""

from math import ceil

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, median, quantile
from dlspp_cli.maths.pca import leading_directions
from dlspp_cli.review.course import MOST, MOST_DEVIATIONS

#: Midway between the fifth that may be bad and the quarter that is a group.
_SMALLEST_SHARE, _SMALLEST = 0.225, 4
#: The gap between two groups is at least as wide as they are, and one that an even spread gives this seldom, in any of
#: the directions that are tried.
_BY_CHANCE = 5e-5
_TRIMMED = 0.1  # of a group at either edge, as some bad batches may lie in the gap
_DIRECTIONS = 4
_FARTHEST = 3.0  # deviations, so that a wild batch takes no direction for itself


def find_groups(levels: Floats, floor: Floats) -> Ints:
    """The 0-based group of each batch, numbered as they first come.

    `levels` is batches × variables × windows, and `floor` the least deviation that each level is taken to have.
    """
    smallest = max(ceil(_SMALLEST_SHARE * len(levels)), _SMALLEST)
    waiting, found = [np.arange(len(levels))], []
    while waiting:
        members = waiting.pop()
        upper = _best_split(levels[members], floor, smallest) if len(members) >= 2 * smallest else None
        if upper is None:
            found.append(members)
        else:
            waiting += [members[upper], members[~upper]]
    groups = np.empty(len(levels), np.intp)
    for number, members in enumerate(sorted(found, key=np.min)):
        groups[members] = number
    return groups


def _best_split(levels: Floats, floor: Floats, smallest: int) -> Mask | None:
    """Groups may differ in many variables, which shows in the leading components, or in one."""
    away = levels - median(levels)
    scale = np.maximum(quantile(np.abs(away), MOST) / MOST_DEVIATIONS, floor)
    scores, noise = (away / scale).clip(-_FARTHEST, _FARTHEST), floor / scale
    flat = scores.reshape(len(scores), -1)
    axes = leading_directions(flat, _DIRECTIONS)
    positions = np.concatenate([flat @ axes, scores.mean(axis=2)], axis=1)
    noises = np.concatenate([np.sqrt(noise.ravel() ** 2 @ axes**2), noise.mean(axis=1)])
    apart, cuts = _widest_gaps(np.sort(positions, axis=0), noises, smallest)
    above = np.count_nonzero(positions > cuts, axis=0)
    apart[np.minimum(above, len(positions) - above) < smallest] = 0.0
    best = int(apart.argmax())
    return positions[:, best] > cuts[best] if apart[best] > _gap_needed(smallest, len(apart)) else None


def _widest_gaps(ordered: Floats, noises: Floats, size: int) -> tuple[Floats, Floats]:
    """For each column, the widest gap between two neighbouring sets of `size`, in their own widths, and its middle.

    Only neighbours are compared, so a third group further on hides nothing.
    """
    count, trimmed = len(ordered) - size + 1, int(_TRIMMED * size)
    low, high = (ordered[place : place + count] for place in (trimmed, size - 1 - trimmed))
    widths = np.maximum(high - low, 2 * noises + 1e-12)
    gaps = (low[size:] - high[:-size]) / ((widths[size:] + widths[:-size]) / 2)
    best, columns = gaps.argmax(axis=0), np.arange(ordered.shape[1])
    return gaps[best, columns], (high[best, columns] + low[best + size, columns]) / 2


def _gap_needed(size: int, directions: int) -> float:
    """In an even spread, the spacings between neighbours are exponential."""
    trimmed = int(_TRIMMED * size)
    in_gap, in_width = 2 * trimmed + 1, size - 1 - 2 * trimmed
    return max(2 * (float((_BY_CHANCE / directions) ** (-1 / (2 * in_width))) - 1) + 2 * (in_gap - 1) / in_width, 1.0)
