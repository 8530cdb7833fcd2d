"""Scores and verdicts, with what drift accounts for taken out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints, Mask, median
from dlspp_cli.review.checks import NOT_FAR, Check, check_batches, scores_of, widen
from dlspp_cli.review.core import clearly_normal
from dlspp_cli.review.course import MOST
from dlspp_cli.review.drift import FARTHEST_DRIFT, Drift, drifting_variables, production_order
from dlspp_cli.review.measures import FAR, Measure, measure_batches
from dlspp_cli.review.peaks import Peak

#: Fewer batches than this say nothing of what is normal.
FEWEST = 5
#: The model is fitted on at most this many batches, and scores the rest.
_MOST_FITTED = 300
_SHORTEST_RUN = 3
#: A variable is erratic if it has wild values in this share of the batches, though they are normal.
_ERRATIC = 0.05
_SHORT_CAMPAIGN = 5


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
    `peaks` has each batch's height at the sharp peaks of the course.
    """

    scores: Floats
    groups: Ints
    order: Ints
    drifting: list[int] = field(default_factory=list)
    checks: Sequence[Check] = field(default=(), repr=False)
    wild: dict[int, Ints] = field(default_factory=dict, repr=False)
    resolution: Floats | None = field(default=None, repr=False)
    widened: bool = False
    peaks: dict[Peak, Floats] = field(default_factory=dict, repr=False)

    @property
    def abnormal(self) -> Mask:
        return self.scores > 1

    def doubtful(self, samples: int) -> list[int]:
        """The abnormal batches that are not far out, and may be normal extremes: those that stand out most in an
        erratic variable, and those that follow each other with the same variable, as in a short campaign. A campaign
        keeps the variables in line with each other, where a lasting fault does not.
        """
        normal = [places for batch, places in self.wild.items() if not self.abnormal[batch]]
        counts = Counter(variable for places in normal for variable in set((places // samples).tolist()))
        erratic = {variable for variable, count in counts.items() if count >= _ERRATIC * len(self.scores)}
        near = np.flatnonzero(self.abnormal & (self.scores < NOT_FAR)).tolist()
        foremost = {batch: self.findings(batch)[0].variable for batch in near}
        found = {batch for batch, variable in foremost.items() if variable in erratic}
        in_line = scores_of([check for check in self.checks if check.in_line]) <= 1
        of_campaign = {batch: variable for batch, variable in foremost.items() if in_line[batch]}
        for variable, run in groupby(self.order.tolist(), of_campaign.get):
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
        if any(finding.size < 0 for finding in found.get(None, ())):  # stretching a short batch repeats its values
            found = {name: [one for one in own if one.kind != "stuck"] for name, own in found.items()}
        best = sorted((max(own, key=_telling) for own in found.values() if own), key=_telling, reverse=True)
        # A variable that is far off puts its neighbours out of line too, so those are named only if nothing else shows.
        return [finding for finding in best if finding.by_itself] or best[:1]


def _telling(finding: Finding) -> tuple[bool, bool, float]:
    return finding.kind == "stuck", finding.by_itself, abs(finding.size)


def judge(aligned: Aligned) -> Verdicts:
    """Each batch's score comes from a model that never saw it."""
    count, order = aligned.cube.batches, production_order(aligned.batches)
    if count < FEWEST:
        return Verdicts(np.zeros(count), np.zeros(count, np.intp), order)
    measures, groups, wild, resolution, peaks = measure_batches(aligned)
    fitted = np.sort(order[even_windows(count, _MOST_FITTED)[0]])
    normal = np.zeros(count, bool)
    normal[fitted] = clearly_normal([measure.of(fitted) for measure in measures], groups[fitted])
    checks = check_batches(measures, groups, normal)
    whole, in_order = measures[0], order[scores_of(checks)[order] <= 1]
    drifting = drifting_variables(whole.values[..., 0], whole.floor[:, 0], groups, in_order)
    if drifting:
        drift = Drift(order, drifting)
        moved, normal = _with_ends_moved(measures, groups, drift, normal, checks)
        checks = check_batches(measures, moved, normal, drift=drift)
    if widened := bool(np.mean(scores_of(checks) <= 1) < MOST):
        checks = widen(checks)
    return Verdicts(scores_of(checks), groups, order, drifting, checks, wild, resolution, widened, peaks)


def _with_ends_moved(
    measures: Sequence[Measure], groups: Ints, drift: Drift, normal: Mask, checks: list[Check]
) -> tuple[Ints, Mask]:
    """Batches at one end that stand out in a variable that drifts, and agree as closely as normal ones, are where the
    process has moved to. They become a group of their own, and normal.
    """
    for from_end in (drift.order, drift.order[::-1]):
        scores, run = scores_of(checks), np.zeros(len(groups), bool)
        run[from_end[: (scores[from_end] <= 1).argmax()]] = True
        if np.count_nonzero(run) < _SHORTEST_RUN:
            continue
        levels = [check.signed[run][:, drift.variables] for check in checks if check.measure.kind == "level"]
        gross = median(scores[run]) >= FARTHEST_DRIFT or median(np.abs(measures[0].values[run]).max(axis=(1, 2))) >= FAR
        if gross or median(np.abs(levels).max(axis=(0, 2))) <= 1:
            continue
        moved = np.where(run, groups.max() + 1, groups)
        tried = check_batches(measures, moved, normal | run)
        if np.mean(scores_of(tried)[run] <= 1) >= MOST:
            groups, checks, normal = moved, tried, normal | run
    return groups, normal
