"""The batches that a model of what is normal is fitted to.

Bad batches that are alike hide each other, so it starts from little over half, the most central ones, and grows.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, median, quantile
from dlspp_cli.review.checks import check_batches, scores_of
from dlspp_cli.review.course import MOST, MOST_DEVIATIONS
from dlspp_cli.review.measures import Measure

#: The share of the batches that is taken at first, and after each round.
_FIRST, _GROWING, _LAST = 0.55, (0.6, 0.7), 0.75
_CLEARLY_NORMAL = 0.7


def clearly_normal(measures: Sequence[Measure], groups: Ints) -> Mask:
    """Heavy tails are allowed for only in the end, as a fault that many share would pass for one."""
    normal = _central(_robust_distances(measures, groups), groups, _FIRST)
    for share in _GROWING:
        normal = _central(scores_of(check_batches(measures, groups, normal, heavy_tails=False)), groups, share)
    scores = scores_of(check_batches(measures, groups, normal))
    return _central(scores, groups, _LAST) | (scores <= _CLEARLY_NORMAL)


def _robust_distances(measures: Sequence[Measure], groups: Ints) -> Floats:
    """A first ranking, by medians and quantiles alone."""
    distances = []
    for measure in measures:
        centres = np.array([median(measure.values[groups == group]) for group in range(groups.max() + 1)])
        away = np.abs(measure.values - centres[groups])
        largest = (away / np.maximum(quantile(away, MOST) / MOST_DEVIATIONS, measure.floor)).max(axis=(1, 2))
        distances.append(largest / max(float(median(largest)), 2.0))
    return np.asarray(np.max(distances, axis=0))


def _central(scores: Floats, groups: Ints, share: float) -> Mask:
    """The lowest scores of all, with at least half of each group."""
    central: Mask = scores <= np.sort(scores)[ceil(share * len(scores)) - 1]
    for members in groups == np.arange(groups.max() + 1)[:, None]:
        central |= members & (scores <= np.sort(scores[members])[np.count_nonzero(members) // 2])
    return central
