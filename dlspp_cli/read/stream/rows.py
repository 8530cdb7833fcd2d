"""Rows on standard input → pieces of batches, as they arrive. A line that cannot be used is reported and skipped."""

import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.layout_file import with_layout_file
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.sources import format_of
from dlspp_cli.read.spelling.names import fold, is_none, named
from dlspp_cli.read.spelling.numbers import is_number
from dlspp_cli.read.stream.heading import Heading, bare_heading, cells_of, find_heading
from dlspp_cli.read.stream.lines import arriving_lines, opening_lines, standard_input
from dlspp_cli.read.stream.reading import SAMPLE_ROWS, Reading
from dlspp_cli.read.stream.series import Rows, Series
from dlspp_cli.read.tables.header import is_value
from dlspp_cli.read.text.decode import UNDECODED
from dlspp_cli.read.text.dialect import SEPARATORS, other_format
from dlspp_cli.read.text.ending import SUMMARY
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

_UNNAMED = "stdin"
_MOST_TITLE_LINES = 2000
_HEADER_FIRST = "Send the header line first, as `tail -n +1 -f FILE` does, with the columns named as for dlspp fit."

#: A line's number and its cells.
_Line = tuple[int, list[str]]


class Arrival(NamedTuple):
    """A piece for each batch that has new rows. `lines` numbers the rows of all the pieces, one after the other."""

    pieces: list[Batch]
    lines: list[int]
    notes: list[Note]
    #: By a line's number, why it was skipped.
    skipped: dict[int, str]


def is_line_stream(expected: Expected, settings: ReadSettings) -> bool:
    """Whether standard input has a line for each sample. Archives, arrays and tall tables must be read whole."""
    given = with_layout_file(settings)
    tall = given.value or (given.tag and not is_none(given.tag, ()))
    if sys.stdin is None or sys.stdin.isatty() or given.batch_length or given.axes or tall:
        return False
    start = standard_input().peek()
    if not start or format_of(start) != "text" or other_format(lines := opening_lines(start, given.encoding)):
        return False
    if any(find_heading(line, expected, given) for line in lines[:300]):
        return True
    rows = [cells_of(line, mark) for line in lines[:8] for mark in SEPARATORS[:-1]]
    return not (expected.roles.tag or any(named(row, "tag") and named(row, "value") for row in rows))


