"""One batch over time, and the band that it is drawn against. Thinning keeps the extremes, so no spike is hidden."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints

#: No line has more points than this.
MOST_POINTS = 1000
_DEVIATIONS = 3


@dataclass(frozen=True)
class Band:
    """Variables × samples. `below` and `above` are distances from the `mean`, and `below` is negative.

    Where the band is the range of the batches, `owners` has the place in the library of the lowest and the highest.
    """

    name: str
    mean: Floats
    below: Floats
    above: Floats
    owners: tuple[Ints, Ints] | None = None

    @classmethod
    def normal(cls, mean: Floats, deviation: Floats) -> Self:
        reach = _DEVIATIONS * deviation
        return cls(f"normal band (mean ± {_DEVIATIONS} standard deviations)", mean, -reach, reach)

    def thinned(self, points: int) -> Self:
        lowest, highest = _largest(-self.below, points), _largest(self.above, points)
        owners = self.owners and (_taken(self.owners[0], lowest), _taken(self.owners[1], highest))
        mean = self.mean[:, middles(self.mean.shape[1], points)]
        return replace(
            self, mean=mean, below=_taken(self.below, lowest), above=_taken(self.above, highest), owners=owners
        )


@dataclass(frozen=True)
class Course:
    """`away` is variables × points: how far the batch is from its band's mean at `samples`. `clock` is its own.

    `scores` has a row for each of the monitor's charts.
    """

    clock: Floats
    samples: Ints
    away: np.ndarray
    scores: Floats | None = None

    def thinned(self, points: int) -> Self:
        if points >= len(self.clock):
            return self
        kept, heads = middles(len(self.clock), points), even_windows(len(self.clock), points)[0]
        low, high = (extreme.reduceat(self.away, heads, axis=1) for extreme in (np.fmin, np.fmax))
        scores = None if self.scores is None else np.fmax.reduceat(self.scores, heads, axis=1)
        return type(self)(self.clock[kept], self.samples[kept], np.where(high > -low, high, low), scores)


def middles(samples: int, points: int) -> Ints:
    """The sample that stands for each window."""
    starts, ends = even_windows(samples, points)
    return (starts + ends - 1) // 2


def _largest(rows: Floats, points: int) -> Ints:
    """Where each row is largest, in each window."""
    windows = zip(*even_windows(rows.shape[1], points), strict=True)
    return np.column_stack([start + rows[:, start:end].argmax(axis=1) for start, end in windows])


def _taken(rows: np.ndarray, places: Ints) -> np.ndarray:
    return np.take_along_axis(rows, places, axis=1)
