"""The features that outcomes are predicted from, and the order in which a running batch gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.phases import Ends, even_windows, spans
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.prepare.features import Stretches
from dlspp_cli.quality.conditions import Condition

#: About so many windows tile a batch. Their means show what a phase's level and trend miss.
_WINDOWS = 24


class Feature(NamedTuple):
    """`phase` counts from 1, and is 0 for a condition. `column` is the place of a variable, or of a condition.

    The clock has no column. A feature of kind "category" says whether its condition has that `category`.
    """

    phase: int
    kind: str
    column: int | None
    category: str | None = None


@dataclass(frozen=True)
class Design:
    """`course` is the usual batch, as samples × the variables in `columns`, and last the time since it began.

    Phase p is over at the first row that gets to the sample `due[p]`. One tick is `interval` on the batches' clock.
    Where that is None, ticks only count the rows, and time is read from the clock if the batches are `clocked`.
    """

    ends: Ends
    windows: Ends
    due: Ends
    columns: Ints
    course: Floats
    interval: float | None
    clocked: bool
    conditions: tuple[Condition, ...] = ()

    @cached_property
    def features(self) -> list[Feature]:
        conditions = [
            Feature(0, "category" if category else "condition", place, category)
            for place, condition in enumerate(self.conditions)
            for category in condition.categories or (None,)
        ]
        return conditions + [feature for phase in range(len(self.ends)) for feature in self._features_of(phase)]

    @cached_property
    def widths(self) -> list[int]:
        """How many features are known before the first phase, and after each."""
        phases = [feature.phase for feature in self.features]
        return [int(np.searchsorted(phases, phase, side="right")) for phase in range(len(self.ends) + 1)]

    @cached_property
    def families(self) -> Ints:
        """Three numbers for each feature: those of its phase, its kind and its variable."""
        keys = [(one.phase, one.kind, (one.phase > 0, one.column)) for one in self.features]
        numbers: list[dict[object, int]] = [{}, {}, {}]
        return np.array(
            [[own.setdefault(part, len(own)) for own, part in zip(numbers, key, strict=True)] for key in keys]
        ).T

    def elapsed(self, ticks: Floats, time: Floats | None, began: float) -> Floats:
        """The time of some rows since their batch `began`."""
        if self.interval is not None or not self.clocked:
            return ticks * (self.interval or 1.0)
        return np.full(len(ticks), np.nan) if time is None else time - began

    def describe(self, phase: int, means: Floats, latest: Floats, duration: float) -> Floats:
        """The features of a 0-based phase, from the mean of its rows at each sample, and their last values."""
        start, end = spans(self.ends)[phase]
        deviations = bridged(means - self.course[start:end]).T
        whole, windows = self._stretches[phase]
        summary = [feature[:, 0] for feature in whole.features(deviations[:-1])]
        return np.concatenate([[duration], *summary, latest, windows.means(deviations).ravel()])

    def _features_of(self, phase: int) -> Iterator[Feature]:
        columns = self.columns.tolist()
        yield Feature(phase + 1, "duration", None)
        for kind in ("level", "trend", "spread", "last"):
            yield from (Feature(phase + 1, kind, column) for column in columns)
        for column in (*columns, None):
            yield from [Feature(phase + 1, "window", column)] * len(self._stretches[phase][1].spans)

    @cached_property
    def _stretches(self) -> list[tuple[Stretches, Stretches]]:
        return [
            (Stretches([end - start]), Stretches([edge - start for edge in self.windows if start < edge <= end]))
            for start, end in spans(self.ends)
        ]


def window_ends(ends: Ends) -> Ends:
    """Each phase is tiled by its share of the windows."""
    return tuple(
        start + int(edge)
        for start, end in spans(ends)
        for edge in even_windows(end - start, max(round(_WINDOWS * (end - start) / ends[-1]), 1))[1]
    )
