"""The rows of a text table, split into columns a block at a time."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import Note, counted
from dlspp_cli.parallel import ahead
from dlspp_cli.progress import advance
from dlspp_cli.read.cells import without_empty_rows
from dlspp_cli.read.dialect import BLANKS, split_rows, tabbed
from dlspp_cli.read.ending import check_ending
from dlspp_cli.read.header import is_blank
from dlspp_cli.read.sources import Source, readable
from dlspp_cli.read.table import Cells

BLOCK_CHARACTERS = 4 * 2**20
_LONGEST_LINE = 2**26


def read_lines(source: Source, stream: IO[str], characters: int = 0) -> str:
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


class _Block(NamedTuple):
    """`line` lines lie above it."""

    line: int
    text: str
    last: bool


@dataclass(frozen=True)
class Body:
    """The data of a text table, below `skip` lines.

    A row has `width` cells, or `named_width` if the last has no name. The lines in `headings` come again where files
    were joined end to end. `notes` and `numeric` are those of the `Table`.
    """

    source: Source
    encoding: str
    separator: str
    width: int
    named_width: int
    skip: int
    headings: tuple[str, ...]
    notes: list[Note]
    numeric: set[int] = field(default_factory=set)

    def blocks(self) -> Iterator[list[Cells]]:
        """The columns of each block. A long file is split on all cores."""
        size = self.source.size
        with readable(self.source):
            split = (
                ahead(self._columns, self._texts()) if size > BLOCK_CHARACTERS else map(self._columns, self._texts())
            )
            for done, columns in enumerate(split, 1):
                yield from filter(None, [columns])
                advance(f"Reading {self.source.name}", min(done * BLOCK_CHARACTERS / max(size, 1), 1.0))

    @property
    def _mark(self) -> str:
        return self.separator.replace(BLANKS, "\t")

    def _texts(self) -> Iterator[_Block]:
        with io.TextIOWrapper(self.source.open(), self.encoding) as stream:
            for _ in range(self.skip):
                read_lines(self.source, stream)
            line, following = self.skip, self._whole_rows(stream)
            while text := following:
                following = self._whole_rows(stream)
                yield _Block(line, text, not following)
                line += _line_breaks(text)

    def _whole_rows(self, stream: IO[str]) -> str:
        """A cell in quotes may hold line breaks."""
        text = read_lines(self.source, stream, BLOCK_CHARACTERS)
        open_quote = '"' in text and text.count('"') % 2
        for _ in range(100):
            if not open_quote:
                break
            line = read_lines(self.source, stream)
            text, open_quote = text + line, not line.count('"') % 2
        return text

    def _columns(self, block: _Block) -> list[Cells]:
        text = self._plain(block.text)
        if block.last:
            text = check_ending(text, self._mark, self.source.name, block.line, self.notes)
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
        text = text.replace("\ufeff", "")
        for heading in self.headings:
            if heading in text:
                text = re.sub(f"(?m)^{re.escape(heading)}", "\n", text)
        if self.width == 1:
            text = re.sub(r"(?m)^[ \t]+$", "", text)
        return tabbed(text) if self.separator == BLANKS else text

    def _split_quickly(self, text: str) -> list[Cells] | None:
        """None if the rows differ in length, or if quotes may have swallowed some."""
        for numeric in [set(self.numeric), set()] if self.numeric else [set()]:
            with suppress(pa.ArrowInvalid):
                columns = self._split(text, numeric)
                sound = '"' not in text or (len(columns[0]) >= _line_breaks(text) and f'{self._mark} "' not in text)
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
        line = 1
        for end, row in split_rows(io.StringIO(text), self._mark):
            if any(cell.count(self._mark) >= self.width - 1 and "\n" in cell for cell in row):
                raise self._refusal(block, line, "opens a quotation mark that is not closed", "Remove or double it.")
            if len(row) == self.width or (len(row) >= self.named_width and is_blank(row[self.width :])):
                yield [*row, ""][: self.width]
            elif not is_blank(row) and not row[0].startswith("#"):
                fault = (
                    f"has {counted(len(row), 'cell')} where the table has {self.width}: '{self._mark.join(row)[:60]}'"
                )
                raise self._refusal(block, line, fault, "Mend or remove that line, or export the file again.")
            line = end + 1

    def _refusal(self, block: _Block, line: int, fault: str, remedy: str) -> DlsppError:
        return DlsppError(f"Line {block.line + line:,} of {self.source.name} {fault}.", remedy)


def _line_breaks(text: str) -> int:
    """Several times as fast as `str.count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == 10))
