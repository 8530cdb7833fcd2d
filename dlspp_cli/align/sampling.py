"""One even clock for all batches. Its unit, the usual sampling interval, is called a tick."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.interpolate import at_positions, bridged

#: A pause this many times as long as those around it is a hole, where rows are missing: on a clock that keeps to
#: whole ticks, and on one that does not.
HOLE, IRREGULAR_HOLE = 1.75, 10
#: Batches that lack no more samples than this, of a length that most have, have lost rows at their ends.
LOST_AT_ENDS = 3
_SLOW_RUN = 10


@dataclass(frozen=True)
class Track:
    """A batch with the tick of each of its rows, the first being 0. `interval` is None where a tick is a row."""

    batch: Batch
    ticks: Floats
    interval: float | None = None

    @property
    def length(self) -> int:
        """The samples that it would have on the even clock."""
        return round(min(float(self.ticks[-1]), 2.0**53)) + 1

    @property
    def is_even(self) -> bool:
        return self.length == len(self.ticks) and bool((np.diff(self.ticks) == 1).all())

    @cached_property
    def holes(self) -> Floats:
        """For each pause between rows, the ticks that are missing in it."""
        pauses = np.diff(self.ticks)
        hole = IRREGULAR_HOLE if (pauses % 1).any() else HOLE
        if len(pauses) < 3 or pauses.max() < hole:
            return np.zeros_like(pauses)
        # A logger may run slower in some steps, so a pause is no hole if it is one of a run that are all as long.
        run = min(_SLOW_RUN, len(pauses))
        shortest = np.pad(sliding_window_view(pauses, run).min(axis=1), run - 1)
        usual = np.maximum(sliding_window_view(shortest, run).max(axis=1), 1)
        return np.where(pauses > hole * usual, pauses - usual, 0.0)

    def positions(self, targets: Floats) -> Floats:
        """The fractional rows at some ticks."""
        return np.interp(targets, self.ticks, np.arange(len(self.ticks)))

    def at(self, targets: Floats) -> Floats:
        """The values at some ticks; NaN in a hole, and outside the batch."""
        positions = self.positions(targets)
        values = at_positions(self.batch.values, positions)
        unknown = (targets < -0.5) | (targets > self.ticks[-1] + 0.5)
        if self.holes.any():
            pause = np.minimum(positions.astype(np.intp), len(self.holes) - 1)
            start, stop, hole = self.ticks[pause], self.ticks[pause + 1], self.holes[pause]
            unknown |= np.abs(targets - (start + stop) / 2) < hole / 2
        values[unknown] = np.nan
        return values

    def unbroken(self) -> Floats:
        """The values at every tick, with gaps bridged: good enough to find a warp by."""
        return at_positions(bridged(self.batch.values, self.ticks), self.positions(np.arange(self.length, dtype=float)))


def track(batch: Batch, interval: float | None) -> Track:
    """Without an `interval`, each row is a tick."""
    if interval is None or batch.time is None or len(batch.time) < 2:
        return Track(batch, np.arange(len(batch.values), dtype=np.float64))
    ticks = (batch.time - batch.time[0]) / interval
    pauses = np.diff(ticks)
    whole = np.rint(pauses)
    # Jitter is no reason to interpolate, which would smooth the noise and thaw frozen cells.
    if (
        whole.min() >= 1
        and np.abs(pauses - whole).max() < 0.4
        and abs(whole.sum() - ticks[-1]) <= 0.5 + ticks[-1] / 100
    ):
        return Track(batch, np.append(0.0, np.cumsum(whole)), interval)
    return Track(batch, ticks * (round(ticks[-1]) / ticks[-1]) if ticks[-1] >= 1 else ticks, interval)


def usual_interval(batches: Batches) -> float | None:
    """The tick; None if there is no clock, or if the rows are best taken as they are."""
    if batches.roles.time is None or batches.one_clock:
        return None
    usual, mean, roughness, steady = [], [], [], []
    first, same_clock = None, len(set(batches.lengths)) == 1
    for batch in batches:
        pauses = np.diff(batch.time if batch.time is not None else [])
        first = pauses if first is None else first
        same_clock = same_clock and bool(np.allclose(pauses, first, rtol=1e-3, atol=0))
        if len(pauses := pauses[pauses > 0]):
            middle = np.partition(pauses, (len(pauses) - 1) // 2)[(len(pauses) - 1) // 2]
            usual.append(pauses[np.abs(pauses - middle) < middle / 2].mean())
            mean.append(pauses.mean())
            roughness.append(np.mean(np.abs(np.diff(pauses)) > middle / 10) if len(pauses) > 1 else 0.0)
            steady.append(np.mean(np.abs(pauses - middle) < middle / 10))
    if same_clock or not usual:
        return None
    interval = float(np.median(usual))
    # Batches that were aligned before have equal lengths, and clocks that run smoothly, but each at its own pace.
    one_pace = np.median(steady) > 0.7 and np.mean(np.abs(np.array(usual) / interval - 1) < 0.01) > 0.8
    if len(set(batches.lengths)) == 1 and not one_pace and np.median(roughness) < 0.25:
        return None
    # Where rows come at random or in bursts, the commonest pause is shorter than the pace of the data.
    return interval if np.median(steady) > 0.4 and 4 * interval > np.median(mean) else float(np.median(mean))


def lost_at_ends(length: int) -> int:
    """How many samples a batch may lack, and still count as one of that length."""
    return min(LOST_AT_ENDS, length // 30)


def shared_length(lengths: list[int]) -> int | None:
    """The length of all batches, or of most if the others have only lost a row or so at their ends."""
    length, count = Counter(lengths).most_common(1)[0]
    lost = lost_at_ends(length)
    return length if 2 * count > len(lengths) and max(lengths) == length and min(lengths) >= length - lost else None


def prevailing_length(lengths: list[int]) -> int | None:
    """The length of all batches but one, or but a tenth of them. It takes a few to show that it is no chance."""
    length, count = Counter(lengths).most_common(1)[0]
    return length if count >= max(min(len(lengths) - 1, 0.9 * len(lengths)), 4) else None
