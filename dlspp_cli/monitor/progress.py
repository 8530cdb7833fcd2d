"""How far a batch has come, and how long each stretch took."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.stack import Stack

#: No duration is taken to vary by less than this share of itself, or than this many ticks.
_LEAST_SHARE, _LEAST_TICKS = 0.03, 1.5
#: The model's end is the sample that all but this share of the normal batches reach.
_FALLING_SHORT = 0.02


class Progress:
    """Of a stack's members through stretches that end at `ends`. It never goes back, though a row's place may."""

    def __init__(self, ends: Ints, members: int) -> None:
        self._starts, self.rows = np.concatenate([[0], ends[:-1]]), 0
        self.reached, self.tick = np.full(members, -1), np.full(members, -1.0)
        #: Members × stretches: the tick and the 0-based row at which each began. One that was skipped began with the
        #: next, and one that is still to come lies past all rows.
        self.began = np.full((members, len(ends)), np.inf)
        self.first_rows = np.full((members, len(ends)), np.iinfo(np.intp).max)

    def advance(self, samples: Ints, ticks: Floats) -> Ints:
        """The furthest sample so far, at each of the next rows."""
        reached: Ints = np.maximum(np.maximum.accumulate(samples), self.reached)
        members, stretches = ((self.reached[:, None] < self._starts) & (self._starts <= reached[-1, :, None])).nonzero()
        if len(members):
            starts = self._starts[stretches]
            rows = np.count_nonzero(reached[:, members] < starts, axis=0)
            # If rows were lost, it began among them.
            earliest, latest = np.where(rows, ticks[rows - 1, members], self.tick[members]) + 1, ticks[rows, members]
            began = np.minimum(np.maximum(latest - (reached[rows, members] - starts), earliest), latest)
            self.began[members, stretches], self.first_rows[members, stretches] = began, self.rows + rows
        self.reached, self.tick, self.rows = reached[-1].copy(), ticks[-1].copy(), self.rows + len(samples)
        return reached

    def durations(self, ticks: Floats) -> Floats:
        """Each stretch's ticks, up to a row of each member."""
        now = ticks[:, None] + 1
        edges = np.concatenate([np.minimum(self.began, now), now], axis=1)
        return np.maximum(edges[:, 1:] - edges[:, :-1], 0.0)

    def standings(self) -> list["Standing"]:
        return list(map(Standing, self.reached.tolist(), self.tick.tolist(), self.first_rows.tolist()))


class Standing(NamedTuple):
    """One member's `Progress`."""

    reached: int = -1
    tick: float = 0.0
    first_rows: Sequence[int] = ()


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
    def learn(cls, ends: Ints, stacks: Iterable[Stack], groups: Ints) -> Self:
        found = []
        for rows in stacks:
            progress = Progress(ends, len(rows.lengths))
            progress.advance(rows.samples, rows.ticks)
            found.append((progress.durations(progress.tick), progress.reached, rows.lengths / (progress.tick + 1)))
        durations, reached, rows_a_tick = map(np.concatenate, zip(*found, strict=True))
        usual = np.array([durations[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
        spread = np.sqrt(((durations - usual[groups]) ** 2).sum(axis=0) / max(len(groups) - len(usual), 1))
        last, densities = np.sort(reached), np.sort(np.minimum(rows_a_tick, 1.0))
        steady = last.clip(last[min(1 + int(_FALLING_SHORT * len(last)), len(last) // 2)])  # one may be aborted
        return cls(
            ends,
            usual,
            at_least_usual(spread, usual.mean(axis=0)),
            float(steady.mean()),
            max(float(steady.std()), _LEAST_TICKS),
            int(last[int(_FALLING_SHORT * len(last))]),
            float(densities[int(_FALLING_SHORT * len(last))]),
        )


def at_least_usual(deviation: Floats | float, duration: Floats) -> Floats:
    """The deviation of a duration, raised to what any duration varies by."""
    return np.maximum(deviation, np.maximum(_LEAST_SHARE * duration, _LEAST_TICKS))
