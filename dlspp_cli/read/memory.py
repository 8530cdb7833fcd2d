"""Data that a Python caller hands over → tables or arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dlspp_cli.read.arrays.build import in_memory
from dlspp_cli.read.arrays.named import NamedArray
from dlspp_cli.read.tables.table import Table
from dlspp_cli.runtime.errors import DlsppError

_KINDS = "Give a path, an array, a DataFrame, or a list or dict with an array or DataFrame for each batch."


def from_memory(data: Any, series: bool) -> tuple[list[Table], list[NamedArray]]:
    """Either tables or arrays."""
    if hasattr(type(data), "ngroups"):
        data = _groups(data)
    if isinstance(data, np.ndarray) and data.dtype.hasobject and data.ndim == 1 and not series:
        data = list(data)
    if isinstance(data, Mapping) and series:
        import pandas as pd

        data = pd.DataFrame(data)
    if isinstance(data, list | tuple) and not series and any(np.iterable(item) for item in data):
        data = dict(enumerate(data, 1))
    items = {str(name): item for name, item in data.items()} if isinstance(data, Mapping) else {"data": data}
    frames = [hasattr(item, "iloc") for item in items.values()]
    if not items or any(frames) != all(frames):
        raise DlsppError(
            "The batches are a mix of DataFrames and arrays." if items else "There are no batches.", _KINDS
        )
    if not all(frames):
        what = "batch {}" if isinstance(data, Mapping) else "The array"
        return [], [NamedArray(what.format(name), name, in_memory(_array(item))) for name, item in items.items()]
    from dlspp_cli.read.tables.frames import frame_table

    return [frame_table(frame, name) for name, frame in items.items()], []


def _groups(grouped: Any) -> dict[str, Any]:
    """The frames of a pandas groupby, without the columns that it groups by."""
    keys = [key for key in (grouped.keys if isinstance(grouped.keys, list) else [grouped.keys]) if isinstance(key, str)]
    return {
        " ".join(map(str, name)) if isinstance(name, tuple) else str(name): frame.drop(columns=keys, errors="ignore")
        for name, frame in grouped
    }


def _array(data: Any) -> Any:
    try:
        if hasattr(data, "filled"):  # a masked array; numpy.ma is slow to import
            return data.astype(np.float64).filled(np.nan)
        array = np.asarray(data)
        return array.astype(np.float64) if array.dtype.hasobject and not array.dtype.names else array
    except (TypeError, ValueError) as error:
        raise DlsppError(f"The data is not an array of numbers: {error}.", _KINDS) from error
