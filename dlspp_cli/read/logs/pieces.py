"""Stored series, joined into logs and cut into batches without moving their rows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from dlspp_cli.data.batches import Batch, Roles
from dlspp_cli.data.matrix_store import Store, Stored
from dlspp_cli.maths.arrays import Floats, runs
from dlspp_cli.read.logs.condition import comparisons
from dlspp_cli.read.logs.cutter import IDLE, Cutter, cut_notes, name_by_start
from dlspp_cli.read.spelling.names import match
from dlspp_cli.read.steps import levels_in_turn
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.notes import Note


class Logs:
    """`pieces` are where each named series lies in the store. If it is `timed`, its first column is the time."""

    def __init__(self, store: Store, timed: bool) -> None:
        self._store, self._timed = store, timed
        self.pieces: dict[str, list[Stored]] = {}

    def __getitem__(self, name: str) -> Batch:
        return self.load(name, self.pieces[name])

    def load(self, name: str, pieces: Sequence[Stored]) -> Batch:
        require_memory(24.0 * sum(piece.rows * piece.columns for piece in pieces), "One series", "Give a shorter log.")
        rows = self._store.get(*pieces)
        return Batch(name, rows[:, self._timed :], rows[:, 0] if self._timed else None)

    def put(self, time: Floats | None, values: Floats) -> list[Stored]:
        return [self._store.put(values if time is None else np.column_stack([time, values]))]

    def in_order(self) -> list[str]:
        return sorted(self.pieces, key=lambda name: self._ends(name)[0]) if self._timed else list(self.pieces)

    def follow_on(self) -> bool:
        """Whether each series begins about one row after another has ended, as a log's daily files do."""
        ends = sorted(map(self._ends, self.pieces)) if self._timed else []
        abut = all(0 <= later[0] - end <= 3 * pace for (_, end, pace), later in pairwise(ends))
        return len(self.pieces) == 1 or (self._timed and abut)

    def join(self) -> None:
        """Make one log of series whose times do not overlap. A row that ends one and begins the next is kept once."""
        names = self.in_order()
        ends = [self._ends(name) for name in names] if self._timed else []
        if len(ends) > 1 and all(earlier[1] <= later[0] for earlier, later in pairwise(ends)):
            joined = list(self.pieces[names[0]])
            for name, (earlier, later) in zip(names[1:], pairwise(ends), strict=True):
                first, *others = self.pieces[name]
                joined += [first.part(int(earlier[1] == later[0]), first.rows), *others]
            self.pieces = {names[0]: joined}

    def _ends(self, name: str) -> tuple[float, float, float]:
        """The first and the last time, and the mean interval."""
        pieces = self.pieces[name]
        first, last = self._store.get(pieces[0].part(0, 1), pieces[-1].part(pieces[-1].rows - 1, pieces[-1].rows))[:, 0]
        return first, last, (last - first) / max(sum(piece.rows for piece in pieces) - 1, 1)


def cut_logs(logs: Logs, roles: Roles, columns: Sequence[str], levels: Mapping[str, Sequence[str]]) -> list[Note]:
    """Replace each log by its batches, and say what was done."""
    batches: dict[str, list[Stored]] = {}
    idle, partial = 0, []
    for label, pieces in logs.pieces.items():
        log, cutter = logs[label], Cutter(roles, columns, levels)
        numbers = np.append(cutter.cut(log.time, log.values), cutter.close()).astype(np.intp)
        prefix = label if roles.batch or len(logs.pieces) > 1 else None
        spans = {
            name_by_start(roles, None if log.time is None else log.time[rows.start], rows.start, prefix): rows
            for number, rows in runs(numbers)
            if number != IDLE
        }
        batches |= {name: list(_part(pieces, rows)) for name, rows in spans.items()}
        idle += int((numbers == IDLE).sum())
        step = match(comparisons(roles.batch_start)[0].column, columns) if roles.batch_start else None
        partial += _partial(spans, len(numbers), roles, log.values[:, columns.index(step)] if step else None)
    if not batches:
        cause = f"No stretch of rows meets the condition '{roles.batch_when}'."
        raise DlsppError(cause, "Correct --batch-when; `dlspp inspect` shows each column's range.")
    logs.pieces = batches
    return cut_notes(roles, len(batches), idle, partial)


def _partial(spans: Mapping[str, slice], rows: int, roles: Roles, steps: Floats | None) -> list[str]:
    """The batches at the edges of a log, unless their steps or their length show that they are whole."""
    edges = [name for name, span in spans.items() if span.start == 0 or span.stop == rows]
    inner = [span for name, span in spans.items() if name not in edges]
    if not inner or (roles.batch_when and steps is None):
        return edges
    if steps is None:
        return [name for name in edges if spans[name].stop - spans[name].start < min(s.stop - s.start for s in inner)]
    ends = [turns[:1] + turns[-1:] for turns in (levels_in_turn(steps[span]) for span in inner)]
    turns = {name: levels_in_turn(steps[spans[name]]) for name in edges}
    return [name for name in edges if turns[name][:1] + turns[name][-1:] != max(ends, key=ends.count)]


def _part(pieces: Sequence[Stored], rows: slice) -> Iterator[Stored]:
    above = 0
    for piece in pieces:
        start, stop = max(rows.start - above, 0), min(rows.stop - above, piece.rows)
        if start < stop:
            yield piece.part(start, stop)
        above += piece.rows
