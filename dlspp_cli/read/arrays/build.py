"""Arrays → batches: a 3-D array, a stacked matrix, or a matrix for each batch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dlspp_cli.data.batches import Batch, Batches, Roles
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.arrays.axes import cube_axes, matrix_axes, shape_text
from dlspp_cli.read.arrays.cubes import as_cube
from dlspp_cli.read.arrays.named import Entry, NamedArray, not_numbers
from dlspp_cli.read.arrays.timing import with_clock
from dlspp_cli.read.finish import Found
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.missing import numeric_codes
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import distinct, is_none, named, numbered
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing


def read_arrays(arrays: Sequence[NamedArray], settings: ReadSettings) -> Found:
    """The batches of one or more arrays."""
    parts = [part for array in arrays for part in _parts(array, settings)]
    shapes = [_matrix_shape(part.data.shape) for part in parts if len(part.data.shape) < 3]
    order = "tv"
    if shapes and not any(array.data.kind == "cell" and len(array.data.shape) == 2 for array in arrays):
        order = matrix_axes(parts[0].source, shapes, parts[0].variables, settings)
    sets = [_read(part, order, settings) for part in parts]
    batches = sets[0] if len(sets) == 1 else _joined(sets, parts)
    notes = dict.fromkeys((*(note for array in arrays for note in array.notes), *batches.notes))
    return Found(replace(batches, notes=tuple(notes)), parts[0].variables is not None)


def is_table(array: NamedArray, settings: Given) -> bool:
    """Whether an array is a long table in all but format: it has fields, or a column for the batch."""
    names, shape = array.variables or (), array.data.shape
    labelled = len(shape) == 2 and len(names) == shape[1] and bool(named(names, "batch", (0, 1)))
    asked = settings.batch is not None and not is_none(settings.batch, names)
    return array.data.kind == "records" or (
        array.data.kind == "numbers" and len(shape) == 2 and (labelled or asked or settings.cuts)
    )


def _parts(array: NamedArray, settings: ReadSettings) -> list[NamedArray]:
    if array.data.kind != "cell":
        return [array]
    matrices = array.data.load() if len(array.data.shape) == 1 else _stacked(array, settings)
    names = array.batches if array.batches and len(array.batches) == len(matrices) else range(1, len(matrices) + 1)
    own_times = isinstance(array.time, list) and len(array.time) == len(matrices)
    times: list[Any] = (
        array.time if own_times else [array.time if isinstance(array.time, np.ndarray) else None] * len(matrices)
    )
    if not own_times and np.ndim(times[0]) == 2 and min(np.shape(times[0])) > 1 and len(matrices) in times[0].shape:
        times = list(times[0] if len(times[0]) == len(matrices) else times[0].T)
    return [
        replace(
            array,
            source=f"batch {name} of {array.source}",
            label=str(name),
            data=in_memory(matrix),
            batches=None,
            time=time,
        )
        for name, matrix, time in zip(names, matrices, times, strict=True)
    ]


def _stacked(array: NamedArray, settings: ReadSettings) -> list[Any]:
    """A matrix for each batch, from a grid of vectors. Those of one batch have one length, and a row is a batch."""
    grid = array.data.load()
    lengths = np.vectorize(np.size)(grid)
    by_row, by_column = (int(np.ptp(lengths, axis=axis).astype(bool).sum()) for axis in (1, 0))
    named = array.variables is not None and len(array.variables) == len(grid) != grid.shape[1]
    turned = (
        settings.axes.lower().find("v") < settings.axes.lower().find("b")
        if settings.axes
        else by_column < by_row or named
    )
    matrices = []
    for number, vectors in enumerate(grid.T if turned else grid, 1):
        if len(sizes := {vector.size for vector in vectors} - {0}) != 1:
            cause = f"In batch {number} of {array.source}, the variables have {listing(sorted(sizes) or [0])} samples."
            raise DlsppError(
                cause, "Give those of a batch one length, or say with --axes vbt that a row is a variable."
            )
        matrices.append(np.column_stack([one.ravel() if one.size else np.full(max(sizes), np.nan) for one in vectors]))
    return matrices


def in_memory(array: Any) -> Entry:
    return Entry("records" if array.dtype.names else "numbers", array.shape, lambda: array)


def _matrix_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (*shape, 1, 1)[:2]


def _read(array: NamedArray, order: str, settings: ReadSettings) -> Batches:
    source, shape = array.source, array.data.shape
    if not 1 <= len(shape) <= 3 or 0 in shape:
        raise DlsppError(f"{source} is {shape_text(shape)}.", "Give an array of batches × variables × samples.")
    if array.data.load().dtype.kind not in "fiub":
        raise not_numbers(source, pickled=False)
    axes = cube_axes(source, shape, array.variables, settings) if len(shape) == 3 else "bvt"
    guessed = axes != "bvt" and not settings.axes
    notes = (Note("axes", "assumed", "Took the last axis for the variables, as their names fit it."),) * guessed

    def view() -> Any:
        if len(shape) < 3:
            return _unstacked(array, order, settings.batch_length)
        return array.data.load().transpose([axes.index(axis) for axis in "bvt"])

    cube, complete = as_cube(view, numeric_codes(settings))
    if array.variables is not None and len(array.variables) != cube.variables:
        raise DlsppError(
            f"{source} names {len(array.variables)} variables, but has {cube.variables:,} ({shape_text(shape)}).",
            "Give the order of its axes with --axes, or correct the names.",
        )
    variables = numbered(cube.variables) if array.variables is None else distinct(array.variables)
    names = _batch_names(array, cube.batches, alone=len(shape) < 3 and not settings.batch_length)

    def load(index: int) -> Batch:
        return Batch(names[index], cube.load(np.array([index]))[0].T)

    layout = "3-D array" if len(shape) == 3 else "stacked matrix" if settings.batch_length else "matrix"
    lengths = (cube.samples,) * cube.batches
    units = tuple(array.units) if array.units and len(array.units) == cube.variables else ("",) * cube.variables
    batches = Batches(names, variables, units, lengths, load, Roles(), (), notes, layout, cube, complete, True)
    return with_clock(batches if complete else _unpadded(batches), array.time, settings)


def _unstacked(array: NamedArray, order: str, length: int | None) -> Any:
    matrix = array.data.load().reshape(_matrix_shape(array.data.shape))
    matrix = matrix if order == "tv" or len(array.data.shape) == 1 else matrix.T
    if length and len(matrix) % length:
        raise DlsppError(
            f"The {len(matrix):,} rows of {array.source} do not divide into batches of {length:,}.",
            "Correct --batch-length.",
        )
    return matrix.reshape(-1, length or len(matrix), matrix.shape[1]).transpose(0, 2, 1)


def _batch_names(array: NamedArray, count: int, alone: bool) -> tuple[str, ...]:
    if array.batches is not None and len(array.batches) == count:
        return distinct(array.batches)
    return (array.label,) if alone else tuple(str(number) for number in range(1, count + 1))


def _unpadded(batches: Batches) -> Batches:
    """Uneven batches fit in one array when their ends are padded with NaN."""

    def length(values: Floats) -> int:
        return int(np.flatnonzero(~np.isnan(values).all(axis=1)).max(initial=0)) + 1

    lengths = tuple(length(batch.values) for batch in batches)
    # Where most batches reach the end, the others have merely lost their last readings, unless they lost most.
    if 2 * lengths.count(batches.lengths[0]) > len(lengths) and 2 * min(lengths) >= batches.lengths[0]:
        return batches

    def load(index: int) -> Batch:
        return Batch(batches.names[index], batches.load(index).values[: lengths[index]])

    note = Note("padding", "assumed", "Rows of NaN at the end of a batch are padding.")
    return replace(batches, lengths=lengths, load=load, cube=None, one_clock=False).noting(note)


def _joined(sets: Sequence[Batches], parts: Sequence[NamedArray]) -> Batches:
    first = sets[0]
    for batches, part in zip(sets, parts, strict=True):
        if sorted(batches.variables) != sorted(first.variables) or batches.roles != first.roles:
            raise DlsppError(
                f"{part.source} has other variables or times ({listing(batches.variables)}) than {parts[0].source} "
                f"({listing(first.variables)}).",
                "Give only arrays of the same variables.",
            )
    sets = [batches.select_variables([batches.variables.index(name) for name in first.variables]) for batches in sets]
    places = [(batches, index) for batches in sets for index in range(len(batches))]
    names = tuple(name for batches in sets for name in batches.names)
    if len(set(names)) < len(names):
        names = distinct(f"{part.label}/{name}" for part, own in zip(parts, sets, strict=True) for name in own.names)
    return replace(
        first,
        names=names,
        lengths=tuple(length for batches in sets for length in batches.lengths),
        load=lambda index: replace(places[index][0].load(places[index][1]), name=names[index]),
        notes=tuple(note for batches in sets for note in batches.notes),
        layout=f"{len(sets)} arrays",
        cube=None,
        one_clock=False,
        complete=all(batches.complete for batches in sets),
    )
