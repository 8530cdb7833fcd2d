"""MATLAB files → their arrays. The fields of a struct are named with a dot, as in `plant.batches`."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from dlspp_cli.read.arrays.matlab_check import check_structure
from dlspp_cli.read.arrays.named import Entry
from dlspp_cli.read.sources import Source, readable, require_room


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
        if isinstance(node, h5py.Group):
            return {name: value(node[name], depth + 1) for name in node if name[0] != "#" and depth < 8}
        matlab_class = node.attrs.get("MATLAB_class", b"")
        if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs or node.external or depth > 8:
            return None
        spent += node.size * max(node.dtype.itemsize, 8)
        require_room(source, spent)
        array = np.asarray(node.asstr()[()], str) if h5py.check_string_dtype(node.dtype) else np.asarray(node[()])
        array = array.T if matlab_class or source.format == "MATLAB 7.3" else array
        if h5py.check_ref_dtype(node.dtype):
            return _objects([value(file[reference], depth + 1) for reference in array.ravel("F")])
        if matlab_class in (b"char", "char"):
            return np.array(["".join(map(chr, row)) for row in np.atleast_2d(array)])
        return array

    with readable(source), source.open() as stream, h5py.File(stream, "r") as file:
        return dict(item for name, content in value(file, 0).items() for item in _entries(name, content))


def _entries(name: str, value: Any) -> Iterator[tuple[str, Entry]]:
    if isinstance(value, np.ndarray) and value.dtype.names and value.dtype.hasobject:
        value = {field: value[field].item() if value.size == 1 else value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        for field, content in value.items():
            yield from _entries(f"{name}.{field}", content)
    elif isinstance(value, np.ndarray) and value.size:
        if not value.dtype.hasobject:
            yield name, Entry("text" if value.dtype.kind in "US" else "numbers", value.shape, lambda: value)
            return
        items = list(value.ravel("F"))
        kinds = {getattr(item, "dtype", np.dtype(object)).kind for item in items if item is not None and item.size}
        if kinds == {"U"}:
            yield (
                name,
                Entry("text", (len(items),), lambda: ["" if item is None else "".join(item.flat) for item in items]),
            )
        elif kinds and kinds <= set("fiub") and any(item is not None and item.size > 1 for item in items):
            yield (
                name,
                Entry("cell", (len(items),), lambda: [np.empty((0, 0)) if item is None else item for item in items]),
            )


def _objects(items: list[Any]) -> Any:
    array = np.empty(len(items), object)
    for place, item in enumerate(items):
        array[place] = item if isinstance(item, np.ndarray) else None
    return array
