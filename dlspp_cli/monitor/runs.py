"""The rows that bear one name, sorted into runs. One wrong time must not make all later rows look late."""

from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np

from dlspp_cli.data.batches import Batch, clock_text
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.placing import HEAD_START, Placing
from dlspp_cli.monitor.rows import joined, rows_of
from dlspp_cli.monitor.running import PAUSE, RunningBatch, Scored

#: A time that makes no sense is believed once this many rows in turn keep to it.
_WITNESSES = 3


class Runs:
    """`run` is the latest run, and `ended` has earlier ones, for the caller to take. Rows come with their numbers.

    A row whose time goes back, or lies past any batch's end, waits for the next rows to show what it is: a stray, which
    is skipped, or the first after a hold, after a change of the clock, or of a new run. Rows that are `in_order` have
    been sorted, and may share a time.
    """

    def __init__(self, model: Model, name: str, absent: Collection[int], conditions: Floats, in_order: bool) -> None:
        self._model, self._name, self._absent, self._in_order = model, name, absent, in_order
        self.run, self._count = RunningBatch(model, name, absent, conditions), 1
        self.ended: list[RunningBatch] = []
        self._waiting: list[tuple[Batch, Ints]] = []

    def take(self, batch: Batch, numbers: Ints) -> Iterator[tuple[Scored, Ints]]:
        if batch.time is None:
            yield self.run.score(batch), numbers
            return
        for start, stop in pairwise([0, *_breaks(self._model, batch, self._in_order), len(numbers)]):
            while start < stop and not self._follows_on(float(batch.time[start])):
                yield from self._wait(rows_of(batch, slice(start, start + 1)), numbers[start : start + 1])
                start += 1
            if start < stop:
                self.skip_waiting()
                yield self.run.score(rows_of(batch, slice(start, stop))), numbers[start:stop]

    def skip_waiting(self) -> None:
        for row, _ in self._waiting:
            when = clock_text(self._model.expected.roles, _time(row))
            self.run.skip(f"Skipped a row of batch {self.run.name}: its time, {when}, is out of line with the others.")
        self._waiting = []

    def _follows_on(self, time: float) -> bool:
        if (last := self.run.log.last_time) is None:
            return True
        room = max(self._model.alignment.longest + 1 - self.run.progress.tick, PAUSE)
        return not _goes_back(time - last, self._in_order) and bool(_ticks(self._model, time - last) <= room)

    def _wait(self, row: Batch, number: Ints) -> Iterator[tuple[Scored, Ints]]:
        if self.run.log.has(row):
            self.run.note_repeat()
            return
        if self._waiting and _time(row) < _time(self._waiting[-1][0]):
            self.skip_waiting()
        self._waiting.append((row, number))
        if len(self._waiting) == _WITNESSES:
            rows, numbers = zip(*self._waiting, strict=True)
            self._waiting = []
            if self._starts_over(batch := joined(rows)):
                self.ended.append(self.run)
                self._count += 1
                self.run = RunningBatch(self._model, f"{self._name} #{self._count}", self._absent)
                self.run.note_new_run(self._name)
            yield self.run.score(batch), np.concatenate(numbers)

    def _starts_over(self, batch: Batch) -> bool:
        """By what fits. It is the likelier reading once a run is finished, or if the clock is back where it began."""
        run = self.run
        if run.samples <= 2 * _WITNESSES:
            return False
        likelier = run.at_end or _time(batch) == run.log.first_time
        gain = run.placing.trial(batch) - Placing(self._model).trial(batch)
        return gain > (-2 if likelier else 2) * HEAD_START


def is_one_run(model: Model, batch: Batch) -> bool:
    """Whether a batch's sorted rows plainly follow on each other, so that none has to wait."""
    return not _breaks(model, batch, in_order=True)


def _breaks(model: Model, batch: Batch, in_order: bool) -> list[int]:
    """The rows whose time goes back, or comes after a long pause."""
    if batch.time is None:
        return []
    pauses = batch.time[1:] - batch.time[:-1]
    return [row + 1 for row in np.flatnonzero(_goes_back(pauses, in_order) | (_ticks(model, pauses) > PAUSE)).tolist()]


def _goes_back(pauses: np.ndarray | float, in_order: bool) -> np.ndarray | bool:
    return pauses < 0 if in_order else pauses <= 0


def _ticks(model: Model, pauses: np.ndarray | float) -> np.ndarray | float:
    return pauses / (model.alignment.clock.interval or np.inf)


def _time(rows: Batch) -> float:
    assert rows.time is not None
    return float(rows.time[0])
