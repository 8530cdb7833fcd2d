"""A stream's header line. There are no later rows to tell it by, but the model knows the names."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from dlspp_cli.read.expected import Expected
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.spelling.names import distinct, named, numbered
from dlspp_cli.read.spelling.numbers import is_number, means_no_value
from dlspp_cli.read.text.dialect import BLANKS, SEPARATORS, split_rows

_FIGURES = re.compile(r"\s*[-+]?\d[\d.,]*\s*")


@dataclass(frozen=True)
class Heading:
    """`line` is empty where the rows have no header."""

    names: tuple[str, ...]
    separator: str
    line: str = ""

    def cells(self, line: str, pad: bool) -> list[str] | None:
        """One for each name; None if the line has too few or too many."""
        cells, width = cells_of(line, self.separator), len(self.names)
        if len(cells) == width:
            return cells
        if (len(cells) < self._named and not pad) or "".join(cells[width:]).strip():
            return None
        return [*cells, *[""] * width][:width]

    def may_be_words(self, line: str, cells: list[str] | None) -> bool:
        """A quick test that spares most rows the search for a header or units."""
        return cells is None or line == self.line or not any(map(_FIGURES.fullmatch, cells))

    @cached_property
    def _named(self) -> int:
        return len(self.names) - (self.names[-1] == f"column {len(self.names)}")


def cells_of(line: str, separator: str) -> list[str]:
    if '"' not in line and separator != BLANKS:
        return line.split(separator)
    with suppress(csv.Error):
        return next(split_rows([line], separator), (0, []))[1]
    return [line]


def find_heading(line: str, expected: Expected, settings: Given) -> Heading | None:
    """The heading, if `line` names the model's variables."""
    marks = settings.separator or SEPARATORS
    for separator in sorted(marks, key=lambda mark: (mark == BLANKS, -len(cells_of(line, mark)))):
        names = distinct(cells_of(line.lstrip("# "), separator))
        keys = [*named(names, "batch", (0, 1)), *named(names, "time", (0, 1))]
        worded = not any(is_number(name) or means_no_value(name) for name in names)
        in_order = worded and expected.variables == numbered(len(names) - len(keys))
        if expected.is_header(names) or (in_order and (keys or len(names) > 1)):
            return Heading(names, separator, line)
    return None


def bare_heading(line: str, expected: Expected, settings: Given) -> Heading | None:
    """For a row with no header above it, which will do only for a model whose columns had no names."""
    roles = expected.roles
    known = {*expected.variables, *filter(None, (roles.batch, roles.date, roles.time, roles.step))}
    for separator in settings.separator or SEPARATORS:
        cells = cells_of(line, separator)
        names = numbered(len(cells))
        if known <= set(names) and 2 * sum(map(is_number, cells)) > len(expected.variables):
            return Heading(names, separator)
    return None
