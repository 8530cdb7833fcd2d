"""Each measure of each batch against its limit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, median, quantile
from dlspp_cli.review.course import MOST
from dlspp_cli.review.drift import Drift
from dlspp_cli.review.held_out import HeldOut
from dlspp_cli.review.limits import student_limit, tail_limits
from dlspp_cli.review.measures import FAR, Measure

#: A share of the batches, and how far past the usual one of those a limit is moved.
_MANY, _BEYOND_MANY = 0.1, 1.5
#: Up to this many times the limit, what stands out may be the far end of what is normal.
NOT_FAR = 3.0


class Check(NamedTuple):
    """One measure, judged in one way. `signed` is batches × variables, in units of the limit, at the span `worst`."""

    measure: Measure
    in_line: bool
    signed: Floats
    worst: Ints


def check_batches(
    measures: Sequence[Measure], groups: Ints, normal: Mask, heavy_tails: bool = True, drift: Drift | None = None
) -> list[Check]:
    """By a model of the `normal` ones. A `drift` moves only the first measure, the level of the whole batch."""
    held_out, checks = HeldOut(groups, normal), []
    for measure in measures:
        least = student_limit(measure.floor.size, held_out.freedom)
        for in_line in [False] * measure.alone + [True] * measure.in_line:
            errors = (held_out.in_line if in_line else held_out.alone)(measure.values, measure.floor)
            errors = errors if measure.signed else errors.clip(0)
            signed, worst = _worst(errors)
            limits = tail_limits(np.abs(signed), least) if heavy_tails else np.full(errors.shape[1], least)
            if drift and measure is measures[0]:
                # Past FAR a level counts by its logarithm, so even a gross one has a small score.
                near = (np.abs(measure.values) < FAR).all(axis=1, keepdims=True)
                signed, worst = _worst(np.where(near, drift.taken_from(errors, limits, in_line), errors))
            checks.append(Check(measure, in_line, signed / limits, worst))
    return checks


def _worst(errors: Floats) -> tuple[Floats, Ints]:
    worst = np.abs(errors).argmax(axis=2)
    return np.take_along_axis(errors, worst[..., None], axis=2)[..., 0], worst


def scores_of(checks: Sequence[Check]) -> Floats:
    return np.asarray(np.max([np.abs(check.signed).max(axis=1) for check in checks], axis=0))


def widen(checks: list[Check]) -> list[Check]:
    """Most batches are normal by definition, so here some of what stands out must be usual.

    That is taken to be the mildest of it: what many batches show in one variable, or a little of everything.
    """
    while (of_all := float(quantile(scores_of(checks), MOST))) > 1:
        sizes = np.max([np.abs(check.signed) for check in checks if check.measure.kind != "duration"], axis=0)
        of_each = np.array([median(own[own > 1]) if np.mean(own > 1) >= _MANY else np.inf for own in sizes.T])
        if max(of_all, NOT_FAR) <= of_each.min():
            return [check._replace(signed=check.signed / of_all) for check in checks]
        factors = np.where(of_each == of_each.min(), _BEYOND_MANY * of_each, 1.0)
        checks = [
            check if check.measure.kind == "duration" else check._replace(signed=check.signed / factors)
            for check in checks
        ]
    return checks
