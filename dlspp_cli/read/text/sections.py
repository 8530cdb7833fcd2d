"""A file that holds several tables, each below an empty line or a title in brackets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from dlspp_cli.read.spelling.names import distinct, tidy
from dlspp_cli.read.tables.header import is_names, is_value
from dlspp_cli.read.tables.table import Table

BREAK = re.compile(r'\n(?=[ \t,;"]*\n|"?\[[^\n\[\]]*\][ \t,;"]*\n)')
#: A table's names stand within this many lines of the break, below its titles.
_OPENING_LINES = 6


class Section(NamedTuple):
    """`above` counts the file's lines before it."""

    text: str
    above: int


def find_sections(text: str, separator: str) -> list[Section]:
    """A new one opens with names, once the one before has had names and values."""
    starts, named, filled = [0], False, False
    for start, stop in pairwise([0, *(found.end() for found in BREAK.finditer(text)), len(text)]):
        rows = [line.split(separator) for line in text[start : min(stop, start + 2**16)].split("\n", 40)[:40]]
        rows = [[cell.strip(' "') for cell in row] for row in rows]
        names = next((place for place, row in enumerate(rows) if is_names(row)), None)
        opens = names is not None and names <= _OPENING_LINES and not _has_rows(rows[:names])
        if filled and (opens or (rows[0][0].startswith("[") and not _has_rows(rows[:3]))):
            starts.append(start)
            named = filled = False
        named, below = named or names is not None, rows if named else rows[names or 0 :]
        filled = filled or (named and any(is_value(cell) for row in below for cell in row))
    sections, above = [], 0
    for start, stop in pairwise([*starts, len(text)]):
        sections.append(Section(text[start:stop], above))
        above += sections[-1].text.count("\n")
    return sections


def title_of(rows: Sequence[Sequence[str]]) -> str:
    """What the rows above a table's names call it."""
    titles = [" ".join(filter(None, map(tidy, row))) for row in rows]
    return next((title.strip("[]#: ") for title in titles if title), "")


def as_one_kind(tables: Sequence[Table]) -> list[Table]:
    """Tables whose names differ only by their vessel, as V1.heat and V2.heat do, get the names without it."""

    def parts(table: Table) -> list[list[str]]:
        return [re.findall(r"[^\W\d_]+|\d+|.", name) for name in table.names]

    def outline(table: Table) -> tuple[tuple[str, ...], ...]:
        own = re.findall(r"[^\W\d_]+", table.label)
        return tuple(tuple("#" if one.isdigit() or one in own else one for one in name) for name in parts(table))

    kinds: dict[object, list[int]] = {}
    for place, table in enumerate(tables):
        kinds.setdefault(outline(table), []).append(place)
    renamed = list(tables)
    for places in kinds.values():
        columns = zip(*(parts(tables[place]) for place in places), strict=True)
        shared = ["".join(one[0] for one in zip(*names, strict=True) if len(set(one)) == 1) for names in columns]
        names = tuple(tidy(name).strip("._- ") for name in shared)
        if len(places) > 1 and names == distinct(names):
            for place in places:
                renamed[place] = replace(tables[place], names=names)
    return renamed


def _has_rows(rows: Sequence[Sequence[str]]) -> bool:
    return any(sum(map(is_value, row)) > 1 for row in rows)
