"""Text with separators → tables."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.sources import Source, require_room
from dlspp_cli.read.spelling.names import rank
from dlspp_cli.read.spelling.stamps import stamp_kind
from dlspp_cli.read.tables.header import Header, find_header, is_blank, is_names
from dlspp_cli.read.tables.table import Dialect, NoTableError, Table
from dlspp_cli.read.text import blocks
from dlspp_cli.read.text.decode import text_blocks
from dlspp_cli.read.text.dialect import BLANKS, find_decimal, find_separator, other_format, split_rows
from dlspp_cli.read.text.sections import BREAK, as_one_kind, find_sections, title_of

_HEAD_BYTES = 2**18
_FEWEST_HEAD_LINES, _MOST_HEAD_LINES = 60, 2000
#: A larger file is searched for further tables only if its first has lines above it.
_SEARCHED_BYTES = 2**24
_REMARKS = re.compile(r"(?i).*(comment|note|remark|event|mark|message|bemerkung|kommentar)s?\W*")


def read_text(source: Source, settings: Given, series: bool = False) -> list[Table]:
    """The tables of a file. In a `series`, numbers on a single line are one column."""
    dialect = Dialect(settings.encoding)
    lines = _head(text_blocks(source, dialect, _HEAD_BYTES))
    if (kind := other_format(lines)) and not settings.separator:
        raise NoTableError(f"{source.name} is {kind}, which is no table.", "Export it as CSV, Excel or Parquet.")
    dialect.separator = separator = settings.separator or find_separator(lines, settings.decimal)

    def texts() -> Iterable[str]:
        return text_blocks(source, dialect, blocks.BLOCK_BYTES)

    filled = [line for line in lines if line.strip()]
    row = next(split_rows(filled, separator))[1] if series and len(filled) == 1 else []
    if len(row) > 1 and not is_names(row[:50]):
        column = [f"{cell}\n" for cell in row]
        return [_table(source, Dialect(separator="\t"), column[:50], lambda: ["".join(column)], 0, settings)]
    searched = source.size <= _SEARCHED_BYTES or BREAK.search("\n" + "".join(lines))
    if searched and not settings.header_row and separator != BLANKS and any(BREAK.search(text) for text in texts()):
        require_room(source, 2 * source.size)
        if tables := _several_tables(source, dialect, "".join(texts()), settings):
            return tables
    return [_table(source, dialect, lines, texts, 0, settings)]


def _head(texts: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for text in texts:
        lines += (line[0] for line in islice(re.finditer(r".*\n|.+", text), _MOST_HEAD_LINES))
        if len(lines) >= _FEWEST_HEAD_LINES:
            break
    return lines[:_MOST_HEAD_LINES]


def _several_tables(source: Source, dialect: Dialect, text: str, settings: Given) -> list[Table]:
    """Nothing if the file holds only one. A table with no title of its own goes on with the one above it."""
    sections = find_sections(text, dialect.separator or "")
    tables: list[Table] = []
    likely: list[int] = []
    for section in sections if len(sections) > 1 else ():
        lines = _head([section.text])
        name = f"the table from line {section.above + 1:,} of {source.name}"
        with suppress(NoTableError):
            pieces = partial(blocks.in_blocks, section.text)
            table = _table(source, replace(dialect), lines, pieces, section.above, settings)
            rows = [
                row for _, row in split_rows(lines[: table.titles + 40], dialect.separator or "") if not is_blank(row)
            ]
            title, even = title_of(rows[: table.titles]), len({len(row) for row in rows[table.titles + 1 : -1]}) < 2
            likely.append(
                (even or table.dialect.ragged == "pad")
                + 2 * any(rank(one, "time") is not None or stamp_kind(one) for one in (*table.names, *rows[-1]))
            )
            size = sum(map(section.text.count, "0123456789"))  # a long preamble is mostly words
            table.dialect.header_row = None
            label = title or (tables[-1].label if tables and tables[-1].names == table.names else source.label)
            tables.append(replace(table, source=name, label=label, size=size, optional=True, file=source.label))
    # Settings and events may take more room than the data, but they seldom have a time column and rows of one width.
    likeliest = max(likely, default=0)
    return as_one_kind(
        [one if own == likeliest else replace(one, size=0) for one, own in zip(tables, likely, strict=True)]
    )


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
