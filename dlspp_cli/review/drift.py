"""Slow change over a history, which is no fault of any batch."""

from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.maths.arrays import Floats, Ints, median
from dlspp_cli.review.limits import normal_limit

#: The chance that a history of independent batches is said to drift.
_FALSE_DRIFT = 0.01
#: Neighbours in the order of production correlate at least this much in a variable that drifts.
_NOTABLE = 0.3
_NEIGHBOURS = 3
_CLEARLY_SHARED = 2.0  # deviations
#: Past this many times the limit, batches that follow each other have a lasting fault, and have not drifted.
FARTHEST_DRIFT = 4.0


def production_order(batches: Batches) -> Ints:
    """The batches' indices, by their first timestamps, or else as they came."""
    if not batches.roles.timestamps:
        return np.arange(len(batches))
    return np.argsort([0.0 if batch.time is None else batch.time[0] for batch in batches], kind="stable")


def drifting_variables(levels: Floats, floor: Floats, groups: Ints, order: Ints) -> list[int]:
    """Those whose level is much the same from one batch to the next, though not over all of them. The most first.

    `levels` is batches × variables, and `order` has the normal batches only. This is von Neumann's test.
    """
    members = [levels[order[groups[order] == group]] for group in range(groups.max() + 1)]
    centred = [own - own.mean(axis=0) for own in members if len(own)]
    with_next = sum((own[1:] * own[:-1]).sum(axis=0) for own in centred)
    correlations = with_next / np.maximum(sum((own**2).sum(axis=0) for own in centred), len(order) * floor**2)
    by_chance = normal_limit(levels.shape[1], 2 * _FALSE_DRIFT) / np.sqrt(len(order))
    drifting = np.count_nonzero(correlations > max(by_chance, _NOTABLE))
    return [int(variable) for variable in np.argsort(-correlations)[:drifting]]


class Drift(NamedTuple):
    """The `variables` that drift in the `order` of production."""

    order: Ints
    variables: list[int]

    def taken_from(self, errors: Floats, limits: Floats, in_line: bool) -> Floats:
        """Batches × variables × spans, less what each batch clearly shares with those just before or after it.

        A variable that drifts can put any other out of line.
        """
        columns, shared = slice(None) if in_line else self.variables, np.zeros_like(errors)
        shared[:, columns] = _shared_with_neighbours(errors[self.order][:, columns])[self.order.argsort()]
        shared *= np.abs(shared) > _CLEARLY_SHARED
        shared = shared.clip(-FARTHEST_DRIFT * limits[:, None], FARTHEST_DRIFT * limits[:, None])
        return np.asarray(errors - shared.clip(np.minimum(errors, 0), np.maximum(errors, 0)))


def _shared_with_neighbours(levels: Floats) -> Floats:
    """For each batch in order: the median level of the few before it or of the few after it, whichever is nearer."""
    middle = median(levels)[None].repeat(_NEIGHBOURS, axis=0)
    padded = np.concatenate([middle, levels, middle])
    medians = median(np.array([padded[first:][: len(padded) - _NEIGHBOURS + 1] for first in range(_NEIGHBOURS)]))
    before, after = medians[: len(levels)], medians[_NEIGHBOURS + 1 :]
    return np.where(np.abs(levels - before) < np.abs(levels - after), before, after)