class Stream:
    """Passes the rows on as they come, whatever their times."""

    def __init__(self, expected: Expected, settings: ReadSettings) -> None:
        self._expected, self._given = expected, with_layout_file(settings)
        self._excluded = set(map(fold, self._given.exclude_batches))
        self._heading: Heading | None = None
        self._units: list[str] = []
        self._reading: Reading | None = None
        # The last rows below the header that could be read. While there are none, the layout is still open.
        self._recent: deque[list[str]] = deque(maxlen=SAMPLE_ROWS)
        self._series: dict[str, Series] = {}
        self._line, self._told = 0, set[Note]()
        # What the lines that arrived together have brought so far.
        self._lines: list[_Line] = []
        self._parts: defaultdict[str, list[Rows]] = defaultdict(list)
        self._notes: list[Note] = []
        self._skipped: dict[int, str] = {}

    def __iter__(self) -> Iterator[Arrival]:
        for lines in arriving_lines(self._given.encoding):
            self._parts, self._notes, self._skipped = defaultdict(list), [], {}
            for line in lines:
                self._line += 1
                self._take(line)
            self._convert_lines()
            pieces = [self._reading.piece(name, parts) for name, parts in self._parts.items()] if self._reading else []
            numbers = [number for parts in self._parts.values() for rows in parts for number in rows.lines.tolist()]
            yield Arrival(pieces, numbers, self._notes, self._skipped)
        if not self._series:
            raise (
                self._headless() if self._heading is None else DlsppError("No row could be scored.", "Send some rows.")
            )
        if notes := [note for one in self._series.values() if one.log for note in one.log.closing_notes()]:
            yield Arrival([], [], notes, {})

    @property
    def absent(self) -> list[int]:
        """The variables that have no column."""
        return self._reading.absent if self._reading else []

    def forget(self, batch: str) -> None:
        """A log goes on, though its first batch may bear its name."""
        if batch in self._series and not self._series[batch].log:
            del self._series[batch]

    def _take(self, line: str) -> None:
        """Sort a line: a title, a header, units, or a row for `_convert_lines`."""
        first = self._given.header_row
        if not line.strip(' \t,;|"\x1a') or (isinstance(first, int) and self._line < first):
            return
        if UNDECODED in line:
            if self._heading is None:
                raise DlsppError(f"Line {self._line:,} of standard input does not decode.", "Name its --encoding.")
            self._skipped[self._line] = "its bytes do not decode; --encoding names another encoding"
            return
        cells = self._heading.cells(line, self._given.ragged == "pad") if self._heading else None
        if self._heading is None or self._heading.may_be_words(line, cells):
            # Files that are joined end to end repeat the header, perhaps in another order.
            if heading := find_heading(line, self._expected, self._given):
                self._convert_lines()
                self._heading, self._units = heading, []
                self._recent.clear()
                return
            if self._heading is None:
                self._heading = self._without_header(line)
                cells = self._heading.cells(line, False) if self._heading else None
            elif cells and not (self._recent or self._lines or self._units or any(map(is_value, cells))):
                self._units = [cell.strip(" []()-") for cell in cells]
                return
        if cells:
            self._lines.append((self._line, cells))
        elif self._heading and not line.startswith("#"):
            count = len(cells_of(line, self._heading.separator))
            self._skipped[self._line] = f"it has {count} cells where the header has {len(self._heading.names)}"

    def _without_header(self, line: str) -> Heading | None:
        """Above the header there may be titles and settings, but no row that is as long as the data's."""
        heading, variables = bare_heading(line, self._expected, self._given), len(self._expected.variables)
        rows = [cells_of(line, mark) for mark in SEPARATORS]
        data = any(sum(map(is_number, row)) >= max(variables, 3, len(row) - 3) for row in rows)
        if not heading and (data or self._line > _MOST_TITLE_LINES):
            raise self._headless()
        return heading

    def _headless(self) -> DlsppError:
        cause = f"No header line on standard input names the model's variables ({listing(self._expected.variables)})."
        return DlsppError(cause, _HEADER_FIRST)

    def _convert_lines(self) -> None:
        lines, self._lines = self._lines, []
        if lines and not self._recent:
            self._infer([cells for _, cells in lines[:SAMPLE_ROWS]])
        if lines:
            self._convert(lines)

    def _infer(self, rows: list[list[str]]) -> None:
        assert self._heading
        self._reading = Reading(self._heading, self._units, rows, self._expected, self._given, self._reading)
        self._notes += [note for note in self._reading.notes if note not in self._told]
        self._told.update(self._notes)

    def _convert(self, lines: list[_Line], doubted: bool = False) -> None:
        """A row that does not fit the layout may show what the first rows left open. If not, it is skipped."""
        assert self._reading
        reading, rows = self._reading, [cells for _, cells in lines]
        try:
            columns = reading.converter.convert(block := reading.block(rows), "standard input")
        except DlsppError as error:
            if len(lines) > 1:
                self._convert(lines[: len(lines) // 2])
                self._convert(lines[len(lines) // 2 :])
            elif doubted or not self._infer_again(rows):
                self._skipped[lines[0][0]] = " ".join(error.as_typed).rstrip(".")
            else:
                self._convert(lines, doubted=True)
            return
        timed = bool(reading.roles.time)
        time = columns[0] if timed else np.full(len(rows), np.nan)
        all_rows = Rows(np.array([number for number, _ in lines]), time, columns[timed:].T)
        for name, places in self._by_batch(
            lines, time, reading.converter.batch_codes(block) if reading.roles.batch else None
        ):
            self._follow(name, all_rows if len(places) == len(rows) else all_rows.take(places))

    def _infer_again(self, rows: list[list[str]]) -> bool:
        try:
            self._infer([*self._recent, *rows])
        except DlsppError:
            return False
        return True

    def _by_batch(self, lines: list[_Line], time: Floats, codes: Floats | None) -> Iterator[tuple[str, list[int]]]:
        assert self._reading and self._heading
        roles, texts = self._reading.roles, self._reading.converter.batches.texts
        names = [_UNNAMED] * len(lines) if codes is None else ["" if c != c else texts[int(c)] for c in codes.tolist()]
        places: defaultdict[str, list[int]] = defaultdict(list)
        for place, ((number, cells), name, moment) in enumerate(zip(lines, names, time.tolist(), strict=True)):
            if roles.time and moment != moment:
                self._skipped[number] = f"its time is '{cells[self._heading.names.index(roles.time)].strip()[:40]}'"
            elif not name:
                self._skipped[number] = "it names no batch"
            elif name not in self._series and (self._series or places) and SUMMARY.fullmatch(name):
                self._skipped[number] = "it sums up other rows"
            else:
                self._recent.append(cells)
                places[name].append(place)
        yield from places.items()

    def _follow(self, name: str, rows: Rows) -> None:
        """Take the next rows of one batch or log."""
        assert self._reading
        reading, roles = self._reading, self._reading.roles
        series = self._series.get(name) or self._series.setdefault(name, reading.start(name))
        if roles.time:
            steps = None if reading.step is None else rows.values[:, reading.step]
            time, series.timeline = series.timeline.follow(rows.time, steps)
            rows = rows._replace(time=time)
        if reading.step is not None:  # as in a file, the step goes on through whatever stands in its place
            rows.values[np.isinf(rows.values[:, reading.step]), reading.step] = np.nan
        series.hold(rows.values, reading.held)
        modelled = reading.modelled(rows)
        for batch, own in series.log.cut(modelled, reading.compared(rows.values)) if series.log else [(name, modelled)]:
            if not self._excluded or fold(batch) not in self._excluded:
                self._parts[batch].append(own)
