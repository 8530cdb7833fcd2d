"""The clock of an array: one of its variables, or an array beside it."""

from dataclasses import replace
from typing import Any

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.batches import Batch, Batches
from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import Note


def with_clock(batches: Batches, beside: Any, column: int | None) -> Batches:
    """The batches with their times, which are in `column` or else in the array `beside` them, if in either."""
    if column is not None:
        times = [_checked(batch.values[:, column].copy(), batch.name, batches.variables[column]) for batch in batches]
        roles = replace(batches.roles, time=batches.variables[column])
        batches = batches.select_variables([other for other in range(len(batches.variables)) if other != column])
    elif beside is not None:
        rows = _by_batch(np.asarray(beside), len(batches), max(batches.lengths))
        if rows is None:
            return batches.noting(
                Note("unused-time", "assumed", "The array of times does not fit the data, and is not used.")
            )
        roles = replace(batches.roles, time="time", timestamps=beside.dtype.kind == "M")
        shared = len(set(batches.lengths)) == 1 and not rows.strides[0]
        times = (
            [_checked(rows[0, : batches.lengths[0]], batches.names[0], "time")] * len(batches)
            if shared
            else [
                _checked(row[:length], name, "time")
                for row, name, length in zip(rows, batches.names, batches.lengths, strict=True)
            ]
        )
    else:
        return batches

    def load(index: int) -> Batch:
        return replace(batches.load(index), time=times[index])

    return replace(batches, load=load, roles=roles)


def _by_batch(time: Any, count: int, samples: int) -> Floats | None:
    """Batches × samples, from one clock for all or one for each."""
    if time.dtype.kind in "Mm":
        time = (time - np.datetime64(0, "s") if time.dtype.kind == "M" else time) / np.timedelta64(1, "s")
    if time.dtype.kind not in "fiu":
        return None
    time = np.squeeze(time).astype(np.float64)
    if time.ndim < 2 and time.size == count * samples:
        return np.reshape(time, (count, samples))
    if time.ndim == 1 and len(time) >= samples and len(time) < 2 * samples:
        return np.broadcast_to(time, (count, len(time)))
    return next(
        (rows for rows in (time, time.T) if rows.ndim == 2 and len(rows) == count and rows.shape[1] >= samples), None
    )


def _checked(time: Floats, batch: str, name: str) -> Floats:
    """An array's samples are in order, so its clock must be too."""
    if np.isnan(time).any():
        from dlspp_cli.read.clock import complete_clock

        time = complete_clock(time)
    if not (np.isfinite(time).all() and (np.diff(time) >= 0).all()):
        raise DlsppError(
            f"In batch {batch}, {name} is missing or runs backwards.", f"Sort the samples, or add --ignore '{name}'."
        )
    return time
