"""Tables and records as text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from dlspp_cli.data.batches import Roles

Columns = Mapping[str, Sequence[Any]]
Record = dict[str, Any]
#: Words for the 0-based samples [start, end).
SpanText = Callable[[int, int], str]
#: Columns that are still being added to.
ColumnLists = dict[str, list[Any]]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.]+")
_FIGURE = re.compile(r".*%|\d+–\d+|-?\d+\.\d+")
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"}


def inert(value: Any) -> Any:
    """A cell that a spreadsheet shows as it is, where it would otherwise run it as a formula."""
    if not isinstance(value, str):
        return value
    text = value.translate(_CONTROLS)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    """Rows as CSV, with numbers at full precision and None as an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def csv_text(columns: Columns) -> str:
    return csv_lines([list(columns)]) + csv_lines(zip(*columns.values(), strict=True))


def json_text(record: Mapping[str, Any]) -> str:
    """NumPy's arrays and numbers are written as Python's."""
    return json.dumps(record, indent=2, allow_nan=False, default=lambda value: value.tolist()) + "\n"


def as_records(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_columns(records: Sequence[Mapping[str, Any]], names: Iterable[str] = ()) -> ColumnLists:
    """Without `names`, they are those of the first record."""
    return {name: [record[name] for record in records] for name in names or records[0]}


def sample_span(start: int, end: int) -> str:
    return f"samples {start + 1}–{end}"


def readable(value: Any) -> str:
    """A value for people: four significant digits, but every whole digit."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"
    return "" if value is None else str(value)


def amount(value: float, unit: str, digits: int) -> str:
    """'0.5 °C', to so many significant digits."""
    return f"{readable(float(f'{value:.{digits}g}'))} {unit}".rstrip()


def cell_lines(value: Any) -> list[str]:
    """A table cell for people; a tuple has a line for each item."""
    return [readable(item) for item in (value if isinstance(value, tuple) else [value])]


def side(values: Iterable[Any]) -> Literal["left", "right"]:
    """Where a column is aligned: text on the left, numbers, ranges and percentages on the right."""
    numbers = all(_FIGURE.fullmatch(value) for value in values if isinstance(value, str))
    return "right" if numbers and not any(isinstance(value, tuple) for value in values) else "left"


def name_and_unit(column: str, unit: str = "") -> tuple[str, str]:
    """'flow [L/h]' is flow in L/h. Round brackets often hold no unit, so they count only where `unit` says so."""
    if ending := re.fullmatch(rf"(.*\S)\s*(?:\[([^][]+)\]|\(({re.escape(unit) or 's|sec|min|h|hr|d'})\))", column):
        return ending[1], ending[2] or ending[3]
    return column, unit


def duration_unit(roles: "Roles", usual: float) -> tuple[float, str]:
    """The unit that a duration of about `usual` reads best in, and how many of the clock's units that is."""
    if roles.timestamps or roles.time_of_day:
        return next(
            (size, unit) for size, unit in ((3600, "h"), (60, "min"), (1, "s")) if usual >= 2 * size or size == 1
        )
    return 1, (name_and_unit(roles.time)[1] or f"in {roles.time}") if roles.time else "rows"
