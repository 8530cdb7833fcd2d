"""The features that outcomes are predicted from, and the order in which a running batch gives them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dlspp_cli.data.phases import Ends, even_windows, spans
from dlspp_cli.maths.arrays import Floats, Ints, running_sum
from dlspp_cli.maths.interpolate import at_positions, bridged
from dlspp_cli.prepare.features import Stretches
from dlspp_cli.quality.conditions import Condition

#: About so many windows tile a batch. Their means show what a phase's level and trend miss.
_WINDOWS = 24
#: How far a boundary may be off: in samples, and as a share of them.
_GUARD, _GUARD_SHARE = 3, 0.02


class Feature(NamedTuple):
    """`phase` counts from 1, and is 0 for a condition. `column` is the place of a variable, or of a condition.

    The clock has no column. A feature of kind "category" says whether its condition has that `category`.
    `part` has the 0-based samples [start, end) of one that is not of the whole phase.
    """

    phase: int
    kind: str
    column: int | None
    category: str | None = None
    part: tuple[int, int] | None = None


@dataclass(frozen=True)
class Design:
    """`course` is the usual batch, as samples × the variables in `columns`, and last the time since it began.

    Phase p is over at the first row that gets to the sample `due[p]`. One tick is `interval` on the batches' clock.
    Where that is None, ticks only count the rows, and time is read from the clock if the batches are `clocked`.

    A running batch among `uneven` ones is placed with errors, and a variable that is high may pass for one that is
    early. So each phase, and the whole batch so far, is also stretched evenly over its windows once it is over.
    """

    ends: Ends
    windows: Ends
    due: Ends
    columns: Ints
    course: Floats
    interval: float | None
    clocked: bool
    uneven: bool
    conditions: tuple[Condition, ...] = ()

    @cached_property
    def features(self) -> list[Feature]:
        conditions = [
            Feature(0, "category" if category else "condition", place, category)
            for place, condition in enumerate(self.conditions)
            for category in (*[None] * condition.numeric, *condition.categories)
        ]
        return conditions + [feature for phase in range(len(self.ends)) for feature in self._features_of(phase)]

    @cached_property
    def edges(self) -> list[int]:
        """Where the features of the conditions end, and those of each phase."""
        phases = [feature.phase for feature in self.features]
        return [int(np.searchsorted(phases, phase, side="right")) for phase in range(len(self.ends) + 1)]

    @cached_property
    def known(self) -> list[Ints]:
        """The features to predict from, before the first phase and after each."""
        lasting, places = self.kinds != "so far", np.arange(self.edges[-1])
        return [np.flatnonzero((lasting | (places >= start))[:end]) for start, end in spans(self.edges)]

    @cached_property
    def kinds(self) -> np.ndarray:
        return np.array([feature.kind for feature in self.features])

    @cached_property
    def families(self) -> Ints:
        """Three numbers for each feature: those of its phase, its kind and its variable."""
        keys = [(one.phase, one.kind, (one.phase > 0, one.column)) for one in self.features]
        numbers: list[dict[object, int]] = [{}, {}, {}]
        return np.array(
            [[own.setdefault(part, len(own)) for own, part in zip(numbers, key, strict=True)] for key in keys]
        ).T

    def short_of_boundaries(self) -> Self:
        """With each phase but the last ending a few samples early. A boundary is no sharper than that, and one row of
        the next phase may give away all that it holds.
        """
        guard = max(_GUARD, round(_GUARD_SHARE * self.ends[-1]))
        early = [min(guard, (end - start) // 5) * (end < self.ends[-1]) for start, end in self._spans]
        ends, due = (tuple(np.subtract(own, early).tolist()) for own in (self.ends, self.due))
        return replace(self, ends=ends, windows=window_ends(ends), due=due)

    def slip(self, feature: Feature) -> float:
        """What a level gains if its rows stand as far from their places as a boundary may."""
        if feature.kind != "level":
            return 0.0
        start, end = feature.part or self._spans[feature.phase - 1]
        course = self.course[start:end, self.columns.tolist().index(feature.column)]
        return float(course[-1] - course[0]) / len(course) * _GUARD_SHARE * self.ends[-1]

    def elapsed(self, ticks: Floats, time: Floats | None, began: float) -> Floats:
        """The time of some rows since their batch `began`."""
        if self.interval is not None or not self.clocked:
            return ticks * (self.interval or 1.0)
        return np.full(len(ticks), np.nan) if time is None else time - began

    def describe(self, phase: int, rows: Floats, first: int, samples: Ints) -> Floats:
        """The features of a 0-based phase. Its rows are the `rows` from the `first` on, and stand at `samples`."""
        (start, end), (whole, windows), own = self._spans[phase], self._stretches[phase], rows[first:]
        if not len(own):
            kinds = self.kinds[self.edges[phase] : self.edges[phase + 1]]
            return np.select([kinds == "duration", kinds == "gaps"], [0.0, 1.0], np.nan)
        means = _sample_means(own, np.maximum(samples - start, 0), end - start)
        gaps, deviations = np.isnan(means), means - self.course[start:end]
        deviations = (bridged(deviations) if gaps.any() else deviations).T
        found = [
            rows[-1, -1:] - (rows[first - 1, -1] if first else 0.0),
            *whole.features(deviations[:-1]),
            (bridged(own) if np.isnan(own[-1]).any() else own)[-1, :-1],
            gaps[:, :-1].sum(axis=0) / len(gaps),
            windows.means(deviations),
        ]
        if self.uneven:
            found += [_stretched(own, len(windows.spans)), _stretched(rows, self.windows.index(end) + 1)]
        return np.concatenate(found, axis=None)

    def _features_of(self, phase: int) -> Iterator[Feature]:
        columns, (start, end) = self.columns.tolist(), self._spans[phase]
        parts = [part for part in spans(self.windows) if start < part[1] <= end]
        yield Feature(phase + 1, "duration", None)
        for kind in ("level", "trend", "spread", "last", "gaps"):
            yield from (Feature(phase + 1, kind, column) for column in columns)
        for column in (*columns, None):
            yield from (Feature(phase + 1, "window", column, part=part) for part in parts)
        for kind, count in (("stretched", len(parts)), ("so far", self.windows.index(end) + 1)) * self.uneven:
            yield from (Feature(phase + 1, kind, column) for column in columns for _ in range(count))

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return spans(self.ends)

    @cached_property
    def _stretches(self) -> list[tuple[Stretches, Stretches]]:
        return [
            (Stretches([end - start]), Stretches([edge - start for edge in self.windows if start < edge <= end]))
            for start, end in self._spans
        ]


def window_ends(ends: Ends) -> Ends:
    """Each phase is tiled by its share of the windows."""
    return tuple(
        start + int(edge)
        for start, end in spans(ends)
        for edge in even_windows(end - start, max(round(_WINDOWS * (end - start) / ends[-1]), 1))[1]
    )


def _sample_means(rows: Floats, samples: Ints, count: int) -> Floats:
    """NaN where no row has a value. The `samples` never go back."""
    if len(rows) == count and (samples == np.arange(count)).all():
        return rows
    firsts, known = np.flatnonzero(np.diff(samples, prepend=-1)), ~np.isnan(rows)
    means, counts = np.full((count, rows.shape[1]), np.nan), np.add.reduceat(known, firsts, dtype=np.float64)
    means[samples[firsts]] = np.add.reduceat(np.where(known, rows, 0.0), firsts) / np.where(counts, counts, np.nan)
    return means


def _stretched(rows: Floats, windows: int) -> Floats:
    """The means over equal shares of the rows, as variables × windows."""
    values = bridged(rows[:, :-1])
    edges = at_positions(running_sum(values - values[0]), np.linspace(0, len(rows), windows + 1))
    return np.asarray(values[0] + np.diff(edges, axis=0) * windows / len(rows)).T
