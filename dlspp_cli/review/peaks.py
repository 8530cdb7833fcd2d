"""Sharp peaks and dips of the usual course, such as a final torque. They are too short to move any mean.

A batch's own is looked for only near the usual place, so that a spike elsewhere is no fault.
"""

from typing import NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.maths.arrays import Floats, median

#: What values are multiplied by to make each kind of peak their highest.
SIDES = {"highest": 1.0, "lowest": -1.0}
#: A peak is sharp if the course falls by this many deviations on both sides, within this share of the samples.
#: A batch's own may come as much earlier or later.
_PROMINENCE, _WIDTH = 5.0, 0.1
#: It is judged only if the batches agree on its height to within this share of that fall. Spikes do not.
_AGREEMENT = 0.1
_MOSTLY = 2 / 3
#: A pointed peak has at most so many samples at its top. The height of a blunt one is the highest of many noisy
#: samples, which has a long tail. Each is taken to vary by so many deviations.
_POINTED, _POINTED_FLOOR, _BLUNT_FLOOR = 5, 0.4, 1.0


class Peak(NamedTuple):
    """Of a `kind` in `SIDES`. It is looked for in the samples [`start`, `end`), and varies by at least so much."""

    kind: str
    variable: int
    start: int
    end: int
    least_deviation: float

    def stands_alone(self, examples: Floats) -> bool:
        """Whether most aligned batches go furthest here, which they do not at one swing of an oscillation."""
        tops = (SIDES[self.kind] * examples[:, self.variable]).argmax(axis=1)
        return bool(np.mean((self.start <= tops) & (tops < self.end)) > _MOSTLY)

    def height(self, values: Floats, positions: Floats) -> float:
        """In a batch's recorded rows, as aligning blunts a peak. NaN beside a gap, which may hide more."""
        side, first, last = SIDES[self.kind], int(positions[self.start]), int(np.ceil(positions[self.end - 1]))
        own = side * values[first : last + 1, self.variable]
        top = int(np.where(np.isnan(own), -np.inf, own).argmax())
        return float(side * own[max(top - 1, 0) : top + 2].max())


def measure_peaks(aligned: Aligned, examples: Floats, course: Floats, deviation: Floats) -> dict[Peak, Floats]:
    """Each peak's height in each batch. One that has a gap there gets the usual height.

    `course` is variables × samples, and has a usual `deviation` for each variable.
    """
    sharp = {peak: fall for peak, fall in _sharp_peaks(course, deviation).items() if peak.stands_alone(examples)}
    if not sharp:
        return {}
    batches = ((batch.values, aligned.positions.batch(place)[0]) for place, batch in enumerate(aligned.batches))
    heights, found = np.array([[peak.height(*batch) for peak in sharp] for batch in batches]), {}
    for (peak, prominence), own in zip(sharp.items(), heights.T, strict=True):
        known = own[~np.isnan(own)]
        if len(known) > len(own) / 2 and usual_deviation(known) < _AGREEMENT * prominence:
            found[peak] = np.where(np.isnan(own), median(known), own)
    return found


def usual_deviation(heights: Floats) -> float:
    """From the median distance, as a Gaussian's."""
    return float(1.48 * median(np.abs(heights - median(heights))))


def _sharp_peaks(course: Floats, deviation: Floats) -> dict[Peak, float]:
    """With how far the course falls on both sides."""
    samples, found = course.shape[1], {}
    beside = np.arange((reach := int(_WIDTH * samples)) + 1)
    for kind, side in SIDES.items():
        heights = side * course
        tops = heights.argmax(axis=1)
        feet = [np.take_along_axis(heights, (tops[:, None] + way * beside).clip(0, samples - 1), 1) for way in (-1, 1)]
        prominence = heights.max(axis=1) - np.min(feet, axis=2).max(axis=0)
        for variable in np.flatnonzero(prominence > _PROMINENCE * deviation).tolist():
            top = int(tops[variable])
            start, end = max(top - reach, 0), min(top + reach + 1, samples)
            flat = np.count_nonzero(heights[variable, start:end] > heights[variable, top] - deviation[variable])
            least = deviation[variable] * (_POINTED_FLOOR if flat <= _POINTED else _BLUNT_FLOOR)
            found[Peak(kind, variable, start, end, least)] = prominence[variable]
    return found
