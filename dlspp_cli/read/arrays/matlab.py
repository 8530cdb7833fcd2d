"""MATLAB files → their arrays. The fields of a struct are named with a dot, as in `plant.batches`."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from dlspp_cli.read.arrays.matlab_check import check_structure
from dlspp_cli.read.arrays.named import Entry
from dlspp_cli.read.sources import Source, readable, require_room

_OBJECT = Entry("matlab", (), tuple)


def matlab_entries(source: Source) -> dict[str, Entry]:
    """Versions 4 to 7."""
    import scipy.io

    with readable(source), source.open() as stream, warnings.catch_warnings(action="ignore"):
        check_structure(source, stream)
        content = scipy.io.loadmat(stream)
        return dict(item for name, value in content.items() if name[:2] != "__" for item in _entries(name, value))


def hdf5_entries(source: Source) -> dict[str, Entry]:
    """Version 7.3, which is HDF5 with the axes reversed."""
    import h5py

    spent = 0.0

    def value(node: Any, depth: int) -> Any:
        nonlocal spent
        if "MATLAB_object_decode" in node.attrs:
            return _OBJECT
        if isinstance(node, h5py.Group):
            fields = {name: value(node[name], depth + 1) for name in node if name[0] != "#" and depth < 8}
            # The fields of a struct array are lists of references that, unlike cells, have no class.
            listed = [name for name in fields if h5py.check_ref_dtype(getattr(node[name], "dtype", np.dtype(float)))]
            several = listed == list(fields) and not any("MATLAB_class" in node[name].attrs for name in listed)
            if not (listed and several):
                return fields
            records = np.empty(fields[listed[0]].size, [(name, object) for name in listed])
            for name in listed:
                records[name] = fields[name].ravel()
            return records
        matlab_class = node.attrs.get("MATLAB_class", b"")
        if node.attrs.get("MATLAB_empty") or node.external or depth > 8:
            return None
        spent += node.size * max(node.dtype.itemsize, 8)
        require_room(source, spent)
        array = np.asarray(node.asstr()[()], str) if h5py.check_string_dtype(node.dtype) else np.asarray(node[()])
        array = array.T if matlab_class or source.format == "MATLAB 7.3" else array
        if h5py.check_ref_dtype(node.dtype):
            return _objects([value(file[reference], depth + 1) for reference in array.ravel()]).reshape(array.shape)
        if matlab_class in (b"char", "char"):
            return np.array(["".join(map(chr, row)) for row in np.atleast_2d(array)])
        return array

    with readable(source), source.open() as stream, h5py.File(stream, "r") as file:
        return dict(item for name, content in value(file, 0).items() for item in _entries(name, content))


def _entries(name: str, value: Any) -> Iterator[tuple[str, Entry]]:
    if value is _OBJECT or type(value).__name__ in ("MatlabOpaque", "MatlabObject", "MatlabFunction"):
        yield name, _OBJECT
    elif isinstance(value, dict):
        for field, content in value.items():
            yield from _entries(f"{name}.{field}", content)
    elif not isinstance(value, np.ndarray) or not value.size:
        return
    elif value.dtype.names and value.dtype.hasobject:
        fields = {field: np.asarray(value[field]) for field in value.dtype.names}
        yield from (
            _entries(name, {key: one.item() for key, one in fields.items()})
            if value.size == 1
            else _struct_array(name, fields)
        )
    elif value.dtype.hasobject:
        yield from _cells(name, value)
    else:
        yield name, Entry("text" if value.dtype.kind in "US" else "numbers", value.shape, lambda: value)


def _struct_array(name: str, fields: dict[str, Any]) -> Iterator[tuple[str, Entry]]:
    """An element is a batch. Its fields are a vector for each variable, or a matrix, and perhaps its name."""
    entries = dict(item for field, cells in fields.items() for item in _cells(f"{name}.{field}", cells.ravel("F")))
    series = {field: cells.ravel("F") for field, cells in fields.items() if f"{name}.{field}" in entries}
    series = {field: cells for field, cells in series.items() if entries[f"{name}.{field}"].kind == "cell"}
    labels = [
        key for key, entry in entries.items() if entry.kind == "text" and len(set(entry.load())) == entry.shape[0]
    ]
    yield from [(f"{name}.batch_names", entries[labels[0]])] if labels else ()
    if series and all(map(_is_vector, (item for cells in series.values() for item in cells))):
        lengths = {field: tuple(np.size(item) for item in cells) for field, cells in series.items()}
        usual = max(lengths.values(), key=lambda own: (list(lengths.values()).count(own), sum(own)))
        fitting = [field for field in series if 2 * np.equal(lengths[field], usual).sum() > len(usual)]
        yield from _cells(name, np.column_stack([series[field] for field in fitting]), by_variable=True)
        yield f"{name}.variable_names", Entry("text", (len(fitting),), lambda: fitting)
        yield from ((f"{name}.{field}", Entry("unfit", (), tuple)) for field in series if field not in fitting)
    else:
        yield from entries.items()


def _cells(name: str, cells: Any, by_variable: bool = False) -> Iterator[tuple[str, Entry]]:
    """Texts, a matrix for each batch, or a vector for each batch and variable."""
    items: list[Any] = [np.empty((0, 0)) if item is None else item for item in cells.ravel()]
    kinds = {getattr(item, "dtype", np.dtype(object)).kind for item in items if np.size(item)}
    if kinds == {"U"}:
        texts = np.array(["".join(item.flat) for item in items]).reshape(cells.shape)
        yield name, Entry("text", texts.shape, lambda: texts)
    elif kinds == {"V"} and all(item.size == 1 and item.dtype == items[0].dtype for item in items):  # a struct each
        yield from _entries(name, np.concatenate([item.ravel() for item in items]))
    elif kinds and kinds <= set("fiub") and any(item.size > 1 for item in items):
        if by_variable or (cells.ndim == 2 and min(cells.shape) > 1 and all(map(_is_vector, items))):
            grid = _objects(items).reshape(cells.shape)
            yield name, Entry("cell", grid.shape, lambda: grid)
        else:
            matrices = list(_objects(items).reshape(cells.shape).ravel("F"))
            yield name, Entry("cell", (len(items),), lambda: matrices)


def _is_vector(item: Any) -> bool:
    return sum(size > 1 for size in np.shape(item)) <= 1


def _objects(items: list[Any]) -> Any:
    array = np.empty(len(items), object)
    for place, item in enumerate(items):
        array[place] = item if isinstance(item, np.ndarray) else None
    return array
