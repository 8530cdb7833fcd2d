"""A table with a row a batch, such as a lab's export → what it says of each batch of the data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dlspp_cli.data.facts import Fact
from dlspp_cli.maths.arrays import Floats, median
from dlspp_cli.read.codes import is_far_code
from dlspp_cli.read.convert.cells import as_arrow, text_at, to_numbers
from dlspp_cli.read.infer.sample import Sample, find_spelling, refuse_grouping
from dlspp_cli.read.load import open_tables
from dlspp_cli.read.missing import blank_out, numeric_codes
from dlspp_cli.read.settings import DATE_ORDERS, ReadSettings
from dlspp_cli.read.spelling.labels import label_key
from dlspp_cli.read.spelling.names import match, rank, tidy
from dlspp_cli.read.spelling.numbers import Spelling, given_mark, means_no_value
from dlspp_cli.read.spelling.stamps import parse_stamp, stamp_kind
from dlspp_cli.read.tables.table import Cells, Table
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import listing

_MOST_ROWS = 200_000
_CENSORED = re.compile(r"(?:([<≤])|[>≥])=?(.+)")


@dataclass(frozen=True)
class FactTable:
    """`names` has each row's batch, as the column `key` spells it. Cells are converted only when they are asked for."""

    table: Table
    key: str
    names: tuple[str, ...]
    cells: dict[str, Cells]
    settings: ReadSettings

    @property
    def columns(self) -> list[str]:
        return [name for name in self.cells if name != self.key]

    def is_numeric(self, column: str) -> bool:
        return Sample({column: self.cells[column]}, self.table.dialect.decimal).kind(column) in ("number", "empty")

    def partners(self, batches: Sequence[str]) -> dict[str, int]:
        return partners(batches, self.names)

    def fact(self, column: str, rows: dict[str, int]) -> Fact:
        """Of the batches that have these `rows`."""
        cells, unit = self.cells[column], self.table.units[self.table.names.index(column)]
        texts = {batch: tidy(text_at(cells, row)) for batch, row in rows.items()}
        if not self.is_numeric(column):
            values = {batch: text for batch, text in texts.items() if text and not means_no_value(text)}
            return Fact(column, "", values, numeric=False)
        mark = self.table.dialect.decimal or given_mark(self.settings.decimal)
        spelling = find_spelling(column, cells, mark, certain=False)
        if not self.settings.decimal:
            refuse_grouping(spelling, cells, "save the outcomes without it")
        numbers = blank_out(to_numbers(cells, spelling), numeric_codes(self.settings))
        self._refuse_codes(column, numbers)
        known = {batch: float(numbers[row]) for batch, row in rows.items() if not np.isnan(numbers[row])}
        limits = _limits(texts, numbers[~np.isnan(numbers)], spelling)
        known |= limits
        unread = Counter(text for batch, text in texts.items() if text and batch not in known).most_common()
        return Fact(column, unit or spelling.unit, known, True, tuple(text for text, _ in unread), tuple(limits))

    def _refuse_codes(self, column: str, numbers: Floats) -> None:
        if "none" not in self.settings.missing and (coded := np.flatnonzero(is_far_code(numbers))).size:
            code = repr(float(numbers[coded[0]])).removesuffix(".0")
            raise DlsppError(
                f"In {self.table.source}, {column} is {code} for batch {self.names[coded[0]]}, far from the others.",
                f"If that stands for a missing value, add --missing={code}; if it is a result, --missing=none.",
            )


def _limits(texts: dict[str, str], measured: Floats, spelling: Spelling) -> dict[str, float]:
    """The limit of each result such as <0.5. To leave those out would hide one end of the outcomes.

    One that half the measured results would meet as well says too little.
    """
    middle, limits = float(median(measured)) if len(measured) else np.nan, {}
    for batch, text in texts.items():
        if censored := _CENSORED.fullmatch(text):
            limit = spelling.number(censored[2])
            if limit <= middle if censored[1] else limit >= middle:
                limits[batch] = limit
    return limits


class Sheet(NamedTuple):
    """A table as it was read, before it is known which column names the batches."""

    table: Table
    cells: dict[str, Cells]


