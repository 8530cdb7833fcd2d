"""What every format of table is brought to."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from dlspp_cli.runtime.errors import DlsppError

#: A pyarrow array, whose cells are text unless the format has types; or a list of texts, and perhaps floats.
Cells = Any
#: Some rows of a table, by the name of their column.
Block = Mapping[str, Cells]


@dataclass
class Dialect:
    """How one file or sheet is written, under the keys of a layout file. The encoding may show only late in a file."""

    encoding: str | None = None
    separator: str | None = None
    header_row: int | str | None = None
    ragged: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Table:
    """Named columns, which `blocks` gives a bounded number of rows at a time.

    `label` names the batch if no column does. `optional` marks a sheet, or a file in a folder, which may turn out to
    be something other than the data. `size` is for comparing such tables. `titles` counts the lines above the table,
    and `left_out` gets those in and below it that are no rows, by their place. The places that are put in `numeric`
    are of columns that may be given as numbers from then on, which is quicker.
    """

    source: str
    label: str
    names: tuple[str, ...]
    units: tuple[str, ...]
    blocks: Callable[[], Iterator[list[Cells]]]
    size: int = 0
    headed: bool = True
    optional: bool = False
    dialect: Dialect = field(default_factory=Dialect)
    titles: int = 0
    left_out: dict[Any, str] = field(default_factory=dict)
    numeric: set[int] = field(default_factory=set)
    #: The label of the file, where that holds several tables.
    file: str | None = None


class NoTableError(DlsppError):
    """A file or sheet holds no rows of numbers."""
