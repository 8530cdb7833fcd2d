"""Whole columns of cells → NumPy arrays.

pyarrow imports pandas, which takes longer than most runs, whenever it makes an array or scalar from Python values
or calls `to_numpy`. So data crosses between the two libraries as buffers.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.read.spelling.numbers import PLAIN, decimal_mark, is_doubtful, parse_number
from dlspp_cli.read.spelling.stamps import parse_stamp
from dlspp_cli.read.tables.table import Cells
from dlspp_cli.runtime.errors import DlsppError

_TICKS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_time_of_day = lru_cache(2**17)(parse_stamp)  # every second of the day fits


def is_numeric(cells: Cells) -> bool:
    """Whether the cells are numbers by their type, or all plainly written ones."""
    try:
        return _typed_numbers(cells) or (cells.type == pa.string() and len(_floats(cells)) > 0)
    except pa.ArrowInvalid:
        return False


def is_temporal(cells: Cells) -> bool:
    return bool(pa.types.is_temporal(cells.type))


def some_texts(cells: Cells, count: int = 60) -> list[str]:
    """Up to about `count` of the cells that are not empty, from all over the column."""
    filled = cells.drop_null()
    texts = _as_text(filled[:: max(1, len(filled) // count)]).to_pylist()
    return [text for text in texts if text.strip()]


def to_numbers(cells: Cells, name: str, decimal: str | None, unit: str = "", certain: bool = False) -> Floats:
    """NaN for what is no number. Unless it is `certain`, the table's `decimal` mark yields to the column's own."""
    if _typed_numbers(cells):
        return _floats(cells)
    cells = _as_text(cells)
    if decimal != ",":
        with suppress(pa.ArrowInvalid):
            return _floats(cells)
    cells = pc.utf8_trim_whitespace(pc.replace_substring(cells, unit, "") if unit else cells)
    decimal = decimal if certain else decimal_mark(some_texts(cells)) or decimal
    # With a decimal comma, a point may group thousands: such cells are kept from the quick way.
    quick = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".") if decimal == "," else cells
    plain = _floats(pc.match_substring_regex(quick, f"^{PLAIN}$")) == 1
    odd = _rows(cells, ~plain)
    if decimal is None:
        decimal = _evident_decimal(odd, _rows(cells, plain), name)

    def parse(text: str) -> float:
        if certain and decimal_mark([text]) not in (None, decimal):
            given, other = ("comma", "point") if decimal == "," else ("point", "comma")
            raise DlsppError(
                f"In column {name}, '{text}' has a decimal {other}, against --decimal {given}.",
                f"Give --decimal {other}, or leave the option out.",
            )
        return parse_number(text, decimal)

    values = np.empty(len(cells))
    values[plain] = _floats(_rows(quick, plain))
    values[~plain] = map_distinct(odd, parse)
    return values


def require_evident_grouping(cells: Cells, values: Floats, name: str) -> None:
    """Among decimal commas, 49.912 is read as 49912. That needs a sign from the rest of its column."""
    if _typed_numbers(cells) or not (large := np.abs(values) >= 1000).any():
        return
    texts = _as_text(cells)
    doubtful = large & (_floats(pc.match_substring_regex(texts, r"^\s*[+-]?\d{1,3}\.\d{3}\s*$")) == 1)
    others = np.abs(values[~doubtful & np.isfinite(values)])
    if doubtful.any() and others.max(initial=0) < np.abs(values[doubtful]).min() / 30:
        raise DlsppError(
            f"In column {name}, the point in '{text_at(texts, int(doubtful.argmax()))}' may be a decimal mark or may "
            "group thousands, as the table has decimal commas.",
            "If it groups thousands, give --decimal comma; if not, use one decimal mark throughout.",
        )


def to_seconds(cells: Cells, orders: Sequence[str]) -> list[Floats]:
    """For each date order: timestamps as seconds since 1970, times of day or durations as seconds, and else NaN."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type):
        return [_floats(cells.cast(pa.int64())) / _TICKS[cells.type.unit]] * len(orders)
    cells = _as_text(cells)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            cells[:8].cast(pa.timestamp("us", zone))  # failing is slow, so it is tried on a few cells first
            return to_seconds(cells.cast(pa.timestamp("us", zone)), orders)
    # Few days and few times of day make up many timestamps, so the two are parsed apart.
    parts = pc.extract_regex(cells, r"^(?P<day>[^:]*\d)[ T]+(?P<clock>\d\d?:\d\d[\d:.,]*(?: ?[AP]M)?)$")
    day, clock = parts.flatten()
    time_of_day, readings = map_distinct(clock, _time_of_day), []
    for parse in (partial(parse_stamp, order=order) for order in orders):
        seconds = map_distinct(day, parse) + time_of_day
        other = np.isnan(seconds)
        seconds[other] = map_distinct(cells, parse, other)
        readings.append(seconds)
    return readings


def map_distinct(cells: Cells, convert: Callable[[str], float], where: Mask | None = None) -> Floats:
    """`convert` of each cell's text, called once for each distinct one; NaN for an empty cell."""
    encoded = (cells if where is None else _rows(cells, where)).dictionary_encode()
    converted = np.array([*map(convert, _as_text(encoded.dictionary).to_pylist()), np.nan])
    return converted[np.nan_to_num(_floats(encoded.indices), nan=-1).astype(np.intp)]


def count_texts(cells: Cells, where: Mask) -> Counter[str]:
    """How often the commonest texts stand in some rows."""
    counts = _as_text(_rows(cells, where).drop_null()).value_counts()[:1000]
    return Counter({item["values"].strip(): item["counts"] for item in counts.to_pylist() if item["values"].strip()})


def text_at(cells: Cells, row: int) -> str:
    return str(_as_text(cells[row : row + 1])[0].as_py() or "").strip()


def empty_cells(count: int) -> Cells:
    return pa.nulls(count, pa.string())


def without_empty_rows(columns: list[Cells]) -> list[Cells]:
    if not all(column.null_count for column in columns):
        return columns
    filled = reduce(pc.or_, (column.is_valid() for column in columns))
    return [column.filter(filled) for column in columns]


def _evident_decimal(odd: Cells, plain: Cells, name: str) -> str | None:
    texts = odd.drop_null().unique()[:5000].to_pylist()
    decimal = decimal_mark(texts + some_texts(plain))
    if decimal is None and (doubtful := next(filter(is_doubtful, texts), None)):
        raise DlsppError(
            f"In column {name}, the comma in '{doubtful}' may be a decimal mark or may group thousands.",
            "Say which with --decimal comma or --decimal point.",
        )
    return decimal


def _typed_numbers(cells: Cells) -> bool:
    return bool(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type))


def _as_text(cells: Cells) -> Cells:
    return cells if cells.type == pa.string() else cells.cast(pa.string())


def _rows(cells: Cells, where: Mask) -> Cells:
    bits = pa.py_buffer(np.packbits(where, bitorder="little"))
    return cells.filter(pa.Array.from_buffers(pa.bool_(), len(where), [None, bits]))


def _floats(cells: Cells) -> Floats:
    numbers: Any = cells.cast(pa.float64(), safe=False)
    if not len(numbers):
        return np.empty(0)
    valid, data = numbers.buffers()
    rows = slice(numbers.offset, numbers.offset + len(numbers))
    values = np.frombuffer(data, np.float64, rows.stop)[rows]
    if not numbers.null_count:
        return values
    return np.where(np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")[rows], values, np.nan)
