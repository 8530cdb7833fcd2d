"""Applying a warp to batches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.methods.base import Warp
from dlspp_cli.align.sampling import Track, track
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.matrix_store import CubeWriter
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.runtime.progress import advance

_BATCHES_AT_ONCE, _VALUES_AT_ONCE = 64, 1_000_000


class Resampled(NamedTuple):
    """`positions` has one variable: the fractional 0-based row of the batch that each sample stands for."""

    cube: Cube
    positions: Cube
    complete: bool


def resample(batches: Batches, interval: float | None, warp: Warp) -> Resampled:
    """A moment that a batch does not have is a gap."""
    cube, positions, complete = CubeWriter(), CubeWriter(), True
    for done, (one, ticks) in enumerate(_warped(batches, interval, warp), 1):
        skipped = np.isnan(ticks)
        ticks = bridged(ticks[:, None])[:, 0]
        values = warp.values(one, ticks)
        values[skipped] = np.nan
        cube.add(values.T)
        positions.add(one.positions(ticks)[None])
        complete = complete and not np.isnan(values).any()
        advance("Aligning", done / len(batches))
    return Resampled(cube.finish(), positions.finish(), complete)


def _warped(batches: Batches, interval: float | None, warp: Warp) -> Iterator[tuple[Track, Floats]]:
    size = min(max(_VALUES_AT_ONCE // (max(batches.lengths) * len(batches.variables)), 1), _BATCHES_AT_ONCE)
    for first in range(0, len(batches), size):
        tracks = [track(batches.load(index), interval) for index in range(len(batches))[first : first + size]]
        yield from zip(tracks, warp.ticks_of(tracks), strict=True)


def as_recorded(batches: Batches) -> Resampled:
    """Batches of one length, each row being a sample."""
    rows = np.arange(batches.lengths[0], dtype=np.float64)
    return Resampled(batches.as_cube(), Cube.of(np.broadcast_to(rows, (len(batches), 1, len(rows)))), batches.complete)
