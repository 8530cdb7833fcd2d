"""Batches as they were recorded: of any length, with gaps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from dlspp_cli.arrays import Floats, Ints
from dlspp_cli.notes import Note


@dataclass(frozen=True)
class Batch:
    """One batch in time order. `values` is samples × variables, with NaN where a value is missing.

    `time` is the batch's own clock (seconds since 1970 where the file has timestamps), and `steps` indexes
    `Batches.steps`.
    """

    name: str
    values: Floats
    time: Floats | None = None
    steps: Ints | None = None


@dataclass(frozen=True)
class Roles:
    """The names of the columns that are not variables."""

    batch: str | None = None
    time: str | None = None
    step: str | None = None
    timestamps: bool = False


@dataclass(frozen=True)
class Batches:
    """A data set. Batches are fetched one at a time through `load`, so it may be larger than memory."""

    names: tuple[str, ...]
    variables: tuple[str, ...]
    units: tuple[str, ...]
    lengths: tuple[int, ...]
    load: Callable[[int], Batch] = field(repr=False)
    roles: Roles = field(default_factory=Roles)
    steps: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.load, range(len(self)))
