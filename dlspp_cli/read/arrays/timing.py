"""The clock of an array: one of its variables, or an array beside it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import is_none, match, named, require
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note


def with_clock(batches: Batches, beside: Any, settings: ReadSettings) -> Batches:
    """The batches with their times, which are one of the variables or else the array `beside` them, if either."""
    names, roles = batches.variables, batches.roles
    if (name := _time_variable(names, beside is not None, settings)) is not None:
        column = names.index(name)
        times = [_checked(batch.values[:, column].copy(), batch.name, name) for batch in batches]
        batches = batches.select_variables([other for other in range(len(names)) if other != column])
        roles = replace(roles, time=name)
    elif beside is None:
        return batches
    elif is_none(settings.time, names) or any(match(ignored, ["time"]) for ignored in settings.ignore):
        return replace(batches, roles=replace(roles, unused=(("time", "ignored"),)))
    elif (rows := _by_batch(np.asarray(beside), len(batches), max(batches.lengths))) is None:
        return batches.noting(Note("unused-time", "assumed", "The array of times does not fit, and is not used."))
    else:
        own = zip(rows, batches.names, batches.lengths, strict=True)
        times = [_checked(row[:length], batch, "time") for row, batch, length in own]
        roles = replace(roles, time="time", timestamps=np.asarray(beside).dtype.kind == "M")

    def load(index: int) -> Batch:
        return replace(batches.load(index), time=times[index])

    one_clock = all(np.array_equal(time, times[0]) for time in times)
    return replace(batches, load=load, roles=roles, one_clock=one_clock)


def _time_variable(names: Sequence[str], beside: bool, settings: ReadSettings) -> str | None:
    if is_none(settings.time, names):
        return None
    if settings.time and (not beside or match(settings.time, names)):
        return require(settings.time, names, "variable", "--time")
    taken = {match(name, names) for name in (*settings.variables, *settings.ignore)}
    return next((name for name in named(names, "time", (0,)) if name not in taken), None)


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
    known = np.flatnonzero(~np.isnan(time))
    restarts = known[1:][np.diff(time[known]) < 0]
    length = int(np.gcd.reduce([len(time), *restarts]))
    if len(restarts) and length > 2 and 2 * (len(restarts) + 1) > len(time) / length:
        raise DlsppError(
            f"In {batch}, {name} starts again every {length:,} rows, as if batches were stacked.",
            f"Add --batch-length {length}.",
        )
    if np.isnan(time).any():
        from dlspp_cli.read.spelling.clock import complete_clock

        time = complete_clock(time)
    if not (np.isfinite(time).all() and (np.diff(time) >= 0).all()):
        raise DlsppError(
            f"In batch {batch}, {name} is missing or runs backwards.", f"Sort the samples, or add --ignore '{name}'."
        )
    return time
