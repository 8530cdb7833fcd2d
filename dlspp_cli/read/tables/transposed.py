"""A sheet or file for each variable, with a column for each batch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.read.spelling.names import rank, shared_stem
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

#: Tables whose levels lie this many times as far apart as those of their columns hold different quantities.
_APART = 10


def is_transposed(batches: Batches) -> bool:
    """Whether what was read as batches, one from each table, are the variables."""
    tables, columns = shared_stem(batches.names), shared_stem(batches.variables)
    if columns is None or _means_batch(tables):
        return False
    if _means_batch(columns):
        return tables is None or _lie_apart(batches)
    if tables is None and len(batches.variables) > 2 and _lie_apart(batches):
        raise DlsppError(
            f"The sheets or files ({listing(batches.names, 3)}) seem to be variables, and their columns "
            f"({listing(batches.variables, 3)}) batches.",
            "If so, name the columns Batch 1, Batch 2 and so on. If each table is a batch, add --batch none.",
        )
    return False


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
        "--batch none takes each table for a batch.",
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


def _lie_apart(batches: Batches) -> bool:
    with np.errstate(all="ignore"):
        levels = np.ma.array([np.ma.masked_invalid(batch.values).mean(axis=0) for batch in batches])
        return bool(levels.mean(axis=1).std() > _APART * levels.std(axis=1).mean())
