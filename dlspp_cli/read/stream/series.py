"""The rows of one batch or one continuous log, as they arrive: their times, held values and batches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.maths.arrays import Floats, Ints, runs
from dlspp_cli.read.convert.sparse import hold
from dlspp_cli.read.convert.timeline import Timeline
from dlspp_cli.read.logs.cutter import IDLE, Cutter, cut_notes, name_by_start
from dlspp_cli.runtime.notes import Note


class Rows(NamedTuple):
    """`lines` has each row's line. Without a clock, the times are NaN."""

    lines: Ints
    time: Floats
    values: Floats

    def take(self, rows: slice | Sequence[int]) -> "Rows":
        return Rows(self.lines[rows], self.time[rows], self.values[rows])


class Series:
    """What is remembered between two arrivals. `log` is there if the series is cut into batches."""

    def __init__(self, roles: Roles, log: "Log | None") -> None:
        self.timeline, self.log = Timeline(roles), log
        self._last: dict[str, float] = {}

    def hold(self, values: Floats, held: Mapping[str, int]) -> None:
        """Fill the empty cells of some columns, which are given by name and place."""
        if held:
            before = np.full(values.shape[1], np.nan)
            before[list(held.values())] = [self._last.get(name, np.nan) for name in held]
            hold(values, list(held.values()), before)
            self._last = {name: values[-1, place] for name, place in held.items()}


class Log:
    """A series that is being cut. If it `keeps_name`, its first batch is not named by its start."""

    def __init__(self, name: str, roles: Roles, cutter: Cutter, keeps_name: bool) -> None:
        self._name, self._roles, self._cutter, self._keeps_name = name, roles, cutter, keeps_name
        self._waiting: Rows | None = None
        self._batch, self._batch_name = 0 if keeps_name else IDLE, name
        self._rows = self._idle = 0
        self._partial: list[str] = []
        self._running = False

    def cut(self, rows: Rows, compared: Floats) -> Iterator[tuple[str, Rows]]:
        """The rows that are now known to belong to a batch, under its name. The cutter goes by `compared`."""
        roles, numbers = self._roles, self._cutter.cut(rows.time, compared)
        if self._waiting:
            rows = Rows(*(np.concatenate(pair) for pair in zip(self._waiting, rows, strict=True)))
        self._waiting = rows.take(slice(len(numbers), None))
        for number, own in runs(numbers) if len(numbers) else ():
            if number not in (IDLE, self._batch):
                start, log = rows.time[own.start] if roles.time else None, self._name if roles.batch else None
                self._batch, self._batch_name = number, name_by_start(roles, start, self._rows + own.start, log)
                self._partial += [self._batch_name] * (self._rows + own.start == 0)
            self._running = number != IDLE
            if self._running:
                yield self._batch_name, rows.take(own)
        self._rows, self._idle = self._rows + len(numbers), self._idle + int((numbers == IDLE).sum())

    def closing_notes(self) -> list[Note]:
        waiting = len(self._waiting.lines) if self._waiting else 0
        partial = dict.fromkeys(self._partial + [self._batch_name] * (self._running and not waiting))
        notes = cut_notes(self._roles, self._batch + 1, self._idle + waiting, list(partial))
        return [] if self._keeps_name and not self._batch else notes
