"""Rows as the monitor takes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Ints

#: Up to so many ticks apart, two rows are taken to follow each other.
JUMP = 3.5


class TimedRows(NamedTuple):
    """Consecutive rows of a batch, with NaN in the gaps. Each has the sample that it stands at, and its tick."""

    values: Floats
    samples: Ints
    ticks: Floats


def pauses_before(ticks: Floats, last: Floats | float) -> Floats:
    """Each row's ticks since the one before. `last` is the tick of the row before the first."""
    pauses = np.empty_like(ticks)
    pauses[0] = ticks[0] - last
    np.subtract(ticks[1:], ticks[:-1], out=pauses[1:])
    return pauses


def rows_of(batch: Batch, rows: slice) -> Batch:
    time = None if batch.time is None else batch.time[rows]
    return Batch(batch.name, batch.values[rows], time, None if batch.steps is None else batch.steps[rows])


def joined(parts: Sequence[Batch]) -> Batch:
    columns = zip(*((part.values, part.time, part.steps) for part in parts), strict=True)
    values, time, steps = (None if column[0] is None else np.concatenate(column) for column in columns)
    assert values is not None
    return Batch(parts[0].name, values, time, steps)
