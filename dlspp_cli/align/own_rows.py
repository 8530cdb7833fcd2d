"""From aligned samples back to each batch's own rows and clock."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dlspp_cli.data.batches import Batches, Roles, clock_text
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints

COLUMNS = ("batch", "phase", "start", "end", "length", "start_time", "end_time", "duration")


def batch_phases(
    batches: Batches, positions: Cube, ends: Sequence[int], clocks: Mapping[str, Floats] | None = None
) -> dict[str, list[Any]]:
    """Where each phase lies in each batch, as columns. `clocks` has the recorded times of batches that were mended.

    A phase lasts until the next one starts, so durations add up to the batch's. They are in the unit of the clock:
    seconds for timestamps, and samples without one. A phase that a batch passed between two rows has length 0.
    """
    rows = []
    for index, (name, length) in enumerate(zip(batches.names, batches.lengths, strict=True)):
        stops = _row_ends(positions.batch(index)[0], ends, length).tolist()
        time = (clocks or {}).get(name, batches.load(index).time) if batches.roles.time else None
        for phase, (start, stop) in enumerate(zip([0, *stops], stops, strict=False), 1):
            rows.append((name, phase, start + 1, stop, stop - start, *_times(time, batches.roles, start, stop)))
    return {name: list(column) for name, column in zip(COLUMNS, zip(*rows, strict=True), strict=True)}


def _row_ends(positions: Floats, ends: Sequence[int], length: int) -> Ints:
    """A row belongs to the phase of the aligned sample that is nearest to it."""
    inner = np.array(ends[:-1], dtype=np.intp)
    between = (positions[inner - 1] + positions[inner]) / 2
    return np.append(np.clip(np.floor(between).astype(np.intp) + 1, 0, length), length)


def _times(time: Floats | None, roles: Roles, start: int, stop: int) -> tuple[object, object, float]:
    if time is None or start == stop:
        return None, None, stop - start
    # Subtracting two clock readings leaves round-off in the last digits, the more so for timestamps.
    duration = float(time[min(stop, len(time) - 1)] - time[start])
    duration = round(duration, 6) if roles.timestamps else float(f"{duration:.12g}")
    return clock_text(roles, time[start]), clock_text(roles, time[stop - 1]), duration
