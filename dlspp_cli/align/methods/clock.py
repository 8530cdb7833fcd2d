"""Batches that have one length keep to their clocks. The odd one of another length goes where it fits best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dlspp_cli.align.methods.base import Examples, Placer, Tracker, Warp
from dlspp_cli.align.methods.linear import LinearWarp
from dlspp_cli.align.methods.warping import TimeWarp
from dlspp_cli.align.sampling import Track
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.moments import Moments

#: A batch keeps to its clock unless another placing leaves at most this share of the misfit.
_CLEARLY_BETTER = 0.8
_FARTHEST = 4.0  # deviations that one cell can count for


@dataclass(frozen=True)
class ClockWarp(Warp):
    """An odd batch may have lost its start or its end, or have run at another pace. The `typical` batch tells which.

    One that lacks at most `slack` samples is not odd. `usual_start` is the clock's reading at a batch's first row,
    and `scale` each variable's usual distance from the typical batch.
    """

    method = "none"

    usual_start: float
    slack: int
    typical: Floats
    scale: Floats
    time_warp: TimeWarp | None = None

    @classmethod
    def learn(cls, examples: Sequence[Floats], usual_start: float, slack: int) -> Self:
        """`examples` are batches of the usual length, as samples × variables."""
        cells = Moments.of(np.array(examples))
        with np.errstate(over="ignore", invalid="ignore"):  # values too large to square are refused later
            between = (cells.squares / np.maximum(cells.count, 1)).mean(axis=0)
            # A variable that is the same in all batches shows the timing best, so it gets a scale from its course.
            overall = between + cells.mean.var(axis=0)
        return cls(usual_start, slack, cells.mean, np.nan_to_num(np.sqrt(between + overall / 100**2)))

    def ticks(self, track: Track) -> Floats:
        best = self._by_clock(track)
        if 0 <= len(self.typical) - track.length <= self.slack:
            return best
        least = self._misfit(track, best)
        for ticks in self._other_placings(track):
            if (misfit := self._misfit(track, ticks)) < _CLEARLY_BETTER * least:
                best, least = ticks, misfit
        return best

    def learn_tracker(self, examples: Examples) -> Tracker:
        return ClockTracker(len(self.typical))

    def _by_clock(self, track: Track) -> Floats:
        time, samples = track.batch.time, len(self.typical)
        late = 0 if time is None or track.interval is None else round((time[0] - self.usual_start) / track.interval)
        return np.arange(samples, dtype=np.float64) - (late if 0 < late <= samples - track.length else 0)

    def _other_placings(self, track: Track) -> Iterator[Floats]:
        """The more freedom a placing has, the later it comes, as each must clearly beat those before it."""
        samples = len(self.typical)
        yield np.arange(samples, dtype=np.float64) + (track.length - samples)
        yield LinearWarp(samples).ticks(track)
        if self.time_warp:
            yield self.time_warp.ticks(track)

    def _misfit(self, track: Track, ticks: Floats) -> float:
        # Whole rows, as interpolation would lower the noise.
        away = np.abs(track.at(np.rint(ticks)) - self.typical)[:, self.scale > 0] / self.scale[self.scale > 0]
        judged = np.minimum(away[~np.isnan(away)], _FARTHEST)
        return float(np.mean(judged**2)) if len(judged) else np.inf


@dataclass(frozen=True)
class ClockTracker(Tracker):
    """By the ticks since the batch began. One that overruns waits at the last sample."""

    samples: int

    def start(self) -> Placer:
        return lambda _, ticks: np.minimum(ticks + 0.5, self.samples - 1).astype(np.intp)
