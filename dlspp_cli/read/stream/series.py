"""The rows of one batch or one continuous log, as they arrive: their times, held values, steps and batches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.maths.arrays import Floats, Ints, runs
from dlspp_cli.read.convert.sparse import hold
from dlspp_cli.read.convert.timeline import Timeline
from dlspp_cli.read.logs.cutter import IDLE, Cutter, name_by_start


class Rows(NamedTuple):
    """`values` has the converter's numbers and labels, and `lines` each row's line."""

    lines: Ints
    time: Floats
    values: Floats

    def take(self, rows: slice | Sequence[int]) -> "Rows":
        return Rows(self.lines[rows], self.time[rows], self.values[rows])


class Series:
    """What is remembered between two arrivals. Without a clock, the times are NaN.

    If it `keeps_name`, the first batch that is cut from it is not named by its start.
    """

    def __init__(self, name: str, roles: Roles, keeps_name: bool) -> None:
        self.name, self.timeline = name, Timeline(roles)
        self._last: dict[str, float] = {}
        self._cutter: Cutter | None = None
        self._waiting: Rows | None = None
        self._batch, self._batch_name, self._rows = 0 if keeps_name else IDLE, name, 0

    def hold(self, values: Floats, held: Mapping[str, int]) -> None:
        """Fill the empty cells of some columns, which are given by name and place."""
        if held:
            before = np.full(values.shape[1], np.nan)
            before[list(held.values())] = [self._last.get(name, np.nan) for name in held]
            hold(values, list(held.values()), before)
            self._last = {name: values[-1, place] for name, place in held.items()}

    def cut(
        self, rows: Rows, roles: Roles, columns: Sequence[str], levels: Mapping[str, Sequence[str]]
    ) -> Iterator[tuple[str, Rows]]:
        """The rows that are now known to belong to a batch, under its name."""
        self._cutter = self._cutter or Cutter(roles, columns, levels)
        numbers = self._cutter.cut(rows.time, rows.values)
        if self._waiting:
            rows = Rows(*(np.concatenate(pair) for pair in zip(self._waiting, rows, strict=True)))
        self._waiting = rows.take(slice(len(numbers), None))
        for number, own in runs(numbers) if len(numbers) else ():
            if number not in (IDLE, self._batch):
                start, log = rows.time[own.start] if roles.time else None, self.name if roles.batch else None
                self._batch, self._batch_name = number, name_by_start(roles, start, self._rows + own.start, log)
            if number != IDLE:
                yield self._batch_name, rows.take(own)
        self._rows += len(numbers)
