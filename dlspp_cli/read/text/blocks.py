"""The rows of a text table, split into columns a block at a time."""

import csv
import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.csv

from dlspp_cli.read.convert.cells import without_empty_rows
from dlspp_cli.read.sources import Source, readable
from dlspp_cli.read.spelling.numbers import is_number
from dlspp_cli.read.tables.header import is_blank, is_value
from dlspp_cli.read.tables.table import Cells, Dialect
from dlspp_cli.read.text.dialect import BLANKS, split_rows, tabbed
from dlspp_cli.read.text.ending import is_cut_off, without_footer
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import counted
from dlspp_cli.runtime.parallel import ahead
from dlspp_cli.runtime.progress import advance

BLOCK_BYTES = 4 * 2**20
_SKIP_IT = """To leave out such lines, give --layout a file that says ragged = "skip"."""


def in_blocks(text: str) -> Iterator[str]:
    """Text that is in memory, in whole lines."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + BLOCK_BYTES) + 1 or len(text)
        yield text[start:stop]
        start = stop


class _Block(NamedTuple):
    number: int
    text: str
    last: bool


class _BadLineError(DlsppError):
    """`line` counts within a block. Counting all the lines above it is slow, and so is left until it is needed."""

    def __init__(self, block: _Block, line: int, fault: str, remedy: str) -> None:
        super().__init__(fault, remedy)
        self.block, self.line = block.number, line


@dataclass(frozen=True)
class Body:
    """The data of a text table: the `texts`, which begin below the line `above` of the file, less `skip` lines.

    A row has `width` cells, or `named_width` if the last has no name. The lines in `headings` come again where files
    were joined end to end. `left_out` and `numeric` are those of the `Table`.
    """

    source: Source
    texts: Callable[[], Iterable[str]]
    dialect: Dialect
    width: int
    named_width: int
    above: int
    skip: int
    headings: tuple[str, ...]
    left_out: dict[tuple[int, int], str] = field(default_factory=dict)
    numeric: set[int] = field(default_factory=set)

    def blocks(self) -> Iterator[list[Cells]]:
        """The columns of each block. A long file is split on all cores."""
        source = self.source
        split = ahead if source.size > BLOCK_BYTES else map
        try:
            with readable(source), closing(self._texts()) as texts:
                for done, columns in enumerate(split(self._columns, texts), 1):
                    yield from filter(None, [columns])
                    advance(f"Reading {source.name}", min(done * BLOCK_BYTES / max(source.size, 1), 1.0))
        except _BadLineError as bad:
            line = (
                self.above
                + self.skip
                + sum(one.text.count("\n") for one in islice(self._texts(), bad.block))
                + bad.line
            )
            fault, remedy = bad.as_typed
            raise DlsppError(f"Line {line:,} of {source.name} {fault}.", remedy) from None

    @property
    def _mark(self) -> str:
        return (self.dialect.separator or "").replace(BLANKS, "\t")

    def _texts(self) -> Generator[_Block, None, None]:
        number, skip, held = 0, self.skip, ""
        for text in self.texts():
            if skip:
                *skipped, text = text.split("\n", skip)
                skip -= len(skipped)
            # A cell in quotes may hold line breaks, so its row waits for the next block.
            end = _whole_rows(held)
            if end and "\n" in text:
                yield _Block(number, held[:end], False)
                number, held = number + 1, held[end:]
            held += text
        yield _Block(number, held, True)

    def _columns(self, block: _Block) -> list[Cells]:
        text = self._plain(block.text)
        if block.last:
            text, footer = without_footer(text, self._mark)
            self.left_out.update({(block.number, -place): line for place, line in enumerate(footer)})
        if block.last and self.dialect.ragged != "pad" and is_cut_off(text, self._mark):
            *above, last = text.split("\n")
            if self.dialect.ragged != "skip":
                remedy = f"Copy the file again once it is complete. {_SKIP_IT}"
                raise _BadLineError(block, len(above) + 1, f"seems cut off: '{last[-60:]}'", remedy)
            text, self.left_out[block.number, len(above) + 1] = text.removesuffix(last), last
        if text.isspace() or not text:
            return []
        columns = self._split_quickly(text)
        if columns is None:
            mended = io.StringIO()
            csv.writer(mended, delimiter=self._mark).writerows(self._even_rows(block, text))
            columns = self._split(mended.getvalue() or "\n", set())
        # In a single column, only a pair of quotes makes an empty row, and it stands for a missing value.
        return columns if self.width == 1 else without_empty_rows(columns)

    def _plain(self, text: str) -> str:
        """The text without what pyarrow would take for data. Every line keeps its number."""
        for heading in self.headings:
            if heading in text:
                text = re.sub(f"(?m)^{re.escape(heading)}", "\n", text)
        if self.width == 1:
            text = re.sub(r"(?m)^[ \t]+$", "", text)
        return tabbed(text) if self.dialect.separator == BLANKS else text

    def _split_quickly(self, text: str) -> list[Cells] | None:
        """None if the rows differ in length, or if quotes may have swallowed some."""
        for numeric in [set(self.numeric), set()] if self.numeric else [set()]:
            with suppress(pa.ArrowInvalid):
                columns = self._split(text, numeric)
                sound = '"' not in text or (len(columns[0]) >= text.count("\n") and f'{self._mark} "' not in text)
                return columns if sound else None
            self.numeric.clear()  # a file with words among its numbers would fail in every block
        return None

    def _split(self, text: str, numeric: set[int]) -> list[Cells]:
        types = {str(place): pa.float64() if place in numeric else pa.string() for place in range(self.width)}
        data = text.encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=self._mark, newlines_in_values='"' in text),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
        return [one.chunk(0) if one.num_chunks == 1 else pa.concat_arrays(one.chunks or [pa.nulls(0)]) for one in table]

    def _even_rows(self, block: _Block, text: str) -> Iterator[list[str]]:
        """The slow way: drop the odd rows that are harmless, and name the line of any other."""
        line, ragged = 1, self.dialect.ragged
        for end, row in split_rows(io.StringIO(text), self._mark):
            if any(cell.count(self._mark) >= self.width - 1 and "\n" in cell for cell in row):
                raise _BadLineError(block, line, "opens a quotation mark that is not closed", "Remove or double it.")
            fits = len(row) >= self.named_width and is_blank(row[self.width :])
            if fits or (ragged == "pad" and len(row) < self.width and not _is_remark(row)):
                yield [*row, *[""] * self.width][: self.width]
            elif ragged == "skip" or is_blank(row) or _is_remark(row):
                self.left_out.update({} if is_blank(row) else {(block.number, line): self._mark.join(row)})
            else:
                fault = f"has {counted(len(row), 'cell')}, not {self.width}: '{self._mark.join(row)[:60]}'"
                remedy = f"If the table is not understood, give --separator or --header-row. {_SKIP_IT}"
                raise _BadLineError(block, line, fault, remedy)
            line = end + 1


def _whole_rows(text: str) -> int:
    """The end of the last line that ends outside quotes, if that is near the end of the text."""
    end, odd = len(text), '"' in text and text.count('"') % 2 == 1
    for _ in range(100):
        if not odd:
            return end
        start = text.rfind("\n", 0, max(end - 1, 0)) + 1
        end, odd = start, text.count('"', start, end) % 2 == 0
    return len(text)


def _is_remark(row: list[str]) -> bool:
    """A comment, or an event that a logger writes between its rows: words, perhaps after a time."""
    cells = [cell.strip() for cell in row if cell.strip()]
    worded = bool(cells) and not is_value(cells[-1]) and not any(map(is_number, cells[1:]))
    return bool(cells) and (cells[0].startswith("#") or (worded and bool(re.search(r"[^\W\d]{3}", cells[-1]))))
