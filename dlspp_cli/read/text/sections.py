"""A file that holds several tables, each below an empty line, a title, or names that come again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from dlspp_cli.read.spelling.names import named, tidy
from dlspp_cli.read.spelling.numbers import parse_number
from dlspp_cli.read.spelling.stamps import parse_stamp, stamp_kind
from dlspp_cli.read.tables.header import is_blank, is_names, is_value
from dlspp_cli.read.tables.table import Table
from dlspp_cli.read.tables.vessels import as_one_kind
from dlspp_cli.read.text.dialect import split_rows

#: A table's names stand within this many lines of the break, below its titles.
_OPENING_LINES = 6
_EDGE_LINES = 40


class Section(NamedTuple):
    """`above` counts the file's lines before it."""

    text: str
    above: int


def breaks(separator: str, heading: str = "") -> re.Pattern[str]:
    """Finds the line break above a line that has at most one cell, or that is the `heading`."""
    mark = re.escape(separator)
    again = f"|{re.escape(heading)}" if heading else ""
    return re.compile(rf'\n(?=[^\n{mark}]*+[ "{mark}]*+\n{again})')


def find_sections(text: str, separator: str, heading: str) -> list[Section]:
    """A new one opens with names or a title in brackets, once the one before has had names and values."""
    starts, headed, filled = [0], False, False
    for start, stop in pairwise([0, *(found.end() for found in breaks(separator, heading).finditer(text)), len(text)]):
        lines = text[start : start + 2**14].split("\n", _OPENING_LINES)[:_OPENING_LINES]
        rows = [[cell.strip(' "') for cell in line.split(separator)] for line in lines]
        names = next((place for place, row in enumerate(rows) if is_names(row)), None)
        above = rows[:3] if names is None else rows[:names]
        if filled and (names is not None or rows[0][0].startswith("[")) and not _has_rows(above):
            starts.append(start)
            headed = filled = False
        for line in text[start : min(stop, start + 2**16)].split("\n", _EDGE_LINES)[:_EDGE_LINES] if not filled else ():
            row = [cell.strip(' "') for cell in line.split(separator)]
            headed, filled = headed or is_names(row), filled or (headed and any(map(is_value, row)))
    sections, line_count = [], 0
    for start, stop in pairwise([*starts, len(text)]):
        sections.append(Section(text[start:stop], line_count))
        line_count += sections[-1].text.count("\n")
    return sections


def labelled(found: Sequence[tuple[Section, Table]], file: str) -> list[Table]:
    """The tables of one `file` under their titles. One with no title of its own goes on with the one above it, unless
    its clock starts again.

    Settings and events may take more room than the data, but seldom have both a clock and rows of one width. Those
    that are less like data than others get no size.
    """
    tables: list[Table] = []
    likeness = []
    # For each row of names: the title, label, first time and last time of the last table that had it.
    before: dict[tuple[str, ...], tuple[str, str, float, float]] = {}
    for section, table in found:
        first, last = _edge_rows(section.text, table)
        clock = _clock_place(table, last[-1])
        times = [_time(row[clock]) for row in (*first[table.titles :], *last) if clock is not None and clock < len(row)]
        times = [time for time in times if time == time] or [float("nan")]
        title = next((" ".join(filter(None, map(tidy, row))).strip("[]#: ") for row in first[: table.titles]), "")
        label = title or file
        if table.names in before and title in ("", before[table.names][0]):
            _, above, start, end = before[table.names]
            label = f"{label} #{len(tables) + 1}" if times[0] <= start + (end - start) / 10 else above
        even = table.dialect.ragged == "pad" or len({len(row) for row in first[table.titles + 1 : -1]}) < 2
        likeness.append(even + 2 * (clock is not None))
        valued = {
            place
            for row in (*first[table.titles + 1 :][-9:], *last)
            for place, cell in enumerate(row)
            if is_value(cell)
        }
        size = 8 * len(valued) * (section.text.count("\n") - table.titles)  # a long preamble is mostly words
        tables.append(replace(table, label=label, size=size, optional=True, file=file))
        before[table.names] = title, label, times[0], times[-1]
    best = max(likeness, default=0)
    return as_one_kind(
        [one if own == best else replace(one, size=0) for one, own in zip(tables, likeness, strict=True)]
    )


def _edge_rows(text: str, table: Table) -> list[list[list[str]]]:
    """The first and the last rows that are not blank."""
    count = table.titles + _EDGE_LINES
    edges = text.split("\n", count)[:count], text.rstrip().rsplit("\n", 2)[-2:]
    rows = [
        [row for _, row in split_rows(lines, table.dialect.separator or "") if not is_blank(row)] for lines in edges
    ]
    return [own or [[]] for own in rows]


def _clock_place(table: Table, row: Sequence[str]) -> int | None:
    stamped = [place for place, cell in enumerate(row) if stamp_kind(cell) == "stamp"]
    return next(iter(stamped + [table.names.index(name) for name in named(table.names, "time")]), None)


def _time(cell: str) -> float:
    return parse_stamp(cell) if ":" in cell or stamp_kind(cell) else parse_number(cell)


def _has_rows(rows: Sequence[Sequence[str]]) -> bool:
    return any(sum(map(is_value, row)) > 1 for row in rows)
