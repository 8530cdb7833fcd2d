"""Text with separators → a table."""

import io
import re
from dataclasses import replace
from functools import partial
from itertools import islice

from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.sources import Source, readable
from dlspp_cli.read.spelling.numbers import decimal_mark, given_mark
from dlspp_cli.read.tables.header import find_header, is_blank
from dlspp_cli.read.tables.table import NoTableError, Table
from dlspp_cli.read.text.blocks import Body, read_lines
from dlspp_cli.read.text.dialect import find_encoding, find_separator, split_rows
from dlspp_cli.runtime.notes import Note, counted

_HEAD_BYTES = 2**18
_HEAD_LINES = 300


def read_text(source: Source, settings: ReadSettings, series: bool = False, separator: str | None = None) -> Table:
    """A table. In a `series`, numbers on a single line are one column."""
    given = given_mark(settings.decimal)
    with readable(source), source.open() as raw:
        encoding = find_encoding(_whole_characters(raw.read(_HEAD_BYTES)), settings.encoding, source.name)
    with readable(source), io.TextIOWrapper(source.open(), encoding) as stream:
        lines = [line.lstrip("\ufeff") for line in islice(iter(partial(read_lines, source, stream), ""), _HEAD_LINES)]
        separator = separator or find_separator(lines, given)
        numbered_rows = list(split_rows(lines, separator))
    rows = [row for _, row in numbered_rows]
    filled = [row for row in rows if not is_blank(row)]
    if not filled:
        raise NoTableError(f"{source.name} is empty.", "Export the data again.")
    if series and len(filled) == 1 and len(filled[0]) > 1 and find_header([filled[0][:50]]).row is None:
        column = "".join(f"{cell}\n" for cell in filled[0]).encode()
        return read_text(replace(source, open=partial(io.BytesIO, column)), replace(settings, encoding="utf-8"))
    header = find_header(rows)
    if header.data >= len(rows):
        raise NoTableError(
            f"{source.name} has no rows of numbers; it begins with '{' '.join(filled[0])[:60]}'.",
            "Give a table with a row for each sample and a column for each variable.",
        )
    starts = [0, *(line for line, _ in numbered_rows)]
    headings = [] if header.row is None else lines[starts[header.row] : starts[header.data]]
    named = [cell.strip() for cell in rows[header.row]] if header.row is not None else []
    width = len(header.names)
    body = Body(
        source,
        encoding,
        separator,
        width,
        width - 1 if named and not named[-1] and len(named) == width else width,
        starts[header.data],
        tuple(line for line in headings if line.strip()),
    )
    notes = _assumptions(source, encoding, header.data if header.row is None else header.row, rows)
    cells = (cell for row in rows[header.data :][: 1 + 400 // width] for cell in row)
    decimal = given or decimal_mark(cells) or ("," if separator == ";" and _has_commas(rows[-1]) else None)
    table = Table(source.name, source.label, header.names, header.units, body.blocks, source.size, bool(named))
    return replace(
        table, optional=source.listed, decimal=decimal, notes=notes, footer=body.footer, numeric=body.numeric
    )


def _has_commas(row: list[str]) -> bool:
    return any(re.search(r"\d,\d", cell) for cell in row)


def _assumptions(source: Source, encoding: str, first: int, rows: list[list[str]]) -> list[Note]:
    notes = []
    if encoding not in ("ascii", "utf-8"):
        notes.append(Note("encoding", "assumed", f"Read the text as {encoding}.", "--encoding names another."))
    if titles := sum(not is_blank(row) for row in rows[:first]):
        notes.append(Note("title-rows", "assumed", f"Skipped {counted(titles, 'line')} above the table."))
    return notes


def _whole_characters(start: bytes) -> bytes:
    """In every encoding that is tried, an ASCII byte at an even count ends a character."""
    end = len(start)
    while len(start) == _HEAD_BYTES and end and start[end - 1] > 127:
        end -= 2
    return start[:end]
