"""Batches as they were recorded: of any length, with gaps."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from operator import index as as_index
from typing import Any, overload

import numpy as np

from dlspp_cli.data.cube import CHUNK_BYTES, Cube
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.runtime.notes import Note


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
    """The columns that are not variables, and how the clock, the codes and the batches are read. A model keeps this.

    `unused` pairs each other column with what it is. Fields that are named as options mean what those do.
    """

    batch: str | None = None
    time: str | None = None
    step: str | None = None
    #: The step is known only by its levels, and so may be a set-point or a switch.
    step_guessed: bool = False
    tag: str | None = None
    value: str | None = None
    timestamps: bool = False
    #: The clock has no date: it is a time of day, or a duration such as 26:00:00.
    time_of_day: bool = False
    #: The column of the day, where `time` holds only the time of day.
    date: str | None = None
    date_order: str | None = None
    time_format: str | None = None
    timezone: str | None = None
    #: In seconds, where the timestamps state one.
    utc_offset: float | None = None
    #: Where the clock starts again at each step: the usual time between two rows.
    step_interval: float | None = None
    #: The scheme of the quality codes.
    quality: str | None = None
    good: tuple[str, ...] = ()
    #: The variables that are logged on change, or rarely.
    rare: tuple[str, ...] = ()
    batch_when: str | None = None
    #: A condition that becomes true with the first row of each batch of a continuous log.
    batch_start: str | None = None
    batch_pause: str | None = None
    #: The step that every training batch begins with, and never returns to.
    first_step: str | None = None
    unused: tuple[tuple[str, str], ...] = ()

    @property
    def in_seconds(self) -> bool:
        return self.timestamps or self.time_of_day

    @property
    def cuts(self) -> bool:
        """Whether the batches are cut from a continuous log."""
        return bool(self.batch_when or self.batch_start or self.batch_pause)

    def interval_text(self, interval: float) -> str:
        """A time between two rows, with its unit as far as that is known."""
        if not self.in_seconds:
            return f"{interval:.4g} in {self.time}"
        units = (("d", 86_400), ("h", 3600), ("min", 60))
        unit, seconds = next(((unit, seconds) for unit, seconds in units if interval >= 0.999 * seconds), ("s", 1))
        return f"{interval / seconds:.4g} {unit}"


@dataclass(frozen=True)
class Batches:
    """A data set. Batches are fetched one at a time through `load`, so it may be larger than memory.

    Where the input is one array, `cube` gives the same values, gaps included, many batches at a time. `complete`
    promises that there are no gaps, and `one_clock` that all batches have the same rows at the same intervals.
    `missing` are the codes that were read as gaps, and `description` has the keys of a layout file that reads the same
    again. `step_place` is where a guessed step would stand among the variables. `others` has the columns that were
    read and are no variables; those in `levels` hold codes for these texts.
    """

    names: tuple[str, ...]
    variables: tuple[str, ...]
    units: tuple[str, ...]
    lengths: tuple[int, ...]
    load: Callable[[int], Batch] = field(repr=False)
    roles: Roles = field(default_factory=Roles)
    steps: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    layout: str = ""
    cube: Cube | None = None
    complete: bool = False
    one_clock: bool = False
    missing: tuple[str, ...] = ()
    description: Mapping[str, Any] = field(default_factory=dict, repr=False)
    step_place: int = 0
    others: "Batches | None" = field(default=None, repr=False)
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def shape(self) -> tuple[int]:
        """With a shape, scikit-learn takes a fold of these as `batches[places, ...]`, and not as a list."""
        return (len(self),)

    @property
    def named(self) -> bool:
        """Whether the names come from the input, and do not only count the batches."""
        return bool(self.roles.batch) or self.names != tuple(map(str, range(1, len(self) + 1)))

    def __iter__(self) -> Iterator[Batch]:
        return map(self.load, range(len(self)))

    @overload
    def __getitem__(self, which: int | str) -> Batch: ...

    @overload
    def __getitem__(self, which: slice | list[int] | list[str] | np.ndarray) -> "Batches": ...

    def __getitem__(self, which: Any) -> "Batch | Batches":
        """One batch by its place or name, or several by a slice, a mask, or a list of places or names."""
        if isinstance(which, tuple) and which[1:] and which[1] is Ellipsis:
            which = which[0]
        if isinstance(which, slice):
            return self.select(range(len(self))[which])
        if np.ndim(which) == 0:
            return self.load(self._place(which))
        if np.asarray(which).dtype == bool:
            return self.select(np.arange(len(self))[np.asarray(which)].tolist())
        return self.select([self._place(one) for one in which])

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the values, as `load` may read them from a file that will be gone."""
        return vars(self) | {"load": tuple(self).__getitem__, "cube": None}

    def _place(self, which: Any) -> int:
        if not isinstance(which, str):
            return range(len(self))[as_index(which)]
        if which not in self.names:
            raise KeyError(which)
        return self.names.index(which)

    def as_cube(self) -> Cube:
        """The values of batches that have one length. A small cube is held in memory."""

        def load(indices: Ints) -> Floats:
            values = np.empty((len(indices), len(self.variables), self.lengths[0]))
            for place, index in enumerate(indices):
                values[place] = self.load(index).values.T
            return values

        cube = self.cube or Cube(len(self), len(self.variables), self.lengths[0], load)
        small = 8 * cube.batches * cube.variables * cube.samples <= CHUNK_BYTES
        return Cube.of(cube.load(np.arange(len(self)))) if small else cube

    def noting(self, *notes: Note) -> "Batches":
        """The same data, with more on its record."""
        return replace(self, notes=(*self.notes, *notes))

    def select(self, indices: Sequence[int]) -> "Batches":
        """Some of the batches."""
        if list(indices) == list(range(len(self))):
            return self
        return replace(
            self,
            names=tuple(self.names[index] for index in indices),
            lengths=tuple(self.lengths[index] for index in indices),
            load=lambda index: self.load(indices[index]),
            cube=self.cube and self.cube.select(np.array(indices, dtype=np.intp)),
        )

    def select_variables(self, columns: Sequence[int]) -> "Batches":
        """Some of the variables, in the order given."""
        if list(columns) == list(range(len(self.variables))):
            return self
        kept, whole = np.array(columns, dtype=np.intp), self.cube

        def load(index: int) -> Batch:
            batch = self.load(index)
            return replace(batch, values=batch.values[:, kept])

        return replace(
            self,
            variables=tuple(self.variables[column] for column in columns),
            units=tuple(self.units[column] for column in columns),
            load=load,
            cube=whole and replace(whole, variables=len(kept), load=lambda some: whole.load(some).take(kept, 1)),
        )


def clock_text(roles: Roles, value: float) -> str | float:
    """A clock reading as users write it: ISO text for a timestamp, and otherwise the number."""
    if roles.time_of_day:
        minutes, seconds = divmod(round(float(value), 6), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    if not roles.timestamps:
        return int(value) if float(value).is_integer() and abs(value) < 2**53 else float(value)
    moment = datetime(1970, 1, 1) + timedelta(seconds=round(float(value) + (roles.utc_offset or 0), 6))
    if roles.utc_offset is not None or roles.timezone:
        moment = moment.replace(tzinfo=timezone(timedelta(seconds=roles.utc_offset or 0)))
    if roles.timezone:
        from zoneinfo import ZoneInfo

        moment = moment.astimezone(ZoneInfo(roles.timezone))
    return moment.isoformat(" ", "auto" if moment.microsecond % 1000 or not moment.microsecond else "milliseconds")
