"""How far out a normal batch may lie."""

from math import expm1, log, pi, sqrt

import numpy as np

from dlspp_cli.maths.arrays import Floats, median, quantile
from dlspp_cli.review.course import MOST

#: The chance that a batch of Gaussian noise passes the limit of one measure.
_CHANCE = 0.001
#: A limit lies this many upper deviations above the median, on a logarithmic scale.
_REACH = 3.7


def normal_limit(entries: int, chance: float = _CHANCE) -> float:
    """What any of so many normal values passes, on either side, by that chance; to within a few per cent."""
    odds = 2 * log(2 * entries / chance)
    return sqrt(odds - log(2 * pi * odds))


def student_limit(entries: int, freedom: int) -> float:
    """The same for held-out deviations, which follow Student's t. It grows without bound as the batches get few."""
    return sqrt(freedom * expm1(normal_limit(entries) ** 2 / (freedom - 0.5)))


def tail_limits(sizes: Floats, least: float) -> Floats:
    """A limit for each column of batches × variables, wider the heavier its tail is.

    The tail is measured on the nearest batches, then on all that its limit takes in, and so on. A tail that thins out
    gradually is thus followed to its end, and one that has a gap is not.
    """
    logarithms = np.log1p(sizes * sizes) / 2
    centre = median(logarithms)
    squares = np.maximum(logarithms - centre, 0.0) ** 2
    within = logarithms <= quantile(logarithms, MOST)
    while True:
        spread = np.sqrt((squares * within).sum(axis=0) / np.maximum(within.sum(axis=0) - len(sizes) / 2, 1))
        limits = np.clip(centre + _REACH * spread, log(1 + least**2) / 2, 100.0)
        if not ((logarithms <= limits) & ~within).any():
            return np.asarray(np.sqrt(np.expm1(2 * limits)))
        within |= logarithms <= limits
