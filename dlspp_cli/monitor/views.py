"""Which features of a batch's profile are judged together, and when.

Each phase is judged when it ends. The whole batch is judged at the model's end, and again at its last row if it is
known to be finished, in three views: one large view would dilute what shows in the levels or the extremes alone.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.phases import Ends, spans

#: A phase is cut into equal parts of at most this share of the batch, but not into parts shorter than this.
_LONGEST_PART, _SHORTEST_PART = 0.25, 10


class Entry(NamedTuple):
    """One feature of a `variable`, or the duration, over the samples [`start`, `end`)."""

    feature: str
    variable: int | None
    start: int
    end: int


class View(NamedTuple):
    """`features` of every variable in each of the `parts`, which tile their stretch; then, if `timed`, the durations.

    It is judged at the end of a 0-based `phase`. The last phase ends at the model's end, and None is the last row.
    """

    features: tuple[str, ...]
    parts: tuple[tuple[int, int], ...]
    timed: bool
    phase: int | None

    def entries(self, variables: int) -> list[Entry]:
        """In the order of the profile's values."""
        every = product(self.features, range(variables), self.parts)
        durations = [Entry("duration", None, *part) for part in self.parts] * self.timed
        return [Entry(feature, variable, *part) for feature, variable, part in every] + durations


@cache
def part_ends(ends: Ends) -> Ends:
    longest = max(_LONGEST_PART * ends[-1], 2 * _SHORTEST_PART)
    edges = (np.linspace(start, end, int(np.ceil((end - start) / longest)) + 1)[1:] for start, end in spans(ends))
    return tuple(round(edge) for of_phase in edges for edge in of_phase)


@cache
def views_of(ends: Ends) -> tuple[View, ...]:
    parts, whole, shape = tuple(spans(part_ends(ends))), ((0, ends[-1]),), ("level", "trend", "spread")
    views = [
        View(shape, tuple(part for part in parts if start <= part[0] < end), True, phase)
        for phase, (start, end) in enumerate(spans(ends)[:-1])
    ]
    for phase in (len(ends) - 1, None):
        views += [View(shape, parts, True, phase), View(("level",), whole, False, phase)]
        views.append(View(("highest", "lowest"), whole, True, phase))
    return tuple(views)
