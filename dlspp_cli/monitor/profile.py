"""A running batch's profile: each variable's level, trend and spread in each phase, its extremes, and the durations."""

from functools import cache
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.sampling import HOLE
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.by_phase import dot
from dlspp_cli.monitor.progress import Progress
from dlspp_cli.monitor.rows import pauses_before
from dlspp_cli.monitor.stack import Stack
from dlspp_cli.monitor.views import View, part_ends, views_of
from dlspp_cli.prepare.features import Stretches

#: A variable has no features in a part where it has values for less than this share of the samples.
_ENOUGH = 0.6
#: Spreads are compared by their logarithms, after adding this, so that a rise from next to nothing counts for little.
_LEAST_VARIANCE = 0.1


class Check(NamedTuple):
    """The `values` of the view with that `number`, with a row for each member of the stack.

    For the members that it is `due` for, it came at these `rows` of the latest ones. `ages` are the rows since each
    part of the batch began, and negative for one that is still to come.
    """

    number: int
    view: View
    due: Mask
    rows: Ints
    values: Floats
    ages: Ints


class Profile:
    """Takes a stack's rows in order. A sample that several rows stand at has the last of them.

    Levels, trends and spreads are those of the standardized rows. Extremes are in the plant's units.
    """

    def __init__(self, ends: Ends, course: Floats, finish: int, members: int) -> None:
        self._views, self._phases, self._part_ends = views_of(ends), spans(ends), part_ends(ends)
        self._progress, self._members = Progress(np.array(self._part_ends), members), np.arange(members)
        self._grid = np.full((members, *course.shape), np.nan, np.float32)
        self._extremes = _Extremes(course, members)
        self._checked_at = sorted((sample, phase) for phase, sample in enumerate([*ends[:-1], finish]))
        self._last_rows = np.zeros(members, np.intp)
        #: By the samples of a phase, until more rows stand at those.
        self._features: dict[tuple[int, int], _Features] = {}

    def add(self, rows: Stack, scores: Floats, regardless: bool = False) -> list[Check]:
        """The checks that these rows make due, or all `regardless`. One that is not due is of a member's last row."""
        progress, checks = self._progress, []
        before, seen, last = progress.reached, progress.rows, rows.lengths - 1
        self._extremes.find_holes(rows)
        reached, taken = progress.advance(rows.samples, rows.ticks), np.full(len(last), -1)
        least, most = int(before.min()), int(progress.reached.max())
        for sample, phase in self._checked_at:
            if regardless or least < sample <= most:
                own = np.minimum(np.count_nonzero(reached < sample, axis=0), last)
                self._take(rows, scores, taken, taken := own)
                due = (before < sample) & (sample <= progress.reached)
                checks += self._checks(phase, due, own, seen + own, rows.ticks[own, self._members])
        self._take(rows, scores, taken, last)
        self._last_rows = seen + last
        return checks

    def close(self) -> list[Check]:
        """The checks at the last row."""
        every, first = np.ones(len(self._members), bool), np.zeros_like(self._members)
        return self._checks(None, every, first, self._last_rows, self._progress.tick)

    def _take(self, rows: Stack, scores: Floats, taken: Ints, until: Ints) -> None:
        """Each member's rows after those `taken`. One that has fewer than another takes its last again."""
        if count := int((until - taken).max()):
            own, values, samples = scores, rows.values, rows.samples
            if len(samples) > 1:
                places = np.minimum(taken + np.arange(1, count + 1)[:, None], until) * len(taken) + self._members
                own, values = (each.reshape(-1, each.shape[2]).take(places, axis=0) for each in (own, values))
                samples = samples.take(places)
            self._grid[self._members, samples] = own.clip(-1e30, 1e30)
            self._extremes.add(values, samples, until)
            earliest = samples.min()
            self._features = {span: known for span, known in self._features.items() if span[1] <= earliest}

    def _checks(self, phase: int | None, due: Mask, rows: Ints, rows_of_batch: Ints, ticks: Floats) -> list[Check]:
        durations, ages = self._progress.durations(ticks), rows_of_batch[:, None] - self._progress.first_rows
        return [
            Check(number, view, due, rows, self._values(view, durations), ages)
            for number, view in enumerate(self._views)
            if view.phase == phase
        ]

    def _values(self, view: View, durations: Floats) -> Floats:
        first, end = view.parts[0][0], view.parts[-1][1]
        of_phases = [self._features_of(span) for span in self._phases if first <= span[0] < end]
        features = _Features(*np.concatenate(of_phases, axis=3))
        parts = self._parts_of(first, end)
        durations = durations[:, self._part_ends.index(parts[0][1]) :][:, : len(parts)]
        if view.parts != parts:
            features, durations = features.of_whole(parts), durations.sum(axis=1, keepdims=True)
        if "highest" in view.features:
            columns = list(self._extremes.known(self._grid).swapaxes(0, 1)[..., None])
        else:
            columns = [getattr(features, feature) for feature in view.features]
        enough = np.where(features.share[:, None] < _ENOUGH, np.nan, np.stack(columns, axis=1))
        return np.concatenate([enough.reshape(len(enough), -1), *[durations] * view.timed], axis=1)

    def _features_of(self, phase: tuple[int, int]) -> "_Features":
        if phase not in self._features:
            self._features[phase] = _Features.of(self._grid[:, slice(*phase)], self._parts_of(*phase))
        return self._features[phase]

    def _parts_of(self, first: int, end: int) -> tuple[tuple[int, int], ...]:
        return tuple(part for part in spans(self._part_ends) if first <= part[0] < end)


