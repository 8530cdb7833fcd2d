"""A sheet or file for each variable, with a column or a row for each batch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.read.arrays.build import in_memory
from dlspp_cli.read.arrays.named import NamedArray
from dlspp_cli.read.convert.cells import to_numbers
from dlspp_cli.read.spelling.names import rank, shared_stem
from dlspp_cli.read.spelling.numbers import Spelling
from dlspp_cli.read.tables.table import Table
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.notes import Note, listing

#: Tables whose levels lie this many times as far apart as those of their columns hold different quantities.
_APART = 10
#: A table with no names and more columns than this may well have a column for each sample.
_MANY_COLUMNS = 15


def is_transposed(batches: Batches, headed: bool) -> bool:
    """Whether what was read as batches, one from each table, are the variables, with a column for each batch."""
    tables, columns = shared_stem(batches.names), shared_stem(batches.variables)
    if len(batches.variables) == 1 and tables is None and batches.roles.timestamps and _side_by_side(batches):
        raise _doubt(batches.names)
    if columns is None or _means_batch(tables):
        return False
    if _means_batch(columns):
        return tables is None or _lie_apart(batches)
    if (tables is None or not headed) and len(batches.variables) > 2 and _lie_apart(batches):
        raise _doubt(batches.names)
    return False


def require_evident_axes(tables: Sequence[Table]) -> None:
    """Wide tables of bare numbers, under names that are not numbered alike, are seldom a batch each."""
    labels = [table.label for table in tables if not table.headed and len(table.names) > _MANY_COLUMNS]
    if 2 * len(labels) > len(tables) > 1 and shared_stem(labels) is None:
        raise _doubt(labels)


def as_array(tables: Sequence[Table], axes: str) -> NamedArray:
    """Tables of bare numbers as one array, whose axes are the tables, their rows and their columns."""
    require_memory(4.0 * sum(table.size for table in tables), "Turning these tables", "Give fewer at a time.")
    matrices = [_matrix(table) for table in tables]
    if len(axes) == 2 and len(tables) == 1:
        return NamedArray(tables[0].source, tables[0].label, in_memory(matrices[0]))
    shape, notes = np.max([matrix.shape for matrix in matrices], axis=0), []
    array = np.full((len(tables), *shape), np.nan)
    for place, matrix in enumerate(matrices):
        for axis, letter in enumerate(axes[1:]):
            own, most = matrix.shape[axis], shape[axis]
            if own < most and (letter != "t" or axes[0] == "t"):
                cause = f"{tables[place].source} has {own:,} {('rows', 'columns')[axis]}, and another table {most:,}."
                raise DlsppError(cause, "Correct --axes, or name only the files of the data.")
            if own < most and axes[0] == "v":
                matrix = matrix.take(np.arange(most) * own // most, axis)
                notes.append(tables[place].label)
        array[place, : len(matrix), : matrix.shape[1]] = matrix
    labels = [table.label for table in tables]
    held = [Note("own-clocks", "changed", f"Held each value of the slower sensors until their next: {listing(notes)}.")]
    variables, batches = (labels if axes[0] == letter else None for letter in "vb")
    return NamedArray("the tables", "tables", in_memory(array), variables, batches, notes=tuple(held if notes else ()))


def _matrix(table: Table) -> Floats:
    spellings = [Spelling(name, table.dialect.decimal) for name in table.names]
    return np.vstack([np.column_stack(list(map(to_numbers, block, spellings))) for block in table.blocks()])


def _doubt(labels: Sequence[str]) -> DlsppError:
    return DlsppError(
        f"The sheets or files ({listing(labels, 3)}) seem to be variables, not batches.",
        "Give --axes vbt if each has a row for each batch, or --axes vtb if it has a row for each time. If each table "
        "is a batch, add --batch none.",
    )


def transposed(tables: Batches, units: Sequence[str]) -> Batches:
    """Batches and variables change places. A batch lasts as long as its column has values."""
    read = list(tables)
    clocks = [np.arange(len(one.values), dtype=np.float64) if one.time is None else one.time for one in read]
    clock = np.unique(np.concatenate(clocks))
    values = np.full((len(tables.variables), len(clock), len(read)), np.nan)
    for place, (one, own) in enumerate(zip(read, clocks, strict=True)):
        values[:, np.searchsorted(clock, own), place] = one.values.T
    batches = [
        Batch(name, own[rows], clock[rows] if tables.roles.time else None)
        for name, own in zip(tables.variables, values, strict=True)
        if (rows := ~np.isnan(own).all(axis=1) if tables.roles.time else _until_last(own)).any()
    ]
    note = Note(
        "turned",
        "assumed",
        f"Each sheet or file is a variable ({listing(tables.names, 3)}), and each column a batch.",
        "To take each table for a batch, give --batch none.",
    )
    return replace(
        tables,
        names=tuple(batch.name for batch in batches),
        variables=tables.names,
        units=tuple(units),
        lengths=tuple(len(batch.values) for batch in batches),
        load=batches.__getitem__,
        layout="a table for each variable",
        complete=not np.isnan(values).any(),
        one_clock=not np.isnan(values).all(axis=2).any(),
    ).noting(note)


def _until_last(values: Floats) -> Mask:
    return np.asarray(np.arange(len(values)) <= np.nonzero(~np.isnan(values))[0].max(initial=-1))


def _means_batch(stem: str | None) -> bool:
    return stem is not None and (stem in ("", "b") or rank(stem, "batch") is not None)


def _side_by_side(batches: Batches) -> bool:
    """Whether all series cover some of the same time, as sensors do and batches seldom."""
    starts, ends = zip(*(batch.time[[0, -1]] for batch in batches if batch.time is not None), strict=True)
    return bool(max(starts) < min(ends))


def _lie_apart(batches: Batches) -> bool:
    with np.errstate(all="ignore"):
        levels = np.ma.array([np.ma.masked_invalid(batch.values).mean(axis=0) for batch in batches])
        return bool(levels.mean(axis=1).std() > _APART * levels.std(axis=1).mean())
