"""A running batch's profile: each variable's level, trend and spread in each phase, its extremes, and the durations."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.sampling import HOLE
from dlspp_cli.data.phases import Ends
from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.progress import Progress
from dlspp_cli.monitor.rows import TimedRows, pauses_before
from dlspp_cli.monitor.views import View, part_ends, views_of
from dlspp_cli.prepare.features import Stretches

#: A variable has no features in a part where it has values for less than this share of the samples.
_ENOUGH = 0.6
#: Spreads are compared by their logarithms, after adding this, so that a rise from next to nothing counts for little.
_LEAST_VARIANCE = 0.1


class Check(NamedTuple):
    """The `values` of the view with that `number`, which came due at the `row`-th of the rows that were just added."""

    number: int
    row: int
    values: Floats


class Profile:
    """Takes one batch's rows in order. A sample that several rows stand at has the last of them.

    Levels, trends and spreads are those of the standardized rows. Extremes are in the plant's units. Only the
    views that start with a `wanted` feature are worked out.
    """

    def __init__(self, ends: Ends, course: Floats, finish: int, wanted: Collection[str] = ("level", "highest")) -> None:
        self._wanted, self._course, variables = wanted, course.T, course.shape[1]
        self._missed = np.zeros(self._course.shape, bool)
        self.views, self.part_ends = views_of(ends), part_ends(ends)
        self.progress = Progress(np.array(self.part_ends))
        self._grid = np.full((variables, ends[-1]), np.nan, np.float32)
        self._highest, self._lowest = np.full((2, variables), np.nan)
        self._last = 0, 0.0
        self._due = sorted((sample, phase) for phase, sample in enumerate([*ends[:-1], finish]))

    def add(self, rows: TimedRows, scores: Floats) -> Iterator[Check]:
        """The checks that these rows make due."""
        reached, done = self.progress.advance(rows.samples, rows.ticks), 0
        while self._due and self._due[0][0] <= reached[-1]:
            sample, phase = self._due.pop(0)
            row = int(reached.searchsorted(sample))
            self._take(rows, scores, slice(done, done := row + 1))
            yield from self.checks(phase, row, float(rows.ticks[row]))
        self._take(rows, scores, slice(done, None))

    def close(self) -> Iterator[Check]:
        """The checks at the last row."""
        return self.checks(None, 0, self.progress.tick)

    def checks(self, phase: int | None, row: int, tick: float) -> Iterator[Check]:
        """Those at the end of a phase, of the rows so far."""
        for number, view in enumerate(self.views):
            if view.phase == phase and view.features[0] in self._wanted:
                yield Check(number, row, self._values(view, tick))

    def _take(self, rows: TimedRows, scores: Floats, which: slice) -> None:
        self._grid[:, rows.samples[which]] = scores[which].T.clip(-1e30, 1e30)
        if "highest" in self._wanted and len(values := rows.values[which]):
            self._note_missed(values, rows.samples[which], rows.ticks[which])
            self._highest = np.fmax(self._highest, np.fmax.reduce(values))
            self._lowest = np.fmin(self._lowest, np.fmin.reduce(values))

    def _note_missed(self, values: Floats, samples: Ints, ticks: Floats) -> None:
        rows, variables = np.isnan(values).nonzero()
        self._missed[variables, samples[rows]] = True
        for row in np.flatnonzero(pauses_before(ticks, self._last[1]) > HOLE).tolist():
            self._missed[:, (samples[row - 1] if row else self._last[0]) : samples[row]] = True
        self._last = int(samples[-1]), float(ticks[-1])

    def _missed_extremes(self) -> Mask:
        """Whether each variable had no value where its `course` is highest, and where it is lowest."""
        places = np.array([self._course.argmax(axis=1), self._course.argmin(axis=1)])
        return np.asarray((self._missed & np.isnan(self._grid))[np.arange(len(self._course)), places])

    def _values(self, view: View, tick: float) -> Floats:
        start, end = view.parts[0][0], view.parts[-1][1]
        stretches, scores = _stretches(view.parts), self._grid[:, start:end].astype(np.float64)
        gaps = np.isnan(scores)
        share = 1 - stretches.means(gaps.astype(np.float64))
        share[sparse := share < _ENOUGH] = np.nan
        firsts = [(0, *self.part_ends).index(first) for first, _ in view.parts]
        durations = np.add.reduceat(self.progress.durations(tick)[: self.part_ends.index(end) + 1], firsts)
        timed = [durations] * view.timed
        if "highest" in view.features:
            extremes = np.where(sparse[:, 0] | self._missed_extremes(), np.nan, [self._highest, self._lowest])
            return np.concatenate([extremes.ravel(), *timed])
        if gaps.any():  # they take the level of the rest, and so add nothing to trend or spread
            level = np.nan_to_num(stretches.means(np.where(gaps, 0.0, scores)) / share)
            scores = np.where(gaps, level.repeat([after - first for first, after in view.parts], axis=1), scores)
        level, trend, spread = stretches.features(scores)
        found = {"level": np.where(sparse, np.nan, level), "trend": trend / share}
        found["spread"] = np.log(spread**2 / share + _LEAST_VARIANCE) / 2
        return np.concatenate([*(found[feature].ravel() for feature in view.features), *timed])


@cache
def _stretches(parts: tuple[tuple[int, int], ...]) -> Stretches:
    return Stretches([end - parts[0][0] for _, end in parts])


def whole_profile(rows: TimedRows, scores: Floats, ends: Ends, course: Floats, finish: int) -> list[Floats]:
    """A whole batch's values in each view. One that it never comes to has those of its last row."""
    profile = Profile(ends, course, finish)
    made = {check.number: check.values for check in profile.add(rows, scores)}
    for phase in {view.phase for number, view in enumerate(profile.views) if number not in made}:
        made |= {check.number: check.values for check in profile.checks(phase, 0, profile.progress.tick)}
    return [made[number] for number in range(len(profile.views))]
