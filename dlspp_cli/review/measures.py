"""What each batch is judged by: a few numbers for each variable and stretch of time, from one pass over the batches."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints, damped, median
from dlspp_cli.prepare.standardize import require_squarable
from dlspp_cli.review.course import Course, choose_examples, learn_course, resolution_of
from dlspp_cli.review.groups import find_groups
from dlspp_cli.review.peaks import Peak, measure_peaks, usual_deviation
from dlspp_cli.review.windows import Windows
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.parallel import spread
from dlspp_cli.runtime.progress import advance

#: A value this many deviations from its course is wild.
WILD = 10.0
#: Past this many deviations a value counts by its logarithm, so that one spike does not set its batch aside.
FAR = 6.0
#: The same for a peak, so that a set-point's gives no score in the thousands.
_FAR_PEAK = 20.0
#: However alike the batches are, a measure is taken to vary by this much. Levels count in the rows' deviations.
_WHOLE_LEVEL_FLOOR, _LEVEL_FLOOR, _SPREAD_FLOOR, _REPEATS_FLOOR, _DURATION_FLOOR = 0.1, 0.25, 0.1, 0.1, 0.02
#: A rounded reading can sit on either of two values all batch long, so a level varies by this share of a step.
_ROUNDING = 0.35
#: Spreads are compared by their logarithms, after adding these, so that a rise from next to nothing counts for little.
_LEAST_VARIANCE, _LEAST_UNEXPLAINED_VARIANCE = 0.1, 0.5
#: The same floor for levels while the groups are still in the deviations.
_GROUP_FLOOR = 0.02
_PIECE_CELLS = 200_000
#: How many arrays of each size are held at once.
_WORKING_MATRICES, _WORKING_MEASURES = 5, 15


@dataclass(frozen=True)
class Measure:
    """`values` is batches × variables × `spans`, and `floor` the least deviation of each. Durations have no variable.

    A measure is judged `alone`, or `in_line` with all its other entries, or both. Unless it is `signed`, only a rise
    is a fault.
    """

    kind: str
    values: Floats
    floor: Floats
    spans: list[tuple[int, int]]
    alone: bool = True
    in_line: bool = False
    signed: bool = True

    def of(self, batches: Ints) -> "Measure":
        return replace(self, values=self.values[batches])


class Measured(NamedTuple):
    """`wild` has, for each batch with wild values, their flat places in its variables × samples.

    `resolution` is the step that each variable is rounded to, and `peaks` has each batch's heights.
    """

    measures: list[Measure]
    groups: Ints
    wild: dict[int, Ints]
    resolution: Floats
    peaks: dict[Peak, Floats]


class _Sums(NamedTuple):
    """Batches × variables × windows. `unexplained` is the variance that the other variables leave."""

    level: Floats
    variance: Floats
    unexplained: Floats
    repeats: Floats


def measure_batches(aligned: Aligned) -> Measured:
    """Each batch is measured against the course of its own group."""
    cube, groups = aligned.cube, np.zeros(aligned.cube.batches, np.intp)
    windows = Windows(cube.samples, aligned.step_ends if aligned.method == "step" else ())
    _require_room(cube, windows)
    means = np.concatenate([windows.means(chunk) for chunk in cube.chunks()])
    sizes = np.abs(means).max(axis=(0, 2))
    require_squarable(sizes.max(), aligned.batches.variables[sizes.argmax()])
    examples = cube.load(chosen := choose_examples(cube, groups))
    resolution, warped = resolution_of(aligned.batches, examples), aligned.method != "none"
    course = learn_course(examples, groups[chosen], resolution, warped)
    scale, centre = windows.means(course.scale), windows.means(course.centres)
    levels = (means - centre) / scale
    groups = find_groups(levels, np.maximum(_GROUP_FLOOR, _ROUNDING * resolution[:, None] / scale))
    if groups.any():
        examples = cube.load(chosen := choose_examples(cube, groups))
        course = learn_course(examples, groups[chosen], resolution, warped)
    rounding = windows.means(resolution[:, None] / course.scale)
    measurer = _Measurer(course, windows, course.deviations(examples, groups[chosen]), rounding)
    sums, wild = measurer.measure_all(cube, groups)
    peaks = measure_peaks(aligned, examples, course.centres[np.bincount(groups).argmax()], median(course.scale.T))
    measures = _measures(sums, windows, rounding) + _of_peaks(peaks, resolution, cube.samples)
    return Measured(measures + _durations(aligned, windows), groups, wild, resolution, peaks)


def _require_room(cube: Cube, windows: Windows) -> None:
    """For a matrix of the variables in each window, in single precision, and for the measures of all batches."""
    matrices = (len(windows.spans) / 2 + _WORKING_MATRICES) * cube.variables**2
    require_memory(
        8.0 * (matrices + _WORKING_MEASURES * cube.batches * cube.variables * len(windows.runs)),
        f"Screening {cube.batches:,} batches of {cube.variables:,} variables",
        "Name fewer variables with --variables, or give fewer batches.",
    )


class _Measurer:
    def __init__(self, course: Course, windows: Windows, example_deviations: np.ndarray, rounding: Floats) -> None:
        self._course, self._windows = course, windows
        self._unexplained = [
            _unexplained_part(example_deviations[:, :, start:end].clip(-3, 3), rounding[:, window])
            for window, (start, end) in enumerate(windows.spans)
        ]

    def measure_all(self, cube: Cube, groups: Ints) -> tuple[_Sums, dict[int, Ints]]:
        """A few batches at a time, so that the temporary arrays stay in the cache."""
        parts: list[tuple[_Sums, list[Ints]]] = []
        done = 0
        for chunk in cube.chunks():
            count = min(-(-chunk.size // _PIECE_CELLS), len(chunk))
            pieces = zip(np.array_split(chunk, count), np.array_split(groups[done:][: len(chunk)], count), strict=True)
            parts += spread(lambda piece: self._measure(*piece), pieces, worthwhile=count > 4)
            done += len(chunk)
            advance("Screening", done / cube.batches)
        wild = [places for _, of_piece in parts for places in of_piece]
        sums = _Sums(*np.concatenate([of_piece for of_piece, _ in parts], axis=1))
        return sums, {batch: places for batch, places in enumerate(wild) if len(places)}

    def _measure(self, batches: Floats, groups: Ints) -> tuple[_Sums, list[Ints]]:
        windows, deviations = self._windows, self._course.deviations(batches, groups)
        wild = [np.empty(0, np.intp)] * len(batches)
        if max(-deviations.min(), deviations.max()) > FAR:
            far = np.flatnonzero(np.abs(deviations) > FAR)
            sizes = np.minimum(np.abs(deviations.flat[far]), 1e30)
            deviations.flat[far] = np.copysign(FAR + np.log(sizes / FAR), deviations.flat[far])
            batch, place = np.divmod(far[sizes > WILD], batches[0].size)
            wild = np.split(place, batch.searchsorted(np.arange(1, len(batches))))
        own = windows.features(deviations)
        for matrix, (start, end) in zip(self._unexplained, windows.spans, strict=True):
            deviations[:, :, start:end] = matrix @ deviations[:, :, start:end]
        unexplained = windows.features(deviations).spread ** 2
        deviations[:, :, 0] = 0
        np.equal(batches[:, :, 1:], batches[:, :, :-1], out=deviations[:, :, 1:], casting="unsafe")
        return _Sums(own.level, own.spread**2, unexplained, windows.means(deviations)), wild


def _unexplained_part(deviations: np.ndarray, rounding: Floats) -> np.ndarray:
    """The matrix that leaves of each variable what the others do not explain, in units of its usual size."""
    within = deviations - deviations.mean(axis=2, keepdims=True)
    rows = within.swapaxes(0, 1).reshape(within.shape[1], -1).astype(np.float64)
    covariance = rows @ rows.T / rows.shape[1]
    variance = covariance.diagonal()
    # A variable that stands still here must not be blown up to unit variance.
    noise = 0.01 + 0.02 * variance + rounding**2 / 12 + (variance < 0.05)
    precision = np.linalg.inv(covariance + np.diag(noise))
    return (precision / np.sqrt(precision.diagonal())[:, None]).astype(np.float32)


def _measures(sums: _Sums, windows: Windows, rounding: Floats) -> list[Measure]:
    runs = windows.runs
    by_chance = np.tile(0.5 / np.sqrt(windows.run_lengths), (len(rounding), 1))
    level, rounding = windows.over_runs(sums.level), _ROUNDING * windows.over_runs(rounding)
    level_floor, whole = np.maximum(rounding, _LEVEL_FLOOR), slice(-1, None)

    def spread_of(kind: str, variance: Floats, least: float) -> Measure:
        logarithm = np.log(windows.over_runs(variance) + least) / 2
        return Measure(kind, logarithm, np.maximum(by_chance, _SPREAD_FLOOR), runs, signed=False)

    return [
        Measure(
            "level", level[..., whole], np.maximum(rounding[:, whole], _WHOLE_LEVEL_FLOOR), runs[whole], True, True
        ),
        Measure("level", level, level_floor, runs, alone=False, in_line=True),
        # A batch's own offset must not hide a change within it.
        Measure("change", level - level[..., whole], level_floor, runs),
        spread_of("spread", sums.variance, _LEAST_VARIANCE),
        spread_of("mismatch", sums.unexplained, _LEAST_UNEXPLAINED_VARIANCE),
        Measure("stuck", windows.over_runs(sums.repeats), np.maximum(by_chance, _REPEATS_FLOOR), runs, signed=False),
    ]


def _of_peaks(peaks: dict[Peak, Floats], resolution: Floats, samples: int) -> list[Measure]:
    """One for each kind of peak that there is, in its own deviations. A variable without one has 0."""
    values: dict[str, Floats] = {}
    for (kind, variable, _, _, least), heights in peaks.items():
        away = (heights - median(heights)) / max(usual_deviation(heights), least, _ROUNDING * resolution[variable])
        own = values.setdefault(kind, np.zeros((len(heights), len(resolution), 1)))
        own[:, variable, 0] = damped(away, _FAR_PEAK)
    return [Measure(kind, own, np.ones((len(resolution), 1)), [(0, samples)]) for kind, own in values.items()]


def _durations(aligned: Aligned, windows: Windows) -> list[Measure]:
    """In rows, for each window and for the whole batch."""
    samples, lengths = aligned.cube.samples, np.array(aligned.batches.lengths)
    if aligned.method == "none" and (lengths == samples).all():
        return []
    firsts = np.concatenate(
        [chunk[:, 0, [start for start, _ in windows.spans]] for chunk in aligned.positions.chunks()]
    )
    firsts[:, 0] = 0
    rows = np.column_stack([np.diff(firsts, append=lengths[:, None]), lengths])[:, None]
    usual = np.maximum(median(rows), 1.0)
    return [Measure("duration", rows / usual, np.maximum(1 / usual, _DURATION_FLOOR), [*windows.spans, (0, samples)])]
