"""What the monitor's page draws of each batch, gathered as the scores come."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.alarms import blame
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch, Scored
from dlspp_cli.report.batches.course import MOST_POINTS, Course

#: Past this many values in memory, which is more than a page can show, the mildest batch is forgotten.
_MOST_VALUES = 60_000_000
_BLAMED, _BLAME_POINTS = 12, 200
#: Scores are drawn on logarithmic axes, down to this share of their limit.
_LEAST_SHARE = 0.01


class Watched(NamedTuple):
    """`clock` has the time of every row, and `reached` the furthest sample from which the batch did not fall back.

    `suspects` are the variables, the likeliest cause first, and `blame` has the contributions of the first few.
    """

    course: Course
    group: int
    clock: Floats
    reached: Ints
    suspects: list[int]
    blame: Floats


class WatchedBatches:
    """`kept` is by each batch's place in the order of closing."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._running: dict[str, list[Scored]] = {}
        self._mildest: list[tuple[bool, float, int]] = []
        self._closed = self._values = 0
        self.kept: dict[int, Watched] = {}

    def add(self, pieces: Sequence[Scored], closed: Sequence[RunningBatch]) -> None:
        for scored in pieces:
            self._running.setdefault(scored.batch, []).append(scored)
        for run in closed:
            if own := self._running.pop(run.name, None):
                self.kept[self._closed] = watched = _watched(self._model, run, own)
                self._values += watched.course.away.size
                heappush(self._mildest, (run.status != "normal", run.highest, self._closed))
            self._closed += 1
        while self._values > _MOST_VALUES:
            self._values -= self.kept.pop(heappop(self._mildest)[-1]).course.away.size


def _watched(model: Model, run: RunningBatch, pieces: list[Scored]) -> Watched:
    signals = [piece.readings.signals for piece in pieces]
    samples, ticks, values, t2, q = (
        np.concatenate([getattr(part, name) for part in signals]) for name in ("samples", "ticks", "values", "t2", "q")
    )
    levels, combined = (np.concatenate([getattr(piece, name) for piece in pieces]) for name in ("levels", "combined"))
    limits = np.vstack([np.ones(len(samples)), model.limits[model.baseline.phase_of[samples]].T])
    scores = np.maximum([levels, t2, q, combined], np.maximum(_LEAST_SHARE * limits, 1e-30))
    group, clock = int(signals[-1].groups[-1]), _clock(model, run, ticks)
    away = (values - model.baseline.courses[group, samples]).T.clip(-1e38, 1e38).astype(np.float32)
    reached = np.minimum.accumulate(samples[::-1])[::-1]
    course = Course(clock, samples, away, scores).thinned(MOST_POINTS)
    return Watched(course, group, clock, reached, *_blamed(model, run, pieces))


def _clock(model: Model, run: RunningBatch, ticks: Floats) -> Floats:
    if run.log.first_time is None or not model.expected.roles.time:
        return np.arange(1.0, len(ticks) + 1)
    clock = np.array([run.log.time_of(row + 1) for row in range(len(ticks))], dtype=np.float64)
    # The log of a stream forgets the first rows of a batch that runs on and on.
    estimate = run.log.first_time + (ticks - ticks[0]) * (model.alignment.clock.interval or 1.0)
    return np.where(np.isnan(clock), estimate, clock)


def _blamed(model: Model, run: RunningBatch, pieces: list[Scored]) -> tuple[list[int], Floats]:
    parts = np.concatenate([blame(model, piece.readings) for piece in pieces])
    named = [cause.variable for alarm in run.alarms for cause in alarm.plain_causes]
    suspects = list(dict.fromkeys([*named, *np.argsort(-parts.max(axis=0)).tolist()]))[:_BLAMED]
    highest = np.maximum.reduceat(parts[:, suspects], even_windows(len(parts), _BLAME_POINTS)[0]).T
    return suspects, highest / highest.max(axis=0).clip(2.0)  # or a fault's climax would hide its start
