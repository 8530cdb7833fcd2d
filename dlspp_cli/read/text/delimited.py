"""Text with separators → tables."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.sources import Source, require_room
from dlspp_cli.read.spelling.names import named
from dlspp_cli.read.tables.header import Header, find_header, is_blank, is_names
from dlspp_cli.read.tables.table import Dialect, NoTableError, Table
from dlspp_cli.read.text import blocks
from dlspp_cli.read.text.decode import text_blocks
from dlspp_cli.read.text.dialect import BLANKS, find_decimal, find_separator, other_format, split_rows
from dlspp_cli.read.text.sections import Section, breaks, find_sections, labelled

_HEAD_BYTES = 2**18
_FEWEST_HEAD_LINES, _MOST_HEAD_LINES = 60, 2000
#: A larger file is searched for further tables only if its first has lines above it.
_SEARCHED_BYTES = 2**24
_REMARKS = re.compile(r"(?i).*(comment|note|remark|event|mark|message|bemerkung|kommentar)s?\W*")


def read_text(source: Source, settings: Given, series: bool = False) -> list[Table]:
    """The tables of a file. In a `series`, numbers on a single line are one column."""
    dialect = Dialect(settings.encoding)
    titles = settings.header_row - 1 if isinstance(settings.header_row, int) else 0
    lines = _head(text_blocks(source, dialect, _HEAD_BYTES), titles)
    if (kind := other_format(lines)) and not settings.separator:
        raise NoTableError(f"{source.name} is {kind}, which is no table.", "Export it as CSV, Excel or Parquet.")
    dialect.separator = separator = settings.separator or find_separator(lines[titles:], settings.decimal)

    def texts() -> Iterable[str]:
        return text_blocks(source, dialect, blocks.BLOCK_BYTES)

    filled = [line for line in lines if line.strip()]
    row = next(split_rows(filled, separator))[1] if series and len(filled) == 1 else []
    if len(row) > 1 and not is_names(row[:50]):
        column = [f"{cell}\n" for cell in row]
        return [_table(source, Dialect(separator="\t"), column[:50], lambda: ["".join(column)], 0, settings)]
    searched = source.size <= _SEARCHED_BYTES or breaks(separator).search("\n" + "".join(lines))
    if searched and not settings.header_row and separator != BLANKS and any(separator in line for line in lines):
        # Names that come again need no search where the rows name their batch.
        heading = next((line for line in lines[:9] if is_names(line.split(separator))), "")
        heading = "" if named(heading.split(separator), "batch", (0, 1)) else heading
        if any(map(breaks(separator, heading).search, texts())):
            require_room(source, 2 * source.size)
            sections = find_sections("".join(texts()), separator, heading)
            if len(sections) > 1 and (tables := _several_tables(source, dialect, sections, settings)):
                return tables
    return [_table(source, dialect, lines, texts, 0, settings)]


def _head(texts: Iterable[str], titles: int = 0) -> list[str]:
    """The first lines, which go well beyond the `titles` if it is known how many those are."""
    lines: list[str] = []
    for text in texts:
        lines += (line[0] for line in islice(re.finditer(r".*\n|.+", text), titles + _MOST_HEAD_LINES))
        if len(lines) >= titles + _FEWEST_HEAD_LINES:
            break
    return lines[: titles + _MOST_HEAD_LINES]


def _several_tables(source: Source, dialect: Dialect, sections: Sequence[Section], settings: Given) -> list[Table]:
    found = []
    for section in sections:
        with suppress(NoTableError):
            pieces = partial(blocks.in_blocks, section.text)
            table = _table(source, replace(dialect), _head([section.text]), pieces, section.above, settings)
            table.dialect.header_row = None
            found.append(
                (section, replace(table, source=f"the table from line {section.above + 1:,} of {source.name}"))
            )
    return labelled(found, source.label)


def _table(
    source: Source,
    dialect: Dialect,
    lines: Sequence[str],
    texts: Callable[[], Iterable[str]],
    above: int,
    settings: Given,
) -> Table:
    """`lines` are the first of `texts`, which begin below the line `above` of the file."""
    numbered = list(split_rows(lines, dialect.separator or ""))
    rows, starts = [row for _, row in numbered], [0, *(line for line, _ in numbered)]
    given = settings.header_row
    if isinstance(given, int):
        given = sum(start < given for start in starts)
    header = find_header(rows, given, source.name)
    data, width = rows[header.data :], len(header.names)
    dialect.header_row = "none" if header.row is None else starts[header.row] + 1
    dialect.decimal = find_decimal(data, dialect.separator, settings.decimal)
    dialect.ragged = settings.ragged or ("pad" if dialect.separator != BLANKS and _omits_cells(header, data) else None)
    headings = [] if header.row is None else lines[starts[header.row] : starts[header.data]]
    unnamed_last = header.row is not None and len(rows[header.row]) == width and not rows[header.row][-1].strip()
    body = blocks.Body(
        source,
        texts,
        dialect,
        width,
        width - unnamed_last,
        above,
        starts[header.data],
        tuple(filter(str.strip, headings)),
    )
    return Table(
        source.name,
        source.label,
        header.names,
        header.units,
        body.blocks,
        source.size,
        headed=header.row is not None,
        optional=source.listed,
        dialect=dialect,
        titles=header.titles(rows),
        left_out=body.left_out,
        numeric=body.numeric,
    )


def _omits_cells(header: Header, rows: Sequence[Sequence[str]]) -> bool:
    """Whether the logger habitually ends a line with its last value. One short line among many is damage."""
    widths = [len(row) for row in rows if not is_blank(row)]
    short = [width for width in widths if width < len(header.names)]
    if len(short) < max(3, len(widths) / 5):
        return False
    return len(header.names) in widths or all(map(_REMARKS.fullmatch, header.names[max(short) :]))
