"""Where the names, the units and the data are among a table's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dlspp_cli.read.spelling.names import distinct, numbered, rank, tidy
from dlspp_cli.read.spelling.numbers import is_number, means_no_value, shared_unit
from dlspp_cli.read.spelling.stamps import stamp_kind
from dlspp_cli.read.tables.table import NoTableError

Row = Sequence[str]
#: So many full rows in turn are the table, and no preamble.
_FULL_ROWS = 12

#: As `header_row`, for a table whose rows need hold no numbers.
FIRST_NAMES = "first"

_UNIT = re.compile(
    r"(?i)[\[(].*[\])]|.*[°℃%‰µ²³].*|\w{1,4}(/\w{1,4})+|-+|deg ?[cf]?|[mk]?(g|l|m|s|v|a|w|pa|bar|hz|mol|j)|"
    r"[cfkh]|hrs?|min|sec|rpm|psi[ag]?|bar[ag]|m?torr|sccm|pp[mb]|nm|cm|m3|kwh|units?"
)


@dataclass(frozen=True)
class Header:
    """`row` is the index of the names, if there are any, and `data` that of the first row below names and units."""

    names: tuple[str, ...]
    units: tuple[str, ...]
    row: int | None
    data: int

    def titles(self, rows: Sequence[Row]) -> int:
        """The rows above the table that hold something."""
        return sum(not is_blank(row) for row in rows[: self.data if self.row is None else self.row])


def is_blank(row: Row) -> bool:
    return not any(cell.strip() for cell in row)


def is_names(row: Row) -> bool:
    """Whether a row could name columns: it has several cells, and they are words that differ."""
    cells = [cell for cell in map(str.strip, row) if cell]
    return (
        len(cells) > 1 and 2 * len(set(cells)) > len(cells) and not any(is_value(c) or means_no_value(c) for c in cells)
    )


def is_value(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and bool(is_number(cell) or stamp_kind(cell) or shared_unit([cell]))


def find_header(rows: Sequence[Row], given: int | str | None, source: str = "") -> Header:
    """Tell titles, names, units and data apart. `given` is the row of the names, from 1, or "none"."""
    if given == FIRST_NAMES:
        return _first_names(rows, source)
    skipped = given if isinstance(given, int) else 0
    if 0 < skipped <= len(rows) and is_blank(rows[skipped - 1]):
        raise NoTableError(f"In {source}, the line that --header-row names is empty.", "Count the lines from 1.")
    filled = [row for row in rows[skipped:] if not is_blank(row)]
    header = _header(rows, filled, given) if filled else None
    if header is None or header.data >= len(rows):
        start = next((f"; it begins with '{' '.join(row)[:60]}'" for row in rows if not is_blank(row)), None)
        raise NoTableError(
            f"{source} has no rows of numbers{f' below line {skipped}' * bool(skipped)}{start}."
            if start
            else f"{source} is empty.",
            "Give a table with a row for each sample, or describe this one with --separator and --header-row.",
        )
    return header


def _first_names(rows: Sequence[Row], source: str) -> Header:
    """The first full row of words that names the batch, or else the first of all that no blank row follows."""
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    full = [place for place, row in enumerate(rows[:-1]) if 2 * counts[place] > max(counts) and _is_wordy(row)]
    heads = [place for place in full if len(rows[place]) >= len(rows[(place + len(rows)) // 2]) - 1] or full
    if not heads:
        raise NoTableError(f"{source} has no row of column names above its values.", "Name each column.")
    row = min(heads, key=lambda place: (not _names_batch(rows[place]), not counts[place + 1]))
    below = [cell for cell in rows[row + 1] if cell.strip()]
    stated = (
        2 * _unit_count(below) > len(below)
        and (len(below) < counts[row] or "-" in below)
        and not any(map(is_value, below))
    )
    names = list(rows[row])
    return Header(distinct(names), _bare_units(rows[row + 1] if stated else [], len(names)), row, row + 1 + stated)


def _is_wordy(row: Row) -> bool:
    cells = [cell for cell in map(str.strip, row) if cell]
    return len(cells) > 1 and 2 * sum(map(is_value, cells)) < len(cells)


def _names_batch(row: Row) -> bool:
    return any(rank(cell, "batch") in (0, 1) for cell in row)


def _bare_units(units: Row, width: int) -> tuple[str, ...]:
    return tuple(re.sub(r"^[\[(](.*)[\])]$|^-+$", r"\1", tidy(unit)) for unit in [*units, *[""] * width][:width])


def _header(rows: Sequence[Row], filled: Sequence[Row], given: int | str | None) -> Header:
    body = filled[len(filled) // 2 :][-12:]
    width = Counter(len(row) for row in body).most_common(1)[0][0]
    shape = _Shape([row for row in body if len(row) == width])
    top = given if isinstance(given, int) else 0 if given else _below_preamble(rows, shape)
    first = next((index for index in range(top, len(rows)) if shape.is_data(rows[index])), len(rows))
    if not given and first < len(rows) and shape.counts_columns(rows[first]):
        first += 1
    row = top - 1 if isinstance(given, int) else None
    if not given and (found := _names_row(rows[top:first], shape)) is not None:
        row = top + found
    if row is None:
        start = next(
            (index for index in range(top, first) if any(rows[index]) and shape.is_gappy_data(rows[index])), first
        )
        return Header(numbered(width), ("",) * width, None, start)
    names = _fitted(rows[row], shape)
    below = [index for index in range(row + 1, first) if not is_blank(rows[index]) or len(rows[index]) == width == 1]
    data = next((index for index in below if shape.is_gappy_data(rows[index])), first)
    extra = [rows[index] for index in below if index < data]
    units = max(extra, key=_unit_count) if extra else []
    return Header(distinct(names), _bare_units(units, len(names)), row, data)


class _Shape:
    """What the data rows look like: which columns are used, and which of those hold numbers or times."""

    def __init__(self, body: Sequence[Row]) -> None:
        self.width, self.last = len(body[0]), body[-1]
        self.columns = [[cell.strip() for cell in column] for column in zip(*body, strict=True)]
        self.used = [place for place, cells in enumerate(self.columns) if any(cells)]
        self.valued = [place for place in self.used if any(map(is_value, self.columns[place]))]

    def values_in(self, row: Row) -> int:
        return sum(is_value(row[place]) for place in self.valued if place < len(row))

    def is_data(self, row: Row) -> bool:
        return 2 * self.values_in(row) > len(self.valued) and not self.names_a_role(row)

    def is_gappy_data(self, row: Row) -> bool:
        """For a row between the names and the first full row of data, which might also be units."""
        cells = [cell.strip() for cell in row]
        if self.width == 1 and cells == [""]:
            return True
        if len(cells) != self.width or is_blank(row) or 2 * _unit_count(row) > sum(map(bool, cells)):
            return False
        recurs = any(cells[place] and cells[place] in self.columns[place] for place in self.used)
        return recurs or self.values_in(row) > 0 or any(map(means_no_value, cells))

    def names_a_role(self, row: Row) -> bool:
        """A label such as 'Batch' in a row of data would recur below it."""
        return any(
            0 in (rank(cell, "batch"), rank(cell, "time")) and sum(column.count(cell) for column in self.columns) < 2
            for cell in map(str.strip, row)
            if cell[:1].isalpha()
        )

    def counts_columns(self, row: Row) -> bool:
        """pandas heads columns that have no names 0, 1, 2 and so on."""
        cells = [cell.strip() for cell in row]
        indexed = cells[0] == ""
        counted = cells[indexed:] == [str(place) for place in range(len(cells) - indexed)]
        return counted and len(cells) > 1 and (indexed or "." in "".join(self.columns[0] + self.columns[-1]))


def _below_preamble(rows: Sequence[Row], shape: _Shape) -> int:
    """Settings above a table may look like its data. They end with the last values above the table's names, which
    are the last before its rows set in, or the same names further up where two exports were joined.
    """
    names, run = None, 0
    for row in rows:
        run = run + 1 if len(row) == shape.width and shape.is_data(row) else 0
        if run > _FULL_ROWS or row is shape.last:
            break
        if len(row) >= shape.width - 1 and 2 * sum(map(bool, row)) > len(shape.used) and is_names(row):
            names = set(row)
    first = next((index for index, row in enumerate(rows) if set(row) == names), 0)
    return next((above + 1 for above in reversed(range(first)) if shape.is_data(rows[above])), 0)


def _names_row(rows: Sequence[Row], shape: _Shape) -> int | None:
    """The likeliest row of names: of equally likely ones, the first that no blank row parts from the data."""
    best, best_score, parted = None, (False, 0.0), False
    for index, row in enumerate(rows):
        names = {cell.strip() for cell in row if cell.strip() and not means_no_value(cell)}
        if row and shape.counts_columns(row):
            return index
        wordy = sum(not is_value(name) for name in names)
        role = shape.names_a_role(row) and len(names) > 1
        parted |= is_blank(row)
        if wordy < len(names) and len(row) > shape.width + 1:  # a setting, with its values
            continue
        if not role and (2 * wordy < len(shape.used) or not wordy or (best is None and _is_remark(row, shape))):
            continue
        role = role and 2 * len(names) > len(shape.used)
        score = (role, min(wordy, shape.width) - (0.0 if role else 0.9 * _unit_count(names)))
        follows_title = best is not None and shape.width == 1 and not _unit_count(row) and not shape.is_gappy_data(row)
        if best is None or score > best_score or (parted and score == best_score) or follows_title:
            best, best_score, parted = index, score, False
    return best


def _is_remark(row: Row, shape: _Shape) -> bool:
    """A title or comment above a table that may have no names."""
    if row[0].startswith("#") and shape.width not in (len(row), len(row) - (row[0].strip() == "#")):
        return True
    return len(row) == 1 < shape.width or (shape.values_in(row) > 0 and shape.values_in(row) * 2 >= len(shape.used))


def _fitted(names: Row, shape: _Shape) -> list[str]:
    """The names, one for each column of the data where the difference has an innocent cause."""
    cells = list(names)
    if cells and cells[0].startswith("#"):  # as NumPy and gnuplot write them
        cells[0] = cells[0].lstrip("# ")
        cells = cells[1:] if not cells[0] and len(cells) > shape.width else cells
    while len(cells) > shape.width and not cells[-1].strip():
        cells.pop()
    if shape.used[-1] < len(cells):
        return cells + [""] * (shape.width - len(cells))
    # R writes no name above its row names.
    row_names = len(cells) == shape.width - 1 and len(set(shape.columns[0])) == len(shape.columns[0]) > 1
    return ["", *cells] if row_names and not stamp_kind(shape.columns[0][0]) and _counts(shape.columns[0]) else cells


def _counts(cells: Sequence[str]) -> bool:
    return all(cell.isdecimal() for cell in cells) and int(cells[-1]) - int(cells[0]) == len(cells) - 1


def _unit_count(cells: Row | set[str]) -> int:
    return sum(bool(_UNIT.fullmatch(cell.strip())) for cell in cells)
