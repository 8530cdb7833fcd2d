"""How far a batch has come, and how long each stretch took."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints

#: No duration is taken to vary by less than this share of itself, or than this many ticks.
_LEAST_SHARE, _LEAST_TICKS = 0.03, 1.5
#: The model's end is the sample that all but this share of the normal batches reach.
_FALLING_SHORT = 0.02


class Progress:
    """Of one batch through stretches that end at `ends`. It never goes back, though a row's place may."""

    def __init__(self, ends: Ints) -> None:
        self._ends, self.reached, self.rows, self.tick = ends, -1, 0, 0.0
        #: The tick and the 0-based row at which each stretch began. One that was skipped began with the next.
        self.began: list[float] = []
        self.first_rows: list[int] = []

    def advance(self, samples: Ints, ticks: Floats) -> Ints:
        """The furthest sample so far, at each of the next rows."""
        reached = np.maximum(np.maximum.accumulate(samples), self.reached)
        before, self.reached, self.tick = self.tick, int(reached[-1]), float(ticks[-1])
        while len(self.began) < len(self._ends) and self.reached >= (start := self._start(len(self.began))):
            row = int(reached.searchsorted(start))
            # If rows were lost, it began among them.
            earliest = (ticks[row - 1] if row else before if self.rows else -1.0) + 1
            self.began.append(float(min(max(ticks[row] - (reached[row] - start), earliest), ticks[row])))
            self.first_rows.append(self.rows + row)
        self.rows += len(samples)
        return reached

    def durations(self, tick: float) -> Floats:
        """Each stretch's ticks, up to a row's `tick`."""
        edges = np.full(len(self._ends) + 1, tick + 1)
        edges[: len(self.began)] = np.minimum(self.began, tick + 1)
        return np.maximum(np.diff(edges), 0.0)

    def _start(self, stretch: int) -> int:
        return int(self._ends[stretch - 1]) if stretch else 0


@dataclass(frozen=True)
class Timing:
    """How long normal batches take over the stretches up to `ends`: each group's `usual` ticks, and their deviation.

    Their last rows stand at about `last_sample`. One that gets to the sample `finish` is taken to be finished.
    They have at least `density` rows a tick.
    """

    ends: Ints
    usual: Floats
    deviation: Floats
    last_sample: float
    last_deviation: float
    finish: int
    density: float

    @classmethod
    def learn(cls, ends: Ints, batches: list[Progress], groups: Ints) -> Self:
        durations = np.array([batch.durations(batch.tick) for batch in batches])
        usual = np.array([durations[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
        spread = np.sqrt(((durations - usual[groups]) ** 2).sum(axis=0) / max(len(groups) - len(usual), 1))
        last = np.sort([batch.reached for batch in batches])
        densities = np.sort([min(batch.rows / (batch.tick + 1), 1.0) for batch in batches])
        return cls(
            ends,
            usual,
            at_least_usual(spread, usual.mean(axis=0)),
            float(last.mean()),
            max(float(last.std()), _LEAST_TICKS),
            int(last[int(_FALLING_SHORT * len(last))]),
            float(densities[int(_FALLING_SHORT * len(last))]),
        )


def at_least_usual(deviation: Floats | float, duration: Floats) -> Floats:
    """The deviation of a duration, raised to what any duration varies by."""
    return np.maximum(deviation, np.maximum(_LEAST_SHARE * duration, _LEAST_TICKS))
