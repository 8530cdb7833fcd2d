"""What every format of table is brought to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note

#: A pyarrow array. Its cells are text, unless the format has types.
Cells = Any


@dataclass(frozen=True)
class Table:
    """Named columns, which `blocks` gives a bounded number of rows at a time.

    `label` names the batch if no column does. `optional` marks a sheet, or a file in a folder, which may turn out to
    be something other than the data. `size` is for comparing such tables. `footer` gets the lines below the table.
    The places that are put in `numeric` are of columns that may be given as numbers from then on, which is quicker.
    """

    source: str
    label: str
    names: tuple[str, ...]
    units: tuple[str, ...]
    blocks: Callable[[], Iterator[list[Cells]]]
    size: int = 0
    headed: bool = True
    optional: bool = False
    decimal: str | None = None
    notes: list[Note] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)
    numeric: set[int] = field(default_factory=set)


class NoTableError(DlsppError):
    """A file or sheet holds no rows of numbers."""