class _Features(NamedTuple):
    """Members × variables × parts. `share` is that of the samples which have a value."""

    share: Floats
    level: Floats
    trend: Floats
    spread: Floats

    @classmethod
    def of(cls, grid: np.ndarray, parts: tuple[tuple[int, int], ...]) -> "_Features":
        """`grid` is members × samples × variables."""
        stretches, scores = _stretches(parts), grid.astype(np.float64).swapaxes(1, 2)
        share = np.ones((*scores.shape[:2], len(parts)))
        if (gaps := np.isnan(scores)).any():  # they take the level of the rest, and so add nothing to trend or spread
            share -= stretches.means(gaps.astype(np.float64))
            scores[gaps] = 0.0
            level = stretches.means(scores) / np.maximum(share, 1e-9)
            np.copyto(scores, level.repeat(_lengths(parts), axis=2), where=gaps)
        level, trend, spread = stretches.features(scores)
        known = np.maximum(share, _ENOUGH)
        return cls(share, level, trend / known, np.log(spread**2 / known + _LEAST_VARIANCE) / 2)

    def of_whole(self, parts: tuple[tuple[int, int], ...]) -> "_Features":
        """The share and the level in all the parts together."""
        weights = self.share * _lengths(parts) / sum(_lengths(parts))
        share, total = (dot(weights, terms)[..., None] for terms in (np.ones(len(parts)), self.level))
        return self._replace(share=share, level=total / np.maximum(share, _ENOUGH))


class _Extremes:
    """Each variable's highest and lowest value, as members × 2 × variables. Either is unknown if the batch had no value
    where the usual `course` has its own.
    """

    def __init__(self, course: Floats, members: int) -> None:
        self._course = course
        self._values = np.full((members, 2, course.shape[1]), np.nan)
        self._missed = np.zeros((members, *course.shape), bool)
        self._last_samples, self._last_ticks = np.zeros(members, np.intp), np.zeros(members)
        self._holes: list[tuple[int, int, slice]] = []

    def add(self, values: Floats, samples: Ints, until: Ints) -> None:
        """The next rows, which go `until` one of the stack's rows for each member."""
        for side, further in enumerate((np.fmax, np.fmin)):
            further(so_far := self._values[:, side], further.reduce(values), out=so_far)
        if (gaps := np.isnan(values)).any():
            rows, members, variables = gaps.nonzero()
            self._missed[members, samples[rows, members], variables] = True
        for row, member, lost in self._holes:
            self._missed[member, lost] |= row <= until[member]

    def find_holes(self, rows: Stack) -> None:
        """The samples that were lost before any of these rows, which `add` is about to get."""
        self._holes = []
        for row, member in zip(*(pauses_before(rows.ticks, self._last_ticks) > HOLE).nonzero(), strict=True):
            before = rows.samples[row - 1] if row else self._last_samples
            self._holes.append((row, member, slice(before[member], rows.samples[row, member])))
        self._last_samples, self._last_ticks = rows.samples[-1].copy(), rows.ticks[-1].copy()

    def known(self, grid: np.ndarray) -> Floats:
        places = slice(None), [self._course.argmax(axis=0), self._course.argmin(axis=0)], np.arange(grid.shape[2])
        return np.where(self._missed[places] & np.isnan(grid[places]), np.nan, self._values)


@cache
def _stretches(parts: tuple[tuple[int, int], ...]) -> Stretches:
    return Stretches([end - parts[0][0] for _, end in parts], one_by_one=True)


def _lengths(parts: tuple[tuple[int, int], ...]) -> list[int]:
    return [end - start for start, end in parts]


def whole_profiles(rows: Stack, scores: Floats, ends: Ends, course: Floats, finish: int) -> list[Floats]:
    """Whole batches' values in each view. One that a batch never comes to has those of its last row."""
    profile = Profile(ends, course, finish, len(rows.lengths))
    checks = profile.add(rows, scores, regardless=True) + profile.close()
    return [check.values for check in sorted(checks, key=lambda check: check.number)]
