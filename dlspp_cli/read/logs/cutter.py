"""Which batch each row of a continuous log belongs to, going by few later rows, so that a stream can tell too."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from dlspp_cli.data.batches import Roles, clock_text
from dlspp_cli.maths.arrays import Floats, Ints, Mask, carried
from dlspp_cli.read.logs.condition import OPERATORS, Comparison, parse_condition, parse_duration, unit_seconds
from dlspp_cli.read.spelling.labels import label_key
from dlspp_cli.read.spelling.names import require, unit_words
from dlspp_cli.read.spelling.numbers import is_number, parse_number
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

#: A condition that fails or holds for at most this many rows in turn neither ends a batch nor makes one.
FLICKER = 3
IDLE = -1


class Cutter:
    """For one log, whose `columns` hold numbers, or codes for the texts in `levels`."""

    def __init__(self, roles: Roles, columns: Sequence[str], levels: Mapping[str, Sequence[str]]) -> None:
        self._when, self._start = (_Test(text, columns, levels) for text in (roles.batch_when, roles.batch_start))
        self._pause = _pause(roles)
        self._least = FLICKER if roles.batch_when else 0
        self._number, self._started, self._last_time = IDLE, False, np.nan
        # The rows that are not settled, those that met the condition in this batch, and those since the last one.
        self._waiting = self._met = self._idle = 0

    def cut(self, time: Floats | None, values: Floats) -> Ints:
        """The batch's number, or IDLE, for each row that is now settled. Up to a few wait for the next call."""
        time = np.zeros(len(values)) if time is None else time
        active, starting = self._when.holds(values), self._start.holds(values)
        breaks = np.zeros(len(values), bool)
        breaks[active] = np.diff(time[active], prepend=self._last_time) > self._pause
        if self._start.condition and active.any():
            breaks[active] |= np.diff(starting[active].astype(int), prepend=self._started) > 0
            self._started = bool(starting[active][-1])
        edges = [0, *(np.flatnonzero((active[1:] != active[:-1]) | breaks[1:]) + 1).tolist(), len(values)]
        settled: list[int] = []
        for start, stop in pairwise(edges):
            settled += self.close() if breaks[start] else []
            self._waiting += stop - start
            settled += (self._run if active[start] else self._rest)(stop - start, time[stop - 1])
        return np.array(settled, np.intp)

    def close(self) -> list[int]:
        """End the batch. The rows that were waiting are idle."""
        idle, self._waiting, self._met, self._idle = [IDLE] * self._waiting, 0, 0, 0
        return idle

    def _run(self, rows: int, time: float) -> list[int]:
        self._number += self._met <= self._least < self._met + rows
        self._met, self._idle, self._last_time = self._met + rows, 0, time
        if self._met <= self._least:
            return []
        settled, self._waiting = [self._number] * self._waiting, 0
        return settled

    def _rest(self, rows: int, time: float) -> list[int]:
        self._idle += rows
        over = time - self._last_time > self._pause if self._pause < np.inf else self._idle > FLICKER
        return self.close() if over or not self._met else []


def name_by_start(roles: Roles, time: float | None, row: int, log: str | None) -> str:
    """`row` counts from 0. The `log` is named where there are several."""
    start = f"row {row + 1}" if time is None else str(clock_text(roles, time))
    return f"{log} {start}" if log else start


def cut_notes(roles: Roles, batches: int, idle: int, partial: Sequence[str]) -> list[Note]:
    ways = {"while": roles.batch_when, "from each": roles.batch_start, "between pauses of over": roles.batch_pause}
    message = f"Cut the log into {counted(batches, 'batch')}, "
    message += " and ".join(f"{words} {way}" for words, way in ways.items() if way)
    message += f", and left out {counted(idle, 'idle row')}." if idle else "."
    remedy = "To cut the log otherwise, give --batch-when or --batch-pause; to keep it whole, give --batch none."
    notes = [Note("cut-log", "assumed", message, remedy)]
    if partial:
        message = f"The log begins or ends within these batches, which may be partial: {listing(partial)}."
        notes.append(Note("partial-batch", "assumed", message, "To leave them out, name them in --exclude-batches."))
    return notes


class _Test:
    """A condition on rows. Where a value is missing, its comparison stays as it was."""

    def __init__(self, text: str | None, columns: Sequence[str], levels: Mapping[str, Sequence[str]]) -> None:
        self.condition, self._levels = parse_condition(text), levels
        every = [comparison for group in self.condition for comparison in group]
        self._names = {one: require(one.column, columns, "column", "--batch-when") for one in every}
        self._places = {one: list(columns).index(name) for one, name in self._names.items()}
        self._last = dict.fromkeys(every, False)
        for one, name in self._names.items():
            if not is_number(one.value) and (name not in levels or one.sign in ("<", "<=", ">", ">=")):
                cause = f"{name} cannot be compared with '{one.value}' by {one.sign}."
                raise DlsppError(cause, "In --batch-when, compare numbers with a number, and labels by == or !=.")

    def holds(self, values: Floats) -> Mask:
        """Without a condition, every row meets it."""
        met = {one: self._compare(one, values[:, place]) for one, place in self._places.items()}
        groups = [np.logical_and.reduce([met[one] for one in group]) for group in self.condition]
        return np.asarray(np.logical_or.reduce(groups)) if groups else np.ones(len(values), bool)

    def _compare(self, one: Comparison, column: Floats) -> Mask:
        compare, known, number = OPERATORS[one.sign], np.isfinite(column), parse_number(one.value)
        if (texts := self._levels.get(self._names[one])) is None:
            met = compare(column, number)
        else:
            read = parse_number if is_number(one.value) else label_key
            by_level = np.array([compare(read(text), read(one.value)) for text in (*texts, "")])
            met = by_level[np.where(known, column, -1).astype(np.intp)]
        met = carried(np.append(self._last[one], met), np.append(True, known | (not one.value)))[1:]
        self._last[one] = bool(met[-1])
        return met


def _pause(roles: Roles) -> float:
    """In the unit of the clock."""
    if not roles.batch_pause:
        return np.inf
    if not roles.time:
        raise DlsppError("--batch-pause needs a time column, and there is none.", "Name it with --time.")
    number, seconds = parse_duration(roles.batch_pause)
    own = 1.0 if roles.in_seconds else next(filter(None, map(unit_seconds, unit_words(roles.time))), None)
    if seconds and not own:
        raise DlsppError(
            f"The unit of {roles.time} is not known, so a pause of {roles.batch_pause} cannot be measured.",
            f"Give --batch-pause a bare number in that unit, or --time-format 'unix' if {roles.time} counts from 1970.",
        )
    return number * seconds / own if seconds and own else number
