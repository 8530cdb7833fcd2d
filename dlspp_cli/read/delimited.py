"""Text with separators → a table."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.csv

from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import Note, counted
from dlspp_cli.progress import advance
from dlspp_cli.read.cells import without_empty_rows
from dlspp_cli.read.dialect import BLANKS, find_encoding, find_separator, split_rows, tabbed
from dlspp_cli.read.ending import check_ending
from dlspp_cli.read.header import find_header, is_blank
from dlspp_cli.read.numbers import DECIMALS, decimal_mark
from dlspp_cli.read.sources import Source, readable
from dlspp_cli.read.table import Cells, NoTableError, Table
from dlspp_cli.settings import ReadSettings

BLOCK_CHARACTERS = 8 * 2**20
_HEAD_BYTES = 2**18
_HEAD_LINES = 300
_LONGEST_LINE = 2**26


@dataclass(frozen=True)
class _Text:
    """`skip` lines lie above the data. Those in `headings` come again where files were joined end to end."""

    source: Source
    encoding: str
    separator: str
    width: int
    named_width: int
    skip: int
    headings: tuple[str, ...]
    notes: list[Note]


def read_text(source: Source, settings: ReadSettings, series: bool = False, separator: str | None = None) -> Table:
    """A table. In a `series`, numbers on a single line are one column."""
    given = DECIMALS.get(settings.decimal or "", settings.decimal)
    with readable(source), source.open() as raw:
        encoding = find_encoding(_whole_characters(raw.read(_HEAD_BYTES)), settings.encoding, source.name)
    with readable(source), _open(source, encoding) as stream:
        lines = [line.lstrip("\ufeff") for line in islice(iter(partial(_read, source, stream), ""), _HEAD_LINES)]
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
    text = _Text(
        source,
        encoding,
        separator,
        width,
        width - 1 if named and not named[-1] and len(named) == width else width,
        starts[header.data],
        tuple(line for line in headings if line.strip()),
        _assumptions(source, encoding, header.data if header.row is None else header.row, rows),
    )
    cells = (cell for row in rows[header.data :][: 1 + 400 // width] for cell in row)
    decimal = given or decimal_mark(cells) or ("," if separator == ";" and _has_commas(rows[-1]) else None)
    blocks, headed = partial(_blocks, text), header.row is not None
    names, units = header.names, header.units
    return Table(
        source.name, source.label, names, units, blocks, source.size, headed, source.listed, decimal, text.notes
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


def _open(source: Source, encoding: str) -> IO[str]:
    return io.TextIOWrapper(source.open(), encoding)


def _read(source: Source, stream: IO[str], characters: int = 0) -> str:
    """Some characters, and the rest of their line."""
    try:
        text, rest = stream.read(characters), stream.readline(_LONGEST_LINE)
    except UnicodeError as error:
        raise DlsppError(
            f"{source.name} is not {getattr(error, 'encoding', 'one encoding')} throughout, or it is cut off.",
            "Name its encoding with --encoding, such as cp1252, gb18030 or cp932.",
        ) from error
    if len(rest) == _LONGEST_LINE:
        raise DlsppError(f"{source.name} has a line of more than 64 MB.", "Give a table with a row for each sample.")
    return text + rest


def _blocks(text: _Text) -> Iterator[list[Cells]]:
    source = text.source
    with readable(source), _open(source, text.encoding) as stream:
        for _ in range(text.skip):
            _read(source, stream)
        line, following = text.skip, _next_block(source, stream)
        while block := following:
            following = _next_block(source, stream)
            lines = block.count("\n")
            block = _plain(block, text)
            if not following:
                block = check_ending(block, text.separator.replace(BLANKS, "\t"), source.name, line, text.notes)
            if block.strip():
                columns = _parse(block, text, line)
                # In a single column, only a pair of quotes makes an empty row, and it stands for a missing value.
                yield columns if text.width == 1 else without_empty_rows(columns)
            line += lines
            advance(f"Reading {source.name}", min(stream.buffer.tell() / max(source.size, 1), 1.0))  # type: ignore[attr-defined]


def _next_block(source: Source, stream: IO[str]) -> str:
    """Whole rows: a cell in quotes may hold line breaks."""
    block = _read(source, stream, BLOCK_CHARACTERS)
    open_quote = '"' in block and block.count('"') % 2
    for _ in range(100):
        if not open_quote:
            break
        line = _read(source, stream)
        block, open_quote = block + line, not line.count('"') % 2
    return block


def _plain(block: str, text: _Text) -> str:
    """The block without what pyarrow would take for data. Every line keeps its number."""
    block = block.replace("\ufeff", "")
    for heading in text.headings:
        if heading in block:
            block = re.sub(f"(?m)^{re.escape(heading)}", "\n", block)
    if text.width == 1:
        block = re.sub(r"(?m)^[ \t]+$", "", block)
    return tabbed(block) if text.separator == BLANKS else block


def _parse(block: str, text: _Text, line: int) -> list[Cells]:
    separator = text.separator.replace(BLANKS, "\t")
    try:
        columns = _split(block, separator, text.width)
        if '"' not in block or (len(columns[0]) >= block.count("\n") and f'{separator} "' not in block):
            return columns
    except pa.ArrowInvalid:
        pass
    mended = io.StringIO()
    csv.writer(mended, delimiter=separator).writerows(_even_rows(block, separator, text, line))
    return _split(mended.getvalue() or "\n", separator, text.width)


def _split(block: str, separator: str, width: int) -> list[Cells]:
    names, data = [str(place) for place in range(width)], block.encode()
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values='"' in block),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True, check_utf8=False
        ),
    )
    return [
        column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks or [pa.nulls(0)])
        for column in table.columns
    ]


def _even_rows(block: str, separator: str, text: _Text, line: int) -> Iterator[list[str]]:
    """The slow way, for a block with rows of other lengths: drop what is harmless, and name the line of the rest."""
    start = line + 1
    for end, row in split_rows(io.StringIO(block), separator):
        place = f"Line {start:,} of {text.source.name}"
        start = line + end + 1
        if any(cell.count(separator) >= text.width - 1 and "\n" in cell for cell in row):
            raise DlsppError(f"{place} opens a quotation mark that is not closed.", "Remove or double the mark.")
        if len(row) == text.width or (len(row) >= text.named_width and is_blank(row[text.width :])):
            yield [*row, ""][: text.width]
        elif not is_blank(row) and not row[0].startswith("#"):
            raise DlsppError(
                f"{place} has {counted(len(row), 'cell')} where the table has {text.width}: "
                f"'{separator.join(row)[:60]}'.",
                "Mend or remove that line; if the file was cut off, export it again.",
            )
