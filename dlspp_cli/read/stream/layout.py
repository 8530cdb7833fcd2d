"""What a header line says about the rows below it, for reading them one at a time."""

import csv
import math
from contextlib import suppress
from functools import lru_cache

from dlspp_cli.read.expected import Expected
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.labels import step_numbers
from dlspp_cli.read.spelling.names import distinct, fold, is_none, match, named, numbered, require, tidy, words
from dlspp_cli.read.spelling.numbers import (
    decimal_mark,
    given_mark,
    is_doubtful,
    is_number,
    means_no_value,
    parse_number,
    shared_unit,
)
from dlspp_cli.read.spelling.stamps import customary_order, parse_stamp, stamp_kind
from dlspp_cli.read.text.dialect import BLANKS, split_rows
from dlspp_cli.runtime.errors import DlsppError

SEPARATORS = "\t;|," + BLANKS


class UnreadableError(Exception):
    """Why one line is skipped."""


def cells_of(line: str, separator: str) -> list[str]:
    if '"' not in line and separator != BLANKS:
        return line.split(separator)
    with suppress(csv.Error):
        return next(split_rows([line], separator), (0, []))[1]
    return [line]


def find_layout(line: str, expected: Expected, settings: ReadSettings) -> "RowLayout | None":
    """The layout, if `line` names the model's variables."""
    for separator in sorted(SEPARATORS, key=lambda mark: (mark == BLANKS, -len(cells_of(line, mark)))):
        names = distinct(cells_of(line.lstrip("# "), separator))
        keys = [*named(names, "batch", (0, 1)), *named(names, "time", (0, 1))]
        in_order = expected.variables == numbered(len(names) - len(keys)) and all(map(_is_name, names))
        if expected.is_header(names) or (in_order and (keys or len(names) > 1)):
            return RowLayout(names, separator, expected, settings)
    return None


def _is_name(cell: str) -> bool:
    return not (is_number(cell) or means_no_value(cell))


class RowLayout:
    """`batch`, `time` and `step` are the places of those columns, or None."""

    def __init__(self, names: tuple[str, ...], separator: str, expected: Expected, given: ReadSettings) -> None:
        self.names, self.separator, self._expected = names, separator, expected
        settings = expected.settings(given, names)
        ignored = [require(name, names, "column", "--ignore") for name in settings.ignore]
        free = [name for name in names if name not in (*settings.variables, *ignored)]
        self.batch, self.step = (self._place(role, getattr(settings, role), free) for role in ("batch", "step"))
        self.time = self._place("time", settings.time, free)
        self._date = self._place("date", expected.roles.date and match(expected.roles.date, free), [])
        expected.require_steps(None if self.step is None else names[self.step])
        others = (self.batch, self.time, self.step, *map(names.index, ignored))
        self._candidates = [place for place in range(len(names)) if place not in others]
        places, self.notes = expected.columns([names[place] for place in self._candidates])
        # An absent variable is read from a cell that is added to every row.
        self._columns = [-1 if place is None else self._candidates[place] for place in places]
        self.absent = [variable for variable, place in enumerate(places) if place is None]
        self._flags = [
            (column, names.index(flag))
            for flag in named(free, "flag")
            for column in self._columns
            if words(flag).startswith(f"{words(names[column])} ")
        ]
        self._decimal = given_mark(settings.decimal)
        self._certain = settings.decimal is not None
        self._date_order = settings.date_order
        self.time_kind: str | None = None
        self.label = lru_cache(256)(tidy)
        self.step_number = lru_cache(256)(lambda label: int(step_numbers([label], expected.steps)[0]))

    def _place(self, role: str, wanted: str | None, free: list[str]) -> int | None:
        if is_none(wanted, self.names):
            return None
        if wanted:
            return self.names.index(require(wanted, self.names, "column", f"--{role}"))
        likely = named(free, role, (0, 1)) if free else []
        return self.names.index(likely[0]) if likely else None

    def cells(self, line: str) -> list[str]:
        cells, width = cells_of(line, self.separator), len(self.names)
        if len(cells) != width:
            unnamed_last = len(cells) == width - 1 and self.names[-1] == f"column {width}"
            if not unnamed_last and (len(cells) < width or "".join(cells[width:]).strip()):
                raise UnreadableError(f"it has {len(cells)} cells where the header has {width}")
        cells.append("nan")
        return cells

    def check_units(self, cells: list[str]) -> None:
        """`cells` is the row of units below the header."""
        names = [self.names[place] for place in self._candidates]
        self._expected.columns(names, [cells[place].strip(" []()-") for place in self._candidates])

    def values(self, cells: list[str]) -> list[float]:
        """The model's variables, with NaN for what is no number or is flagged as bad."""
        for column, flag in self._flags:
            if fold(cells[flag]).startswith("bad"):
                cells[column] = "nan"
        if self._decimal != ",":
            try:
                return [float(cells[column]) for column in self._columns]
            except ValueError:
                pass
        return [self._number(cells[column], cells) for column in self._columns]

    def _number(self, text: str, row: list[str]) -> float:
        if self._decimal is None and ("," in text or "." in text):
            self._decimal = decimal_mark(row) or ("," if self.separator == ";" and "," in text else None)
            if self._decimal is None and is_doubtful(text):
                raise UnreadableError(f"the comma in '{text}' may be a decimal mark or group thousands; give --decimal")
        if self._decimal == "," and "." in text:
            if not self._certain and decimal_mark([text]) is None and is_number(text):
                raise UnreadableError(f"the point in '{text}' may be a decimal mark or group thousands; give --decimal")
            return parse_number(text, ",", shared_unit([text]))
        try:
            return float(text.replace(",", ".") if self._decimal == "," else text) + 0.0
        except ValueError:
            return parse_number(text, self._decimal, shared_unit([text]))

    def clock(self, cells: list[str]) -> float:
        """The row's time. The first one that can be read settles whether times are numbers."""
        assert self.time is not None
        text = cells[self.time] if self._date is None else f"{cells[self._date]} {cells[self.time]}"
        kind = self.time_kind or ("number" if is_number(text) else stamp_kind(text) or "number")
        time = self._number(text, cells) if kind == "number" else self._stamp(text)
        if not math.isfinite(time):
            order = (
                f", which is no date in the order {self._date_order}" if kind != "number" and self._date_order else ""
            )
            raise UnreadableError(f"its time is '{text.strip()[:40]}'{order}")
        self.time_kind = kind
        return time

    def _stamp(self, text: str) -> float:
        self._date_order = self._date_order or customary_order([text])
        if self._date_order:
            return parse_stamp(text, self._date_order)
        readings = {order: time for order in ("dmy", "mdy") if not math.isnan(time := parse_stamp(text, order))}
        if len(set(readings.values())) > 1:
            cause = f"On standard input, '{text}' may have the day or the month first."
            raise DlsppError(cause, "Say which with --date-order dmy or --date-order mdy.")
        if len(readings) == 1:
            [self._date_order] = readings
        return next(iter(readings.values()), math.nan)