def read_sheets(source: Any) -> list[Sheet]:
    """Of a file or a DataFrame."""
    return [Sheet(table, _columns(table)) for table in open_tables(source)]


def facts_in(
    sheets: Sequence[Sheet], batches: Sequence[str], settings: ReadSettings, batch_column: str | None
) -> FactTable:
    """The sheet with a row for most of the `batches`.

    The reading options describe the data, so only its codes hold here, and its decimal mark where this shows none.
    """
    tables = [_keyed(sheet, batches, settings, batch_column) for sheet in sheets]
    found = max(tables, key=lambda one: (not _repeated(one.names), len(one.partners(batches))))
    if repeated := _repeated(found.names):
        raise DlsppError(
            f"In {found.table.source}, the column {found.key} names a batch more than once: {listing(repeated)}.",
            "Keep one row for each batch, such as the mean of its results.",
        )
    return found


def partners(batches: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    """Each batch's row: that of its very name, or else the only one that is but spelled otherwise.

    'b7' is 'B007', and '7.0' is '7'. A log's batches are named by their starts, in any spelling of the time.
    """
    dated = bool(batches) and stamp_kind(batches[0]) == "stamp"
    keys = [partial(_moment, order=order) for order in DATE_ORDERS] if dated else [_name_key]
    return max((_paired(batches, names, key) for key in keys), key=len)


def _paired(batches: Sequence[str], names: Sequence[str], key: Callable[[str], str]) -> dict[str, int]:
    exact = {name: row for row, name in enumerate(names) if name}
    free = {name: key(name) for name in exact.keys() - set(batches)}
    lone = {batch: key(batch) for batch in batches if batch not in exact}
    rows, counts = {own: exact[name] for name, own in free.items()}, Counter([*free.values(), *lone.values()])
    alike = {batch: rows[own] for batch, own in lone.items() if own in rows and counts[own] == 2}
    return {batch: exact[batch] for batch in batches if batch in exact} | alike


def _moment(text: str, order: str) -> str:
    return str(parse_stamp(text, order)) if stamp_kind(text) == "stamp" else _name_key(text)


def _name_key(text: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)", "", label_key(text))


def _keyed(sheet: Sheet, batches: Sequence[str], settings: ReadSettings, batch_column: str | None) -> FactTable:
    table, cells = sheet
    texts = {name: tuple(tidy(text_at(own, row)) for row in range(len(own))) for name, own in cells.items()}
    matched = {name: len(partners(batches, own)) for name, own in texts.items()}
    same = match(batch_column or "", list(cells))
    tiers = {name: -1 if name == same else rank(name, "batch") for name in cells}
    named = {name: tier for name, tier in tiers.items() if tier is not None}
    # A name counts before the content, as a column of sample numbers may match numbered batches by chance.
    if candidates := [name for name in named if matched[name]]:
        key = min(candidates, key=lambda name: (max(named[name], 1), -matched[name]))
    else:
        distinct = [name for name in cells if not _repeated(texts[name])]
        candidates = [name for name in distinct if matched[name]]
        key = max(
            candidates or named or [name for name in cells if matched[name]] or distinct or cells,
            key=matched.__getitem__,
        )
        if rivals := [name for name in candidates if 2 * matched[name] > matched[key] and texts[name] != texts[key]]:
            cause = f"In {table.source}, both {key} and {rivals[0]} might name the batches."
            raise DlsppError(cause, "Call the right column 'batch'.")
    return FactTable(table, key, texts[key], cells, settings)


def _columns(table: Table) -> dict[str, Cells]:
    blocks, rows = [], 0
    for block in table.blocks():
        blocks.append(block)
        if (rows := rows + len(block[0])) > _MOST_ROWS:
            break  # it has no row a batch, which its repeated names will show
    if len(blocks) == 1:
        return dict(zip(table.names, blocks[0], strict=True))
    parts = [[as_arrow(block[place]) for block in blocks] or [as_arrow([])] for place in range(len(table.names))]
    return dict(zip(table.names, map(pa.concat_arrays, parts), strict=True))


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if name and count > 1]
