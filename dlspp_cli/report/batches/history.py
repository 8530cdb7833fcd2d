"""The library of a history: its batches on the axis of the normal ones."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.pipeline.history import History, OnAxis, in_brief
from dlspp_cli.report.batches.course import Band, Course
from dlspp_cli.report.batches.library import Entry, Library
from dlspp_cli.report.time_axis import TimeAxis, clock_at

_UNALIGNED = "It could not be aligned, as the notes say, so it is drawn as it was recorded."


def history_library(history: History, axis: TimeAxis, bands: Sequence[Band] = ()) -> Library:
    """Every batch that was read. `bands` has one for each of the review's groups, and is by default the range."""
    names, verdicts = history.screened.batches.names, history.verdicts
    scores = dict(zip(names, verdicts.scores.tolist(), strict=True)) if verdicts else dict.fromkeys(names, 0.0)
    groups = dict(zip(names, verdicts.groups.tolist(), strict=True)) if verdicts and bands else {}
    aligned = {name: (part, index) for part in history.parts for index, name in enumerate(part.batches.names)}
    aside, normal = set(history.set_aside), history.normal.batches
    usual = set(normal.names)
    order = sorted(history.recorded.names, key=lambda name: (name in usual, -scores.get(name, 1.0)))
    bands = bands or [_range_band(history, order)]

    def entry(name: str) -> Entry:
        if name not in aligned:
            return _unaligned(history.recorded[[name]], normal.variables, axis, bands[0].mean)
        group = groups.get(name, 0)
        load, rows = partial(_aligned_course, *aligned[name], bands[group].mean), len(axis.times)
        if name not in aside or not verdicts:
            return Entry(name, "", False, rows, load, group)
        why = in_brief(verdicts.findings(names.index(name))[0], history.screened)
        return Entry(name, f"set aside as abnormal: {why}", True, rows, load, group)

    return Library(axis, normal.variables, normal.units, bands, list(map(entry, order)))


def _aligned_course(part: OnAxis, index: int, mean: Floats) -> Course:
    clock = clock_at(part.batches, index, part.positions.batch(index)[0])
    return Course(clock, np.arange(len(clock)), part.cube.batch(index) - mean)


def _unaligned(one: Batches, variables: Sequence[str], axis: TimeAxis, mean: Floats) -> Entry:
    clock = clock_at(one, 0, np.arange(one.lengths[0], dtype=np.float64))
    origin = float(clock[0] - axis.times[0] * axis.size)

    def load() -> Course:
        samples = axis.times.searchsorted((clock - origin) / axis.size).clip(max=len(axis.times) - 1)
        values = one.load(0).values[:, [one.variables.index(name) for name in variables]]
        return Course(clock, samples, values.T - mean[:, samples])

    return Entry(one.names[0], "left out", True, len(clock), load, card=[_UNALIGNED], origin=origin)


def _range_band(history: History, order: Sequence[str]) -> Band:
    """Its edges know their batches, so that any spike can be named, however few of the batches are drawn."""
    cube, places = history.normal.cube, {name: place for place, name in enumerate(order)}
    shape, names = (cube.variables, cube.samples), iter(history.normal.batches.names)
    total, low, high = np.zeros(shape), np.full(shape, np.inf), np.full(shape, -np.inf)
    lowest, highest = np.zeros(shape, np.intp), np.zeros(shape, np.intp)
    for values in (values for chunk in cube.chunks() for values in chunk):
        place = places[next(names)]
        lowest[values < low], highest[values > high] = place, place
        total, low, high = total + values, np.minimum(low, values), np.maximum(high, values)
    mean = (total / cube.batches).clip(low, high)
    return Band("range of the batches used", mean, low - mean, high - mean, (lowest, highest))
