"""Scores and verdicts.

Bad batches that are alike hide each other, so the model starts from the most central batches alone. It takes the
others in only where it finds them clearly normal.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import ceil
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints, Mask, median, quantile
from dlspp_cli.review.course import MOST, MOST_DEVIATIONS
from dlspp_cli.review.drift import drifting_variables, production_order, shared_with_neighbours
from dlspp_cli.review.held_out import HeldOut
from dlspp_cli.review.limits import student_limit, tail_limits
from dlspp_cli.review.measures import Measure, measure_batches

#: Fewer batches than this say nothing of what is normal.
FEWEST = 5
_CENTRAL = 0.75
_ROUNDS = 2
_CLEARLY_NORMAL = 0.7
#: The model is fitted on at most this many batches, and scores the rest.
_MOST_FITTED = 300
_SHORTEST_RUN = 3
#: A variable is erratic if it has wild values in this share of the batches, though they are normal.
_ERRATIC = 0.05
_MILD, _SHORT_CAMPAIGN = 2.0, 5
#: A share of the batches, and how far past the usual one of those a limit is moved.
_MANY, _BEYOND_MANY = 0.1, 1.5


class Check(NamedTuple):
    """One measure, judged in one way. `signed` is batches × variables, in units of the limit, at the span `worst`."""

    measure: Measure
    in_line: bool
    signed: Floats
    worst: Ints


class Finding(NamedTuple):
    """What is odd about a batch. `size` is in units of the limit, and negative below what is usual."""

    kind: str
    variable: int | None
    span: tuple[int, int]
    size: float
    in_line: bool

    @property
    def by_itself(self) -> bool:
        """Whether it shows without a look at the other variables."""
        return not self.in_line and self.kind != "mismatch"


@dataclass(frozen=True)
class Verdicts:
    """A score over 1 is abnormal. `order` is that of production, and `drifting` are the variables that drift in it.

    `wild` has the wild values of each batch that has any, as flat places in its variables × samples. Where over a
    quarter of the batches passed the limits, those were `widened`.
    `resolution` is the step that each variable is rounded to, if the batches were measured.
    """

    scores: Floats
    groups: Ints
    order: Ints
    drifting: list[int] = field(default_factory=list)
    checks: Sequence[Check] = field(default=(), repr=False)
    wild: dict[int, Ints] = field(default_factory=dict, repr=False)
    resolution: Floats | None = field(default=None, repr=False)
    widened: bool = False

    @property
    def abnormal(self) -> Mask:
        return self.scores > 1

    def doubtful(self, samples: int) -> list[int]:
        """The abnormal batches that may be normal extremes: those that stand out most in an erratic variable, and
        mild ones that follow each other with the same variable, as in a short campaign.
        """
        normal = [places for batch, places in self.wild.items() if not self.abnormal[batch]]
        counts = Counter(variable for places in normal for variable in set((places // samples).tolist()))
        erratic = {variable for variable, count in counts.items() if count >= _ERRATIC * len(self.scores)}
        foremost = {batch: self.findings(batch)[0].variable for batch in np.flatnonzero(self.abnormal).tolist()}
        found = {batch for batch, variable in foremost.items() if variable in erratic}
        mild = {batch: variable for batch, variable in foremost.items() if self.scores[batch] < _MILD}
        for variable, run in groupby(self.order.tolist(), mild.get):
            if variable is not None and len(members := list(run)) >= _SHORT_CAMPAIGN:
                found.update(members)
        return sorted(found)

    def findings(self, batch: int) -> list[Finding]:
        """For each variable past a limit, and for the durations, the one thing that says most. The plainest first."""
        found: dict[int | None, list[Finding]] = {}
        for measure, in_line, signed, worst in self.checks:
            for column in np.flatnonzero(np.abs(signed[batch]) > 1).tolist():
                variable = None if measure.kind == "duration" else column
                span, size = measure.spans[worst[batch, column]], float(signed[batch, column])
                found.setdefault(variable, []).append(Finding(measure.kind, variable, span, size, in_line))
        best = sorted((max(own, key=_telling) for own in found.values()), key=_telling, reverse=True)
        # A variable that is far off puts its neighbours out of line too, so those are named only if nothing else shows.
        return [finding for finding in best if finding.by_itself] or best[:1]


def _telling(finding: Finding) -> tuple[bool, bool, float]:
    return finding.kind == "stuck", finding.by_itself, abs(finding.size)


def judge(aligned: Aligned) -> Verdicts:
    """Each batch's score comes from a model that never saw it."""
    count, order = aligned.cube.batches, production_order(aligned.batches)
    if count < FEWEST:
        return Verdicts(np.zeros(count), np.zeros(count, np.intp), order)
    measures, groups, wild, resolution = measure_batches(aligned)
    fitted = np.sort(order[even_windows(count, _MOST_FITTED)[0]])
    normal = np.zeros(count, bool)
    normal[fitted] = _clearly_normal([measure.of(fitted) for measure in measures], groups[fitted])
    checks = _checks(measures, groups, normal)
    whole, in_order = measures[0], order[_scores(checks)[order] <= 1]
    drifting = drifting_variables(whole.values[..., 0], whole.floor[:, 0], groups, in_order)
    if drifting:
        checks = _with_ends_moved(measures, groups, order, normal, checks)
        checks = _milder(checks, _checks(_against_neighbours(measures, drifting, order), groups, normal))
    if widened := bool(np.mean(_scores(checks) <= 1) < MOST):
        checks = _widened(checks)
    return Verdicts(_scores(checks), groups, order, drifting, checks, wild, resolution, widened)


