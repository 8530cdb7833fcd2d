"""The rows of a text table, split into columns a block at a time."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.csv

from dlspp_cli.read.sources import Source, readable
from dlspp_cli.read.tables.cells import without_empty_rows
from dlspp_cli.read.tables.header import is_blank
from dlspp_cli.read.tables.table import Cells
from dlspp_cli.read.text.dialect import BLANKS, split_rows, tabbed
from dlspp_cli.read.text.ending import is_cut_off, without_footer
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import counted
from dlspp_cli.runtime.parallel import ahead
from dlspp_cli.runtime.progress import advance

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
    """The data of a text table, below `skip` lines.

    A row has `width` cells, or `named_width` if the last has no name. The lines in `headings` come again where files
    were joined end to end. `footer` and `numeric` are those of the `Table`.
    """

    source: Source
    encoding: str
    separator: str
    width: int
    named_width: int
    skip: int
    headings: tuple[str, ...]
    footer: list[str] = field(default_factory=list)
    numeric: set[int] = field(default_factory=set)

    def blocks(self) -> Iterator[list[Cells]]:
        """The columns of each block. A long file is split on all cores."""
        source = self.source
        split = ahead if source.size > BLOCK_CHARACTERS else map
        try:
            with readable(source), closing(self._texts()) as texts:
                for done, columns in enumerate(split(self._columns, texts), 1):
                    yield from filter(None, [columns])
                    advance(f"Reading {source.name}", min(done * BLOCK_CHARACTERS / max(source.size, 1), 1.0))
        except _BadLineError as bad:
            line = self.skip + sum(one.text.count("\n") for one in islice(self._texts(), bad.block)) + bad.line
            raise DlsppError(f"Line {line:,} of {source.name} {bad.cause}.", bad.remedy) from None

    @property
    def _mark(self) -> str:
        return self.separator.replace(BLANKS, "\t")

    def _texts(self) -> Generator[_Block, None, None]:
        with io.TextIOWrapper(self.source.open(), self.encoding) as stream:
            for _ in range(self.skip):
                read_lines(self.source, stream)
            number, following = 0, self._whole_rows(stream)
            while text := following:
                following = self._whole_rows(stream)
                yield _Block(number, text, not following)
                number += 1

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
            text = without_footer(text, self._mark, self.footer)
        if block.last and is_cut_off(text, self._mark):
            *above, last = text.split("\n")
            remedy = "Export the file again, or remove that line. If the line is whole, end it with a line break."
            raise _BadLineError(block, len(above) + 1, f"seems cut off: '{last[-60:]}'", remedy)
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
        line = 1
        for end, row in split_rows(io.StringIO(text), self._mark):
            if any(cell.count(self._mark) >= self.width - 1 and "\n" in cell for cell in row):
                raise _BadLineError(block, line, "opens a quotation mark that is not closed", "Remove or double it.")
            if len(row) == self.width or (len(row) >= self.named_width and is_blank(row[self.width :])):
                yield [*row, ""][: self.width]
            elif not is_blank(row) and not row[0].startswith("#"):
                fault = f"has {counted(len(row), 'cell')}, not {self.width}: '{self._mark.join(row)[:60]}'"
                raise _BadLineError(block, line, fault, "Mend or remove that line, or export the file again.")
            line = end + 1
