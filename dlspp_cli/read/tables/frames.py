"""Tables whose columns have types: Parquet files, DataFrames and matrices."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dlspp_cli.read.convert.cells import empty_cells, is_temporal
from dlspp_cli.read.sources import Source, readable, require_room
from dlspp_cli.read.spelling.names import distinct, numbered
from dlspp_cli.read.tables.table import Cells, Table

_BLOCK_CELLS = 2**21


def read_parquet(source: Source) -> Table:
    import pyarrow.parquet

    if source.path and source.path.is_dir():
        return _read_partitions(source, source.path)
    with readable(source), source.open() as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        names, rows = distinct(file.schema_arrow.names), file.metadata.num_rows
    require_room(source, 8 * rows * len(names))

    def blocks() -> Iterator[list[Cells]]:
        with readable(source), source.open() as stream:
            for block in pyarrow.parquet.ParquetFile(stream).iter_batches(_block_rows(names), use_threads=False):
                block.validate(full=True)
                yield [_simple(column) for column in block.columns]

    return Table(source.name, source.label, names, ("",) * len(names), blocks, source.size, optional=source.listed)


def _read_partitions(source: Source, folder: Path) -> Table:
    """Folders such as batch=B1 give their files a column. It is read as text, so that 007 stays 007."""
    import pyarrow.dataset

    with readable(source):
        keys = pyarrow.dataset.dataset(folder, format="parquet", partitioning="hive").partitioning.schema.names
        scheme = pyarrow.dataset.partitioning(pa.schema([(key, pa.string()) for key in keys]), flavor="hive")
        data = pyarrow.dataset.dataset(folder, format="parquet", partitioning=scheme)
        names = distinct(data.schema.names)
        require_room(source, 8 * data.count_rows() * len(names))

    def blocks() -> Iterator[list[Cells]]:
        with readable(source):
            for block in data.to_batches(batch_size=_block_rows(names), use_threads=False):
                yield [_simple(column) for column in block.columns]

    return Table(source.name, source.label, names, ("",) * len(names), blocks, source.size)


def frame_table(frame: Any, label: str) -> Table:
    """A DataFrame or Series. Its index counts as columns, unless it only numbers the rows."""
    frame = frame.to_frame() if frame.ndim == 1 else frame
    headed = list(frame.columns) != list(range(frame.shape[1]))
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    names = names if headed else list(numbered(len(names)))
    columns = [frame.iloc[:, place] for place in range(len(names))]
    for level, name in reversed(list(enumerate(frame.index.names))):
        values = frame.index.get_level_values(level)
        if name is None and frame.index.nlevels > 1 and level == 0:  # as pandas.concat makes of a dict of batches
            name = None if any(str(column).lower() == "batch" for column in names) else "batch"
        if str(name) not in names and (name is not None or values.dtype.kind not in "iu"):
            names, columns = ["" if name is None else str(name), *names], [values, *columns]
    return columns_table(names, [_from_pandas(column) for column in columns], label, headed)


def columns_table(names: Sequence[str], columns: Sequence[Any], label: str, headed: bool = True) -> Table:
    """Columns of one length, as NumPy or pyarrow arrays."""
    arrays = [column if isinstance(column, pa.Array) else _from_numpy(column) for column in columns]

    def blocks() -> Iterator[list[Cells]]:
        rows = _block_rows(names)
        for start in range(0, len(arrays[0]) if arrays else 0, rows):
            yield [_simple(array[start : start + rows]) for array in arrays]

    return Table(f"the table '{label}'", label, distinct(names), ("",) * len(names), blocks, headed=headed)


def _block_rows(names: Sequence[str]) -> int:
    return max(_BLOCK_CELLS // max(len(names), 1), 1)


def _from_numpy(column: Any) -> Cells:
    """pyarrow takes only this machine's byte order."""
    return pa.array(np.ascontiguousarray(column, column.dtype.newbyteorder("=")), from_pandas=True)


def _from_pandas(column: Any) -> Cells:
    try:
        cells = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # numbers mixed with words
        cells = None
    if cells is None or isinstance(cells.type, pa.BaseExtensionType):
        cells = pa.array(list(map(str, column)), pa.string(), mask=pa.array(column.isna()).to_numpy(False))
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _simple(cells: Cells) -> Cells:
    """Numbers, times or text."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_boolean(cells.type):
        return cells.cast(pa.int8())
    if is_temporal(cells) or pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:  # lists, images and the like
        return empty_cells(len(cells))
