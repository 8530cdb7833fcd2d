"""What each variable's usual course does in each phase."""

from typing import NamedTuple

import numpy as np

from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats, median


class Courses(NamedTuple):
    """Phases × variables, in the plant's units. `notable` is each variable's least move that is worth a word."""

    first: Floats
    last: Floats
    low: Floats
    high: Floats
    level: Floats
    notable: Floats

    def turns(self, phase: int, variable: int) -> list[float]:
        """The values that a course goes through: one if it holds, two if it goes one way, four if it swings."""
        first, last, low, high, level = (float(values[phase, variable]) for values in self[:5])
        notable = self.notable[variable]
        extremes = [low] * int(min(first, last) - low > notable) + [high] * int(high - max(first, last) > notable)
        moves = high - low > notable and (extremes or abs(last - first) > notable)
        return [first, *extremes, last] if moves else [level]

    def sizes(self, amounts: Floats) -> Floats:
        """Amounts in the variables' units, as multiples of what is notable."""
        return np.abs(amounts) / np.where(self.notable > 0, self.notable, np.inf)


def courses_of(course: Floats, noise: Floats, ends: Ends, share: float = 0.1) -> Courses:
    """`course` is samples × variables. A move is notable if it passes `noise` plus `share` of the whole range."""
    phases = []
    for start, end in spans(ends):
        # The samples at an edge may still belong to the neighbour, so they must not make a level phase move.
        part, edge = course[start:end], (end - start) // 12
        inner, rim = part[edge : len(part) - edge], 3 if edge else 1
        phases.append(
            [median(part[:rim]), median(part[-rim:]), inner.min(axis=0), inner.max(axis=0), inner.mean(axis=0)]
        )
    notable = np.maximum(noise + share * np.ptp(course, axis=0), 1e-9 * np.abs(course).max(axis=0))
    first, last, low, high, level = np.array(phases).swapaxes(0, 1)
    return Courses(first, last, low, high, level, notable)
