"""Excel and OpenDocument workbooks → a table for each sheet."""

import re
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import chain
from typing import IO, Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dlspp_cli.read.convert.cells import as_arrow, number_cells
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.sources import Source, readable, require_room
from dlspp_cli.read.spelling.labels import number_label
from dlspp_cli.read.spelling.names import require
from dlspp_cli.read.tables.header import find_header
from dlspp_cli.read.tables.table import Cells, Dialect, NoTableError, Table
from dlspp_cli.read.text.dialect import find_decimal
from dlspp_cli.read.text.ending import footer_rows
from dlspp_cli.runtime.limits import MAX_BYTES

_CELL_BYTES = 100  # in calamine, and as a Python object
_HEAD_ROWS, _FOOT_ROWS = 300, 40


def read_workbook(source: Source, settings: Given, series: bool) -> tuple[list[Table], list[str]]:
    """The sheets that hold a table, and the names of the others."""
    tables, others = [], []
    # calamine warns of a change to merged cells, which are not used here, and older versions lack its option.
    with readable(source), source.open() as stream, warnings.catch_warnings(action="ignore"):
        require_room(source, _CELL_BYTES * _cell_count(stream))
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if settings.sheet:
            names = [require(settings.sheet, [sheet.name for sheet in sheets], "sheet", "--sheet")]
        else:
            others = [f"the hidden sheet {sheet.name}" for sheet in sheets if sheet.name not in names]
        for name in names:
            rows: list[Any] = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            if series and len(rows) == 1:
                rows = [[cell] for cell in rows[0]]
            try:
                tables.append(_table(f"sheet {name} of {source.name}", name, rows, settings))
            except NoTableError:
                others += [f"sheet {name} of {source.name}"] * bool(rows)
    if not tables:
        raise NoTableError(f"No sheet of {source.name} has rows of numbers.", "Name its header with --header-row.")
    return [replace(tables[0], label=source.label)] if len(tables) == 1 else tables, others


def _table(source: str, label: str, rows: list[list[Any]], settings: Given) -> Table:
    head = [list(map(_text, row)) for row in rows[:_HEAD_ROWS]]
    header = find_header(head, settings.header_row, source)
    last = [[_text(cell).strip() for cell in row] for row in rows[header.data :][-_FOOT_ROWS:]]
    end = len(rows) - footer_rows(last)
    footer = {place: " ".join(row).strip() for place, row in enumerate(last[len(last) - len(rows) + end :]) if any(row)}
    # Sheets that were pasted one below the other repeat their headings.
    headings = [[""] * len(rows[0]), *(rows[header.row : header.data] if header.row is not None else [])]
    data = [row for row in rows[header.data : end] if row not in headings]
    cells, width = list(chain.from_iterable(data)), len(rows[0])
    columns = [_cells(cells[place::width]) for place in range(width)]
    written = [[cell for cell in row if isinstance(cell, str)] for row in data[:_HEAD_ROWS]]
    dialect = Dialect(header_row="none" if header.row is None else header.row + 1)
    dialect.decimal = find_decimal(written, None, settings.decimal)
    size, headed = 8 * len(data) * len(columns), header.row is not None
    table = Table(source, label, header.names, header.units, lambda: iter([columns] * bool(data)), size, headed, True)
    return replace(table, dialect=dialect, titles=header.titles(head), left_out=footer)


def _cells(column: list[Any]) -> Cells:
    """Numbers that are typed as such never pass through text, where a decimal mark could be misread."""
    with suppress(TypeError):
        return number_cells(column)
    kinds = set(map(type, column))
    if kinds == {str}:
        return as_arrow(column)
    if not kinds & {float, int, bool} or not kinds <= {float, int, bool, str}:
        return as_arrow(list(map(_text, column)))
    if any(cell for cell in column if isinstance(cell, str)):
        return [cell if isinstance(cell, str) else float(cell) for cell in column]
    return number_cells([np.nan if cell == "" else cell for cell in column])


def _text(cell: Any) -> str:
    """A time that has run past 24 hours is stored as a date in January 1900, unless it is formatted as a duration."""
    if isinstance(cell, date) and cell.year <= 1900:
        moment = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
        cell = moment - datetime(1899, 12, 31 if moment < datetime(1900, 3, 1) else 30)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return number_label(cell) if isinstance(cell, float) else str(cell)


def _cell_count(stream: IO[bytes]) -> float:
    """An estimate from the packed sheets: calamine allocates all the range between the cells that have a value."""
    if not zipfile.is_zipfile(stream):
        return 0
    archive = zipfile.ZipFile(stream)
    cells = sum(member.file_size for member in archive.infolist()) / 30
    for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            stated = _area(re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096)))
        if (
            _CELL_BYTES * stated > MAX_BYTES > _CELL_BYTES * cells
        ):  # the stated range takes in cells that are only formatted
            stated = _area(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?!/)', archive.read(name)))
        cells = max(cells, stated)
    return cells


def _area(corners: Sequence[tuple[bytes, bytes]]) -> int:
    letters = max((column for column, _ in corners), key=lambda column: (len(column), column), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(columns * max((int(row) for _, row in corners), default=0))
