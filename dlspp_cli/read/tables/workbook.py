"""Excel and OpenDocument workbooks → a table for each sheet."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import IO

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.sources import Source, readable, require_room
from dlspp_cli.read.spelling.names import require
from dlspp_cli.read.spelling.numbers import given_mark
from dlspp_cli.read.tables.table import NoTableError, Table
from dlspp_cli.read.text.delimited import read_text

_CELL_BYTES = 100  # in calamine, as a Python object, and as text


def read_workbook(source: Source, settings: ReadSettings, series: bool) -> tuple[list[Table], list[str]]:
    """The sheets that hold a table, and the names of the others."""
    # calamine warns of a change to merged cells, which are not used here, and older versions lack its option.
    with readable(source), source.open() as stream, warnings.catch_warnings(action="ignore"):
        require_room(source, _CELL_BYTES * _cell_count(stream))
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if settings.sheet:
            names = [require(settings.sheet, [sheet.name for sheet in sheets], "sheet", "--sheet")]
        mark = given_mark(settings.decimal) or "."
        texts = {name: _as_text(book.get_sheet_by_name(name).to_python(skip_empty_area=False), mark) for name in names}
    hidden = [] if settings.sheet else [sheet.name for sheet in sheets if sheet.name not in texts]
    tables, others = [], [f"the hidden sheet {name}" for name in hidden]
    for name, text in texts.items():
        # Cells may be typed as text too, so a sheet is read like any text table.
        sheet = Source(f"sheet {name} of {source.name}", name, partial(io.BytesIO, text), len(text), listed=True)
        try:
            tables.append(read_text(sheet, replace(settings, encoding="utf-8"), series, "\t"))
        except NoTableError:
            others += [sheet.name] * bool(text.strip())
    if not tables:
        raise NoTableError(f"No sheet of {source.name} has rows of numbers.", "Export the data again.")
    return [replace(tables[0], label=source.label)] if len(tables) == 1 else tables, others


def _as_text(rows: Iterable[Iterable[object]], decimal: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows([_cell_text(cell, decimal) for cell in row] for row in rows)
    return text.getvalue().encode()


def _cell_text(cell: object, decimal: str) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else repr(cell).replace(".", decimal)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return cell


def _cell_count(stream: IO[bytes]) -> float:
    """An estimate from the packed sheets: calamine allocates a sheet's whole range, however few cells are set."""
    if not zipfile.is_zipfile(stream):
        return 0
    archive = zipfile.ZipFile(stream)
    cells = sum(member.file_size for member in archive.infolist()) / 30
    for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
        if corner:
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
            cells = max(cells, columns * int(corner[2]))
    return cells
