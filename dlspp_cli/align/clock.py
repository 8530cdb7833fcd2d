"""Counting a running batch's time in ticks, the usual time between two rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats


@dataclass(frozen=True)
class Clock:
    """Without an `interval`, a tick is a row. `origin` is the time at which every normal batch began."""

    interval: float | None = None
    origin: float | None = None

    def start(self, samples: int) -> Callable[[Batch], Floats]:
        """Gives the ticks of one batch's next rows. A batch usually has `samples`."""
        seen, zero = 0, 0.0

        def ticks(rows: Batch) -> Floats:
            nonlocal seen, zero
            first, seen = seen, seen + len(rows.values)
            if rows.time is None or self.interval is None:
                return np.arange(first, seen, dtype=np.float64)
            if not first:
                zero = float(rows.time[0])
                if self.origin is not None and 0 < zero - self.origin < samples * self.interval:
                    zero = self.origin  # the batch's first rows are missing
            return ((rows.time - zero) / self.interval).clip(-1e15, 1e15)

        return ticks


def learn_clock(times: Sequence[Floats], interval: float | None) -> Clock:
    """From the times of some batches, and their usual interval."""
    if interval is None:
        return Clock()
    starts = [float(time[0]) for time in times]
    return Clock(interval, min(starts) if np.ptp(starts) < interval / 4 else None)


def even_interval(times: Sequence[Floats]) -> float | None:
    """The interval of one even clock that all batches keep. Such a clock tells when rows are lost."""
    if not times or len(times[0]) < 2:
        return None
    even = float(np.ptp(times[0])) / (len(times[0]) - 1)
    return even if even and np.allclose(np.concatenate([np.diff(time) for time in times]), even, rtol=0.1) else None
