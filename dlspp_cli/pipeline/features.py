"""A history and its phases in, a row of features for each batch out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.timing import Timing
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.pipeline.history import History
from dlspp_cli.prepare.features import Features, Stretches


@dataclass(frozen=True)
class PhaseFeatures:
    """In the plant's units. `features` are batches × variables × phases, and `durations` batches × phases.

    The spread is around the usual course, moved by the batch's own level and trend.
    """

    names: tuple[str, ...]
    variables: tuple[str, ...]
    features: Features
    durations: Floats

    def table(self, names: Sequence[str]) -> dict[str, list[Any]]:
        """A row for each of `names`. It is empty for a batch that has no features."""
        columns: dict[str, Floats] = {}
        for phase in range(self.durations.shape[1]):
            columns[f"phase {phase + 1} duration"] = self.durations[:, phase]
            for place, variable in enumerate(self.variables):
                for kind in ("level", "spread", "trend"):
                    columns[f"phase {phase + 1} {variable} {kind}"] = getattr(self.features, kind)[:, place, phase]
        rows = dict(zip(self.names, np.column_stack(list(columns.values())).tolist(), strict=True))
        cells = zip(*(rows.get(name, [None] * len(columns)) for name in names), strict=True)
        return {"batch": list(names)} | dict(zip(columns, map(list, cells), strict=True))


def phase_features(history: History, ends: Ends, courses: Floats, groups: dict[str, int]) -> PhaseFeatures:
    """`courses` is groups × variables × samples, and `groups` has each batch's."""
    stretches, found = Stretches(ends), []
    of_courses = stretches.features(courses)
    names = tuple(name for part in history.parts for name in part.batches.names)
    waiting: Ints = np.array([groups.get(name, 0) for name in names])
    for chunk in (chunk for part in history.parts for chunk in part.cube.chunks()):
        own, waiting = waiting[: len(chunk)], waiting[len(chunk) :]
        level, trend, spread = stretches.features(without_gaps(chunk - (courses[own] if own.any() else courses[0])))
        found.append((level + of_courses.level[own], trend + of_courses.trend[own], spread))
    durations = phase_durations(history, names, ends)
    return PhaseFeatures(names, history.normal.batches.variables, Features(*np.concatenate(found, axis=1)), durations)


def phase_durations(history: History, names: Sequence[str], ends: Ends) -> Floats:
    """Batches × phases, for the `names` of all batches in any order."""
    return np.reshape(history_phases(history, ends, names)["duration"], (len(names), -1))


def without_gaps(deviations: Floats) -> Floats:
    """Of batches × variables × samples, in place. A variable that a batch lacks altogether is taken to be usual."""
    for batch in np.flatnonzero(np.isnan(deviations.sum(axis=(1, 2)))):
        deviations[batch] = np.nan_to_num(bridged(deviations[batch].T)).T
    return deviations


def history_phases(
    history: History, ends: Ends, order: Sequence[str] = (), timing: Timing | None = None
) -> dict[str, list[Any]]:
    """Where each phase lies in each batch, set aside or not. They come in the `order` given, or as they were read."""
    timing = timing or Timing(history.normal, ends)
    tables = [timing.table(part.batches, part.positions, history.normal.clocks) for part in history.parts]
    joined = {column: [cell for table in tables for cell in table[column]] for column in tables[0]}
    places = {name: place for place, name in enumerate(order or history.recorded.names)}
    rows = np.argsort([places[name] for name in joined["batch"]], kind="stable").tolist()
    return {column: [cells[row] for row in rows] for column, cells in joined.items()}
