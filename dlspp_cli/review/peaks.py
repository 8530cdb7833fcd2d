"""Sharp peaks and dips of the usual course, such as a final torque. They are too short to move any mean.

A batch's own is looked for only near the usual place, so that a spike elsewhere is no fault.
"""

from typing import NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.maths.arrays import Floats, median, quantile
from dlspp_cli.review.course import MOST, MOST_DEVIATIONS

#: What values are multiplied by to make each kind of peak their highest.
SIDES = {"highest": 1.0, "lowest": -1.0}
#: A peak is sharp if the course falls by this many deviations on both sides, within this share of the samples.
_PROMINENCE, _WIDTH = 5.0, 0.1
#: It is judged only if the batches agree on its height to within this share of that fall. Spikes do not.
_AGREEMENT = 0.1
#: A batch's peak may come this share of the samples early or late, or this many.
_REACH, _LEAST_REACH = 0.02, 2


class Peak(NamedTuple):
    """Of a `kind` in `SIDES`. It is looked for in the samples [`start`, `end`)."""

    kind: str
    variable: int
    start: int
    end: int

    def height(self, values: Floats, positions: Floats) -> float:
        """In a batch's recorded rows, as aligning blunts a peak. It is NaN where any of those is missing."""
        side, first, last = SIDES[self.kind], int(positions[self.start]), int(np.ceil(positions[self.end - 1]))
        return float(side * (side * values[first : last + 1, self.variable]).max())


def measure_peaks(aligned: Aligned, course: Floats, deviation: Floats) -> dict[Peak, Floats]:
    """Each peak's height in each batch. One that has a gap there gets the usual height.

    `course` is variables × samples, and has a usual `deviation` for each variable.
    """
    if not (sharp := _sharp_peaks(course, deviation)):
        return {}
    batches = ((batch.values, aligned.positions.batch(place)[0]) for place, batch in enumerate(aligned.batches))
    heights, found = np.array([[peak.height(*batch) for peak in sharp] for batch in batches]), {}
    for (peak, prominence), own in zip(sharp.items(), heights.T, strict=True):
        if len(known := own[~np.isnan(own)]) > len(own) / 2:
            usual = median(known)
            if quantile(np.abs(known - usual), MOST) / MOST_DEVIATIONS < _AGREEMENT * prominence:
                found[peak] = np.where(np.isnan(own), usual, own)
    return found


def _sharp_peaks(course: Floats, deviation: Floats) -> dict[Peak, float]:
    """With how far the course falls on both sides."""
    samples, found = course.shape[1], {}
    reach, beside = max(round(_REACH * samples), _LEAST_REACH), np.arange(int(_WIDTH * samples) + 1)
    for kind, side in SIDES.items():
        heights = side * course
        tops = heights.argmax(axis=1)
        feet = [np.take_along_axis(heights, (tops[:, None] + way * beside).clip(0, samples - 1), 1) for way in (-1, 1)]
        prominence = heights.max(axis=1) - np.min(feet, axis=2).max(axis=0)
        for variable in np.flatnonzero(prominence > _PROMINENCE * deviation).tolist():
            top = int(tops[variable])
            found[Peak(kind, variable, max(top - reach, 0), min(top + reach + 1, samples))] = prominence[variable]
    return found
