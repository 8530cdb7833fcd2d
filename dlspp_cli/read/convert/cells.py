"""Whole columns of cells → NumPy arrays.

What a cell means is said in `spelling/`, one text at a time, and that is all a short list of cells needs. For long
columns, pyarrow gives the same more quickly. It imports pandas, which takes longer than most runs, whenever it makes
an array or scalar from Python values or calls `to_numpy`. So data crosses between the two libraries as buffers.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial, reduce
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.read.spelling.labels import number_label
from dlspp_cli.read.spelling.numbers import PLAIN, Spelling
from dlspp_cli.read.spelling.stamps import parse_stamp, parse_time
from dlspp_cli.read.tables.table import Cells

_TICKS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_time_of_day = lru_cache(2**17)(parse_stamp)  # every second of the day fits


def to_numbers(cells: Cells, spelling: Spelling) -> Floats:
    """NaN for what is no number."""
    if isinstance(cells, list):
        with suppress(TypeError, ValueError):
            if spelling.mark != "," and "_" not in "".join(cells):  # Python would read 1_0 as 10
                return np.fromiter(map(float, cells), np.float64, len(cells))
        return np.array([spelling.number(cell) if isinstance(cell, str) else cell for cell in cells], np.float64)
    if has_number_type(cells):
        return _floats(cells)
    cells = _as_text(cells)
    if spelling.mark != ",":
        with suppress(pa.ArrowInvalid):
            return _floats(cells)
    quick = pc.utf8_trim_whitespace(pc.replace_substring(cells, spelling.unit, "") if spelling.unit else cells)
    if spelling.mark == ",":  # a point may then group thousands: such cells are kept from the quick way
        quick = pc.replace_substring(pc.replace_substring(quick, ".", "_"), ",", ".")
    plain = matches(quick, f"^{PLAIN}$")
    values = np.empty(len(cells))
    values[plain] = _floats(_rows(quick, plain))
    values[~plain] = map_distinct(cells, spelling.number, ~plain)
    return values


def to_seconds(cells: Cells, order: str, time_format: str | None = None) -> Floats:
    """Timestamps as seconds since 1970, times of day or durations as seconds, and else NaN."""
    parse = partial(parse_time, order=order, time_format=time_format)
    if not isinstance(cells, list) and (pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type)):
        return _floats(cells.cast(pa.int64())) / _TICKS[cells.type.unit]
    if isinstance(cells, list) or time_format or has_number_type(cells):
        return map_distinct(cells, parse)
    cells = pc.utf8_trim_whitespace(_as_text(cells))
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            cells[:8].cast(pa.timestamp("us", zone))  # failing is slow, so it is tried on a few cells first
            return to_seconds(cells.cast(pa.timestamp("us", zone)), order)
    # Few days and few times of day make up many timestamps, so the two are parsed apart.
    parts = pc.extract_regex(cells, r"^(?P<day>[^:]*\d)[ T]+(?P<clock>\d\d?:\d\d[\d:.,]*(?: ?[AP]M)?)$")
    day, clock = parts.flatten()
    seconds = map_distinct(day, parse) + map_distinct(clock, _time_of_day)
    seconds[np.isnan(seconds)] = map_distinct(cells, parse, np.isnan(seconds))
    return seconds


def map_distinct(cells: Cells, convert: Callable[[str], float], where: Mask | None = None) -> Floats:
    """`convert` of each cell's text, in the order in which they first come; NaN for an empty cell."""
    cells = cells if where is None else _rows(cells, where)
    if isinstance(cells, list):
        texts = _texts(cells)
        known = {text: convert(text) if text else np.nan for text in dict.fromkeys(texts)}
        return np.fromiter(map(known.__getitem__, texts), np.float64, len(texts))
    encoded = cells.dictionary_encode()
    converted = np.array([*map(convert, _texts(encoded.dictionary)), np.nan], np.float64)
    return converted[np.nan_to_num(_floats(encoded.indices), nan=-1).astype(np.intp)]


def is_written(cells: Cells, where: Mask) -> Mask:
    """Which of some rows are not empty."""
    written = where.copy()
    written[where] = map_distinct(cells, lambda text: bool(text.strip()), where) == 1
    return written


def count_texts(cells: Cells, where: Mask) -> Counter[str]:
    """How often the commonest texts stand in some rows."""
    counts = as_arrow(_rows(cells, where)).drop_null().value_counts()[:1000]
    pairs = zip(map(str.strip, _texts(counts.field("values"))), counts.field("counts").to_pylist(), strict=True)
    return Counter(dict(pairs))


def some_texts(cells: Cells, count: int = 60) -> list[str]:
    """Up to about `count` of the cells that are not empty, from all over the column."""
    filled = as_arrow(cells).drop_null()
    return [text for text in _texts(filled[:: max(1, len(filled) // count)]) if text.strip()]


def text_at(cells: Cells, row: int) -> str:
    return _texts(cells[row : row + 1])[0].strip()


def matches(cells: Cells, pattern: str) -> Mask:
    return np.asarray(_floats(pc.match_substring_regex(_as_text(cells), pattern)) == 1)


def is_numeric(cells: Cells) -> bool:
    """Whether the cells are numbers by their type, or all plainly written ones."""
    try:
        return has_number_type(cells) or (cells.type == pa.string() and len(_floats(cells)) > 0)
    except pa.ArrowInvalid:
        return False


def has_number_type(cells: Cells) -> bool:
    return bool(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type))


def is_temporal(cells: Cells) -> bool:
    return bool(pa.types.is_temporal(cells.type))


def as_arrow(cells: Cells) -> Cells:
    """A list as a column of text."""
    if not isinstance(cells, list):
        return cells
    encoded = [text.encode(errors="replace") for text in _texts(cells)]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [_bits(np.diff(ends) > 0), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers)


def number_cells(values: Sequence[float]) -> Cells:
    """NaN is an empty cell. Anything but a number is a TypeError."""
    numbers = np.frombuffer(array("d", values))
    return pa.Array.from_buffers(pa.float64(), len(numbers), [_bits(~np.isnan(numbers)), pa.py_buffer(numbers)])


def empty_cells(count: int) -> Cells:
    return pa.nulls(count, pa.string())


def without_empty_rows(columns: list[Cells]) -> list[Cells]:
    if not all(column.null_count for column in columns):
        return columns
    filled = reduce(pc.or_, (column.is_valid() for column in columns))
    return [column.filter(filled) for column in columns]


def _texts(cells: Cells) -> list[str]:
    """A whole number is written as one, though it is stored as a float."""
    if isinstance(cells, list):
        return [cell if isinstance(cell, str) else number_label(cell) for cell in cells]
    texts = [text or "" for text in _as_text(cells).to_pylist()]
    if pa.types.is_floating(cells.type):
        return [number_label(float(text)) if "e+" in text else text for text in texts]
    return texts


def _as_text(cells: Cells) -> Cells:
    return cells if cells.type == pa.string() else cells.cast(pa.string())


def _bits(mask: Mask) -> Any:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def _rows(cells: Cells, where: Mask) -> Cells:
    if isinstance(cells, list):
        return list(compress(cells, where.tolist()))
    return cells.filter(pa.Array.from_buffers(pa.bool_(), len(where), [None, _bits(where)]))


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
