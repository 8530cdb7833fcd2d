"""Files, streams and data in memory → batches, with a record of what was found and done.

Each format's library is imported only when a file of that format turns up.
"""

import os
from collections.abc import Sequence
from typing import Any

from dlspp_cli.data.batches import Batches
from dlspp_cli.read.arrays.build import is_table, read_arrays
from dlspp_cli.read.arrays.named import NamedArray, choose_array
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.finish import finish
from dlspp_cli.read.layout_file import Given, with_layout_file
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.sources import Source, find_sources
from dlspp_cli.read.spelling.names import numbered
from dlspp_cli.read.tables.header import FIRST_NAMES
from dlspp_cli.read.tables.table import NoTableError, Table
from dlspp_cli.runtime.checks import settle
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import listing


def read_batches(source: Any, settings: ReadSettings, expected: Expected | None = None) -> Batches:
    """The batches in a path, several paths, a folder, "-" for standard input, or data in memory.

    Each is in time order, with NaN for what is missing. Nothing is filled, aligned or left out unasked. Columns
    that are `expected` keep the roles that they had in training.
    """
    return _read(source, settings, series=False, expected=expected)


def as_batches(source: Any, settings: ReadSettings, expected: Expected | None = None) -> Batches:
    """Whatever `read_batches` takes or gives."""
    return source if isinstance(source, Batches) else read_batches(source, settings, expected)


def read_series(source: Any, settings: ReadSettings) -> Batches:
    """One series, of one or more columns, as a single batch."""
    batches = _read(source, settings, series=True)
    if len(batches) > 1:
        raise DlsppError(
            f"The data holds {len(batches):,} batches ({listing(batches.names, 3)}), not one series.",
            "Give one of them, or cut their mean trajectory with `dlspp partition --cost mean`.",
        )
    return batches


def open_tables(source: Any) -> list[Table]:
    """The tables in a file or a DataFrame, as they stand. Their rows need hold no numbers."""
    settle(settings := Given(), header_row=FIRST_NAMES)
    tables, arrays = _contents(source, settings, False, [])
    if arrays:
        raise DlsppError(f"{arrays[0].source} is no table.", "Give a CSV, Excel or Parquet file with named columns.")
    return tables


def _read(source: Any, options: ReadSettings, series: bool, expected: Expected | None = None) -> Batches:
    settings = with_layout_file(options)
    skipped: list[str] = []
    tables, arrays = _contents(source, settings, series, skipped)
    if arrays and all(is_table(array, settings) for array in arrays):
        tables, arrays = tables + [_as_table(array) for array in arrays], []
    if tables and arrays:
        raise DlsppError(
            f"The input mixes tables ({tables[0].source}) with arrays ({arrays[0].source}).",
            "Name the files of one kind.",
        )
    if (
        tables
        and settings.axes
        and settings.axes.lower() not in ("btv", "tv")
        and (settings.axes.lower() != "vtb" or len(tables[0].names) != 2)
        and not any(table.headed for table in tables)
    ):
        from dlspp_cli.read.tables.transposed import as_array

        tables, arrays = [], [as_array(tables, settings.axes.lower())]
    if arrays and settings.cuts:
        raise DlsppError(f"{arrays[0].source} is no continuous log.", "Give --batch-when and --batch-pause a table.")
    if expected:
        settings = expected.settings(
            settings, (arrays[0].variables or ()) if arrays else max(tables, key=lambda one: one.size).names
        )
    watched = expected is not None
    if arrays:
        return finish(read_arrays(arrays, settings), settings, watched)
    from dlspp_cli.read.tables.build import read_tables

    return finish(read_tables(tables, skipped, settings, series, expected), settings, watched)


def _contents(source: Any, settings: Given, series: bool, skipped: list[str]) -> tuple[list[Table], list[NamedArray]]:
    paths = source if isinstance(source, list | tuple) else [source]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        return _open(find_sources(paths), settings, series, skipped)
    from dlspp_cli.read.memory import from_memory

    return from_memory(source, series)


def _open(
    sources: Sequence[Source], settings: Given, series: bool, skipped: list[str]
) -> tuple[list[Table], list[NamedArray]]:
    """What the files hold. Those of a folder that hold no data, such as a read-me, are added to `skipped`."""
    tables, arrays, refusals = [], [], []
    for source in sources:
        try:
            if source.format in ("text", "Excel", "Parquet"):
                tables += _tables(source, settings, series, skipped)
            else:
                arrays.append(_named_array(source, settings))
        except NoTableError as refusal:
            if not source.listed:
                raise
            refusals.append(refusal)
            skipped.append(source.name)
    if not tables and not arrays:
        raise refusals[0]
    return tables, arrays


def _tables(source: Source, settings: Given, series: bool, skipped: list[str]) -> list[Table]:
    if source.format == "Parquet":
        from dlspp_cli.read.tables.frames import read_parquet

        return [read_parquet(source)]
    if source.format == "Excel":
        from dlspp_cli.read.tables.workbook import read_workbook

        sheets, others = read_workbook(source, settings, series)
        skipped += others
        return sheets
    from dlspp_cli.read.text.delimited import read_text

    return read_text(source, settings, series)


def _named_array(source: Source, settings: ReadSettings) -> NamedArray:
    from dlspp_cli.read.arrays import matlab, npy

    readers = {"NPY": npy.npy_entries, "NPZ": npy.npz_entries, "MATLAB": matlab.matlab_entries}
    entries = readers.get(source.format, matlab.hdf5_entries)(source)
    return choose_array(source.name, source.label, entries, None if source.format == "NPY" else settings.key)


def _as_table(named: NamedArray) -> Table:
    from dlspp_cli.read.tables.frames import columns_table

    array = named.data.load()
    if array.dtype.names:
        return columns_table(array.dtype.names, [array[name].ravel() for name in array.dtype.names], named.label)
    names = named.variables if named.variables and len(named.variables) == array.shape[1] else None
    return columns_table(names or numbered(array.shape[1]), list(array.T), named.label, headed=names is not None)