def _clearly_normal(measures: Sequence[Measure], groups: Ints) -> Mask:
    normal = _central(_robust_distances(measures, groups), groups)
    for _ in range(_ROUNDS):
        normal = _central(_scores(_checks(measures, groups, normal, heavy_tails=False)), groups)
    return normal | (_scores(_checks(measures, groups, normal)) <= _CLEARLY_NORMAL)


def _with_ends_moved(
    measures: Sequence[Measure], groups: Ints, order: Ints, normal: Mask, checks: list[Check]
) -> list[Check]:
    """Where a process drifts, batches at one end that agree as closely as normal ones are where it has moved to."""
    for from_end in (order, order[::-1]):
        run = np.zeros(len(order), bool)
        run[from_end[: (_scores(checks)[from_end] <= 1).argmax()]] = True
        if np.count_nonzero(run) >= _SHORTEST_RUN:
            moved = np.where(run, groups.max() + 1, groups)
            tried = _checks(measures, moved, normal | run)
            if np.mean(_scores(tried)[run] <= 1) >= MOST:
                groups, checks, normal = moved, tried, normal | run
    return checks


def _against_neighbours(measures: Sequence[Measure], drifting: list[int], order: Ints) -> list[Measure]:
    """Without the offsets that a batch shares with those just before or after it, in the variables that drift."""
    offsets = np.zeros_like(measures[0].values)
    offsets[order[:, None], drifting, 0] = shared_with_neighbours(measures[0].values[order][:, drifting, 0])
    return [replace(each, values=each.values - offsets) if each.kind == "level" else each for each in measures]


def _milder(checks: list[Check], others: list[Check]) -> list[Check]:
    """For each batch, whichever of two sets of checks finds less."""
    milder = (_scores(others) < _scores(checks))[:, None] & (_scores(checks) > 1)[:, None]
    return [
        own._replace(signed=np.where(milder, other.signed, own.signed), worst=np.where(milder, other.worst, own.worst))
        for own, other in zip(checks, others, strict=True)
    ]


def _widened(checks: list[Check]) -> list[Check]:
    """Most batches are normal by definition, so here some of what stands out must be usual.

    That is taken to be what many batches show in one variable. The other variables keep their limits, as far as that
    leaves most batches normal: to widen all of them would hide the gross batches too.
    """
    of_variables = [check for check in checks if check.measure.kind != "duration"]
    sizes = np.max([np.abs(check.signed) for check in of_variables], axis=0)
    factors = [_BEYOND_MANY * median(own[own > 1]) if np.mean(own > 1) >= _MANY else 1.0 for own in sizes.T]
    checks = [
        check if check.measure.kind == "duration" else check._replace(signed=check.signed / factors) for check in checks
    ]
    rest = max(float(quantile(_scores(checks), MOST)), 1.0)
    return [check._replace(signed=check.signed / rest) for check in checks]


def _robust_distances(measures: Sequence[Measure], groups: Ints) -> Floats:
    """A first ranking, by medians and quantiles alone."""
    distances = []
    for measure in measures:
        centres = np.array([median(measure.values[groups == group]) for group in range(groups.max() + 1)])
        away = np.abs(measure.values - centres[groups])
        largest = (away / np.maximum(quantile(away, MOST) / MOST_DEVIATIONS, measure.floor)).max(axis=(1, 2))
        distances.append(largest / max(float(median(largest)), 2.0))
    return np.asarray(np.max(distances, axis=0))


def _central(scores: Floats, groups: Ints) -> Mask:
    """The lowest scores of all, with at least half of each group."""
    central: Mask = scores <= np.sort(scores)[ceil(_CENTRAL * len(scores)) - 1]
    for members in groups == np.arange(groups.max() + 1)[:, None]:
        central |= members & (scores <= np.sort(scores[members])[np.count_nonzero(members) // 2])
    return central


def _checks(measures: Sequence[Measure], groups: Ints, normal: Mask, heavy_tails: bool = True) -> list[Check]:
    held_out, checks = HeldOut(groups, normal), []
    for measure in measures:
        least = student_limit(measure.floor.size, held_out.freedom)
        for in_line in [False] * measure.alone + [True] * measure.in_line:
            errors = (held_out.in_line if in_line else held_out.alone)(measure.values, measure.floor)
            errors = errors if measure.signed else errors.clip(0)
            worst = np.abs(errors).argmax(axis=2)
            signed = np.take_along_axis(errors, worst[..., None], axis=2)[..., 0]
            limits = tail_limits(np.abs(signed), least) if heavy_tails else least
            checks.append(Check(measure, in_line, signed / limits, worst))
    return checks


def _scores(checks: Sequence[Check]) -> Floats:
    return np.asarray(np.max([np.abs(check.signed).max(axis=1) for check in checks], axis=0))
