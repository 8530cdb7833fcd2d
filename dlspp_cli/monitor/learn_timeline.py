"""From an alignment that saw whole batches to a timeline that a running batch can follow."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from dlspp_cli.arrays import Floats, Ints
from dlspp_cli.batches import Batch
from dlspp_cli.monitor.scaling import Placed, measure_scaling
from dlspp_cli.monitor.timeline import Clock, Indicator, Schedule, Timeline, Warp, follow_recipe
from dlspp_cli.phases import even_windows, spans
from dlspp_cli.prepare.align.aligned import Aligned
from dlspp_cli.prepare.align.indicator import direction
from dlspp_cli.prepare.interpolate import at_positions, bridged
from dlspp_cli.read.spelling.labels import step_numbers

#: The timeline is learned from at most this many batches.
_SURVEYED = 500


def learn_timeline(aligned: Aligned) -> Timeline:
    """Equal batches go by the clock, steps and indicators as in training, and the rest by warping."""
    batches, samples = aligned.batches, aligned.cube.samples
    chosen = even_windows(len(batches), _SURVEYED)[0].tolist()
    steps = tuple(dict.fromkeys(aligned.recipe)) if aligned.method == "step" else ()
    numbers = step_numbers(batches.steps, steps)
    # Only the clocks and the steps are needed, so the values are not kept.
    survey = [
        Batch(batch.name, np.empty((len(batch.values), 0)), _copy(batch.time), numbers[batch.steps] if steps else None)
        for batch in batches.select(chosen)
    ]
    clock = _learn_clock(survey, aligned)
    ticks = [clock.start(samples)(batch) for batch in survey]
    guide: Schedule | Indicator | Warp
    if aligned.method == "none":
        guide = Schedule(np.array([0]), np.arange(samples), np.array([samples]))
    elif aligned.method == "step":
        guide = _learn_schedule(np.array([steps.index(step) for step in aligned.recipe]), survey, ticks, aligned)
    else:
        guide = _learn_indicator(aligned, chosen) if aligned.method == "indicator" else _learn_warp(aligned, chosen)
    return Timeline(clock, guide, samples, max(float(some[-1]) for some in ticks), steps)


def _copy(time: Floats | None) -> Floats | None:
    return None if time is None else time.copy()


def _learn_clock(survey: list[Batch], aligned: Aligned) -> Clock:
    times = [batch.time for batch in survey if batch.time is not None]
    interval = aligned.interval
    if times and interval is None and aligned.method == "none" and len(times[0]) > 1:
        # Where all batches keep one even clock, that clock tells when rows are lost.
        even = float(np.ptp(times[0])) / (len(times[0]) - 1)
        interval = even if even and all(np.allclose(np.diff(time), even, rtol=0.1) for time in times) else None
    if interval is None:
        return Clock()
    starts = [float(time[0]) for time in times]
    return Clock(interval, min(starts) if np.ptp(starts) < interval / 4 else None)


def _learn_warp(aligned: Aligned, chosen: Sequence[int]) -> Warp:
    cube = aligned.cube
    rows = (Placed(cube.load(np.array([index]))[0].T, np.arange(cube.samples)) for index in chosen)
    reference = measure_scaling(rows, (cube.samples, cube.variables), textbook=False)
    # A row can lie half a sample from its place, which on a steep stretch is more than its deviation.
    slope = np.gradient(reference.mean, axis=0) if cube.samples > 1 else 0.0
    return Warp(replace(reference, scale=np.hypot(reference.scale, slope / 2)))


def _learn_indicator(aligned: Aligned, chosen: Sequence[int]) -> Indicator:
    column, curves = aligned.batches.variables.index(aligned.indicator), []
    for index in chosen:
        values = aligned.batches.load(index).values[:, [column]]
        curves.append(at_positions(bridged(values), aligned.positions(index))[:, 0])
    sign = direction(curves)
    low, high = np.nanquantile(sign * np.array(curves), [0.1, 0.9], axis=0)
    return Indicator(column, sign, np.minimum.accumulate(low[::-1])[::-1].copy(), np.maximum.accumulate(high))


def _learn_schedule(recipe: Ints, survey: list[Batch], ticks: list[Floats], aligned: Aligned) -> Schedule:
    durations: list[list[float]] = [[] for _ in recipe]
    for batch, own_ticks in zip(survey, ticks, strict=True):
        assert batch.steps is not None
        for stage, parts in groupby(follow_recipe(recipe.tolist(), batch.steps), key=itemgetter(0)):
            durations[stage].append(np.ptp(np.concatenate([own_ticks[rows] for _, rows in parts])))
    stages = zip(durations, spans(aligned.step_ends), strict=True)
    tables = [start + _expected_samples(np.sort(some or [0.0]), end - start - 1) for some, (start, end) in stages]
    return Schedule(recipe, np.concatenate(tables), np.cumsum([len(table) for table in tables]))


def _expected_samples(durations: Floats, last: int) -> Ints:
    """How far a step has come at each tick, going by the median duration of those that lasted so long.

    A step that overruns thus draws ever nearer to its last sample.
    """
    ticks = np.arange(min(round(durations[-1]), 20 * last) + 1)
    over = np.minimum(durations.searchsorted(ticks - 0.5), len(durations) - 1)
    expected = np.interp((over + len(durations) - 1) / 2, np.arange(len(durations)), durations)
    return np.maximum.accumulate(np.minimum(ticks * last / np.maximum(expected, 1), last).round().astype(np.intp))
