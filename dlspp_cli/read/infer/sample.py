"""A table's first rows, and what their content says of each column."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.read.convert.cells import (
    as_arrow,
    has_number_type,
    is_numeric,
    is_temporal,
    map_distinct,
    matches,
    some_texts,
    to_numbers,
    to_seconds,
)
from dlspp_cli.read.spelling.names import rank
from dlspp_cli.read.spelling.numbers import Spelling, decimal_mark, is_number, means_no_value, shared_unit
from dlspp_cli.read.spelling.stamps import stamp_kind
from dlspp_cli.read.tables.table import Block, Cells
from dlspp_cli.runtime.errors import DlsppError

STAMPS = ("stamp", "date", "clock")
ROWS = 200_000
#: So many rows of plain numbers make a column of numbers, whatever follows.
_ENOUGH = 2000
#: A number with grouped thousands is believed if the column's other values reach this share of it.
_NEAR = 1 / 30
_TEXTS_FOR_GROUPING = 500
_GROUPED, _WHOLE = re.compile(r"-?[1-9]\d{0,2}\.\d{3}"), re.compile(r"-?\d{1,3}")


def find_spelling(name: str, cells: Cells, decimal: str | None, certain: bool) -> Spelling:
    """Unless it is `certain`, the table's `decimal` mark yields to the column's own."""
    cells = as_arrow(cells[:ROWS])
    if has_number_type(cells) or (decimal == "." and is_numeric(cells[:200])):
        return Spelling(name, decimal, certain=certain)
    unit = shared_unit(texts := some_texts(cells))
    if certain:
        return Spelling(name, decimal, unit, certain)
    mark = decimal_mark(text.strip().removesuffix(unit) for text in texts) or decimal
    spelling = Spelling(
        name, mark or decimal_mark(some_texts(cells.unique(), 5000 * ("," in "".join(texts)) or 1)), unit
    )
    if spelling.mark != ",":
        return spelling
    sizes = np.abs(to_numbers(cells, spelling))[~matches(cells, r"^\s*[+-]?\d{1,3}\.\d{3}\s*$")]
    return replace(spelling, reach=float(np.fmax.reduce(sizes, initial=0.0)) / _NEAR)


def refuse_grouping(spelling: Spelling, cells: Cells, if_so: str) -> None:
    """Where no decimal comma shows it, 1.106 among whole numbers such as 980 may still be over a thousand."""
    if spelling.mark == "," or has_number_type(cells := as_arrow(cells[:ROWS])) or not _may_group(some_texts(cells)):
        return
    texts = [text.strip() for text in some_texts(cells, _TEXTS_FOR_GROUPING)]
    pointed, whole = ([text for text in texts if form.fullmatch(text)] for form in (_GROUPED, _WHOLE))
    if pointed and whole and _may_group(texts):
        sizes, largest = [abs(float(text)) for text in pointed], max(abs(int(text)) for text in whole)
        # As thousands, they go on where the whole numbers stop. As decimals, they lie far below those.
        if 1000 * min(sizes) < 3 * largest and 10 * max(sizes) < largest:
            raise DlsppError(
                f"In column {spelling.column}, the point in '{pointed[0]}' may group thousands, beside {largest}.",
                f"If it does, {if_so}; if not, add --decimal point.",
            )


def _may_group(texts: list[str]) -> bool:
    return all(_GROUPED.fullmatch(text.strip()) or _WHOLE.fullmatch(text.strip()) for text in filter(is_number, texts))


class Sample:
    """Questions are answered when they are first asked, so that a plain table costs little.

    `further` gives all the blocks of the input, for what the first rows leave open.
    """

    def __init__(self, block: Block, decimal: str | None, further: Callable[[], Iterable[Block]] = tuple) -> None:
        self.columns = {name: as_arrow(cells[:ROWS]) for name, cells in block.items()}
        self.rows = len(next(iter(self.columns.values())))
        self.decimal, self.further = decimal, further
        self.kind, self.codes, self.values = cache(self._kind), cache(self._codes), cache(self._values)

    def texts(self, name: str, count: int = 60) -> list[str]:
        """Some of the column's distinct cells."""
        return some_texts(self.columns[name].unique(), count)

    def groups(self, *names: str | None) -> Ints:
        """A number for each row, the same where all the named columns are."""
        groups = np.zeros(self.rows, np.intp)
        for name in filter(None, names):
            groups = np.unique(groups * (self.rows + 1) + self.codes(name) + 1, return_inverse=True)[1]
        return groups

    def count(self, *names: str | None) -> int:
        """The distinct combinations of some columns."""
        return int(self.groups(*names).max()) + 1

    def runs(self, name: str) -> int:
        """The stretches of rows with one value."""
        codes = self.codes(name)
        return 1 + int(np.count_nonzero(np.diff(codes[codes >= 0])))

    def is_whole(self, name: str) -> bool:
        return self.kind(name) == "number" and not np.any(np.nan_to_num(self.values(name)) % 1)

    def steps(self, name: str, groups: Ints, ordered: bool = False) -> Floats:
        """The changes from row to row within each group, as they stand or once they are `ordered`."""
        values = self.values(name)
        order = np.lexsort((values, groups)) if ordered else np.argsort(groups, kind="stable")
        order = order[np.isfinite(values[order])]
        return np.extract(np.diff(groups[order]) == 0, np.diff(values[order]))

    def rises(self, name: str, groups: Ints) -> bool:
        steps = self.steps(name, groups)
        return len(steps) > 0 and bool(np.mean(steps > 0) >= 0.95)

    def counts_evenly(self, name: str, groups: Ints) -> bool:
        """Whether each group's values, in whatever order, lie evenly apart, but for a few holes."""
        steps = np.sort(self.steps(name, groups, ordered=True))
        usual = steps[len(steps) // 2] if len(steps) > 1 else 0.0
        return bool(usual > 0 and np.mean(np.abs(steps - usual) <= 0.02 * usual) >= 0.8 and np.mean(steps == 0) < 0.05)

    def _kind(self, name: str) -> str:
        """'number', 'text', 'empty', or one of STAMPS."""
        cells = self.columns[name]
        if cells.null_count == len(cells):
            return "empty"
        dated = rank(name, "time") in (0, 1)
        if not dated and cells[:_ENOUGH].null_count < len(cells[:_ENOUGH]) and is_numeric(cells[:_ENOUGH]):
            return "number"
        texts = self.texts(name)
        if is_temporal(cells) and not any(map(stamp_kind, texts)):
            return "clock"
        numbers = [text for text in texts if is_number(text)]
        # 20240314 is a date only where the name says so, and 202403141030 in any column of times.
        digits = r"\d{8}|\d{12}|\d{14}" if rank(name, "time") == 1 else r"\d{12}|\d{14}"
        compact = dated and all(re.fullmatch(digits, text.strip()) and stamp_kind(text) for text in numbers)
        kinds = [kind for text in texts if (compact or text not in numbers) and (kind := stamp_kind(text))]
        if 2 * len(kinds) > len(texts):
            return next(kind for kind in STAMPS if kind in kinds)
        usual = some_texts(cells)
        mostly_numbers = 2 * len(numbers) >= len(texts) or 2 * sum(map(is_number, usual)) > len(usual)
        if mostly_numbers or shared_unit(texts) or (numbers and any(map(means_no_value, texts))):
            return "number" if texts else "empty"
        return "text"

    def _codes(self, name: str) -> Ints:
        """A number for each distinct text, and -1 for an empty cell."""
        seen: dict[str, int] = {}
        codes = map_distinct(self.columns[name], lambda text: seen.setdefault(text.strip(), len(seen)))
        return np.nan_to_num(codes, nan=-1).astype(np.intp)

    def _values(self, name: str) -> Floats:
        cells = self.columns[name]
        if self.kind(name) not in STAMPS:
            spelling = find_spelling(name, cells, self.decimal or ".", False)
            return to_numbers(cells, replace(spelling, reach=np.inf))
        readings = (to_seconds(cells, order) for order in ("dmy", "mdy"))
        return min(readings, key=lambda seconds: int(np.isnan(seconds).sum()))
