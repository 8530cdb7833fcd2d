"""Rows on standard input → pieces of batches, as they arrive. A line that cannot be used is reported and skipped."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.missing import blank_out, numeric_codes
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.sources import format_of
from dlspp_cli.read.spelling.names import fold, named, numbered
from dlspp_cli.read.spelling.numbers import is_number
from dlspp_cli.read.spelling.stamps import DAY
from dlspp_cli.read.stream.layout import SEPARATORS, RowLayout, UnreadableError, cells_of, find_layout
from dlspp_cli.read.stream.lines import arriving_lines, opening, standard_input
from dlspp_cli.read.text.ending import SUMMARY
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

_UNNAMED = "stdin"
_MOST_TITLE_LINES = 300
_HEADER_FIRST = "Send the header line first, as `tail -n +1 -f FILE` does, with the columns named as for dlspp fit."

#: The line's number, the time, the step and the values.
_Row = tuple[int, float, int, list[float]]


class Arrival(NamedTuple):
    """A piece for each batch that has new rows. `lines` numbers the rows of all the pieces, one after the other."""

    pieces: list[Batch]
    lines: list[int]
    notes: list[Note]
    skipped: list[Note]


def is_line_stream(expected: Expected, settings: ReadSettings) -> bool:
    """Whether standard input has a line for each sample. Archives, arrays and tall tables must be read whole."""
    if sys.stdin is None or sys.stdin.isatty() or settings.batch_length:
        return False
    start = standard_input().peek()
    if not start or format_of(start) != "text":
        return False
    rows = [cells_of(line, mark) for line in opening(start, settings.encoding)[1] for mark in SEPARATORS[:-1]]
    return not any(named(row, "tag") and named(row, "value") and not expected.is_header(row) for row in rows)


class Stream:
    """`horizon` is the longest pause within a batch that is believed; a wrong date would make every later row late."""

    def __init__(self, expected: Expected, settings: ReadSettings, horizon: float) -> None:
        self._expected, self._settings, self._horizon = expected, settings, horizon
        self._codes = numeric_codes(expected.settings(settings, ()))
        self._excluded = set(map(fold, settings.exclude_batches))
        self._layout: RowLayout | None = None
        self._latest: dict[str, float] = {}
        self._line, self._under_header, self._on_clock = 0, False, False
        self._only_name: str | None = None
        # What the lines that arrived together have brought so far.
        self._rows: defaultdict[str, list[_Row]] = defaultdict(list)
        self._notes: list[Note] = []
        self._skipped: list[Note] = []

    def __iter__(self) -> Iterator[Arrival]:
        for lines in arriving_lines(self._settings.encoding):
            self._rows, self._notes, self._skipped = defaultdict(list), [], []
            for line in lines:
                self._line += 1
                self._take(line)
            pieces = [self._piece(name, rows) for name, rows in self._rows.items()]
            yield Arrival(pieces, [row[0] for rows in self._rows.values() for row in rows], self._notes, self._skipped)
        if not self._latest:
            raise self._headless() if self._layout is None else DlsppError("No row could be scored.", "Send some rows.")

    @property
    def absent(self) -> list[int]:
        """The variables that have no column."""
        return self._layout.absent if self._layout else []

    def forget(self, batch: str) -> None:
        self._latest.pop(batch, None)

    def _take(self, line: str) -> None:
        if not line.strip(' \t,;|"\x1a'):
            return
        if self._layout is None:
            if self._take_header(line):
                return
            self._layout = self._bare_layout(line)
        try:
            if self._layout:
                self._take_row(self._layout, line)
        except UnreadableError as why:
            # Files that are joined end to end repeat the header, perhaps in another order.
            if not self._take_header(line) and not line.startswith("#"):
                self._skipped.append(Note("skipped-line", "found", f"Skipped line {self._line:,}: {why}."))

    def _take_header(self, line: str) -> bool:
        """Whether `line` is a header, which then holds for the lines below it."""
        if (layout := find_layout(line, self._expected, self._settings)) is None:
            return False
        if self._layout is None or layout.names != self._layout.names:
            self._notes += layout.notes
        self._layout, self._under_header = layout, True
        return True

    def _bare_layout(self, line: str) -> RowLayout | None:
        """Above the header there may be titles. Numbers will do only for a model whose variables have no names."""
        variables = self._expected.variables
        for separator in SEPARATORS:
            numbers = list(map(is_number, cells_of(line, separator)))
            if all(numbers) and variables == numbered(len(numbers)):
                return RowLayout(variables, separator, self._expected, self._settings)
            if sum(numbers) >= max(len(variables), 3) or self._line > _MOST_TITLE_LINES:
                raise self._headless()
        return None

    def _headless(self) -> DlsppError:
        cause = f"No header line on standard input names the model's variables ({listing(self._expected.variables)})."
        return DlsppError(cause, _HEADER_FIRST)

    def _take_row(self, layout: RowLayout, line: str) -> None:
        cells = layout.cells(line)
        values = layout.values(cells)
        if math.isnan(values[0]) and all(map(math.isnan, values)):
            if find_layout(line, self._expected, self._settings):
                raise UnreadableError("it is a header")
            if self._under_header and not any(map(is_number, cells)) and not self._has_time(layout, cells):
                layout.check_units(cells)
                return
        self._under_header = False
        time = math.nan if layout.time is None else layout.clock(cells)
        name = _UNNAMED if layout.batch is None else self._batch(layout.label(cells[layout.batch]))
        if self._excluded and fold(name) in self._excluded:
            return
        time = self._in_order(name, time, layout)
        step = -1 if layout.step is None else layout.step_number(cells[layout.step])
        self._rows[name].append((self._line, time, step, values))

    @staticmethod
    def _has_time(layout: RowLayout, cells: list[str]) -> bool:
        return layout.time is not None and any(map(str.isdigit, cells[layout.time]))

    def _batch(self, name: str) -> str:
        """A name that stands only in a batch's first row holds for the empty cells below it."""
        if name not in self._latest and self._latest and SUMMARY.fullmatch(name):
            raise UnreadableError("it sums up other rows")
        if name:
            self._only_name = None if name in self._latest else name
            return name
        if self._only_name is None:
            raise UnreadableError("it names no batch")
        return self._only_name

    def _in_order(self, name: str, time: float, layout: RowLayout) -> float:
        if (latest := self._latest.get(name)) is None:
            column = None if layout.time is None else layout.names[layout.time]
            self._on_clock = self._expected.shares_clock(column, layout.time_kind != "number")
        elif layout.time is not None:
            if layout.time_kind == "clock" and time < min(latest - DAY / 2, DAY):  # past midnight
                time += DAY * round((latest - time) / DAY)
            if time <= latest:
                raise UnreadableError(f"it comes late, as batch {name} has already reached its time")
            if self._on_clock and time - latest > self._horizon:
                raise UnreadableError(f"its time lies far beyond the end of batch {name}")
        self._latest[name] = time
        return time

    def _piece(self, name: str, rows: list[_Row]) -> Batch:
        _, times, steps, values = zip(*rows, strict=True)
        return Batch(
            name,
            blank_out(np.array(values), self._codes),
            np.array(times) if self._on_clock else None,
            np.array(steps) if self._expected.steps else None,
        )
