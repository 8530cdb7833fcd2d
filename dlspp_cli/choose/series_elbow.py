"""The elbow of a series' cost curve. One series has no replicates, so only the curve can tell wander from change."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.maths.arrays import Floats

CLEAR_KNEE = 3.0
_STANDS_OUT = 4.0  # times the noise floor, and times the next few drops
_NEXT_FEW = 8
_SMALLEST, _SHARP_KNEE = 1e-3, 12.0  # a drop under this share of the first counts only before a knee this sharp
_FAR_ABOVE_NOISE = 25.0


def pooled_drops(costs: Sequence[float]) -> list[float]:
    """The drops along the curve's lower hull. The two cuts around a spike thus share what they save together."""
    drops: list[float] = []
    while (done := len(drops)) < len(costs) - 1:
        rates = (costs[done] - np.array(costs[done + 1 :])) / np.arange(1, len(costs) - done)
        drops += [float(rates.max())] * (int(rates.argmax()) + 1)
    return drops


def series_elbow(gains: Floats, noise_floor: float) -> int:
    """`gains[c - 1]` is what the c-th segment saves; they fall, and end in the noise floor."""
    gains = np.append(gains, [noise_floor] * _NEXT_FEW)
    knees = gains[1:-1] / gains[2:]
    for count in range(int((gains >= _STANDS_OUT * noise_floor).sum()), 1, -1):
        needed = _STANDS_OUT if gains[count - 1] >= _SMALLEST * gains[1] else _SHARP_KNEE
        if gains[count - 1] >= needed * np.median(gains[count : count + _NEXT_FEW]):
            if knees[count - 2] >= CLEAR_KNEE or gains[count] <= _STANDS_OUT * noise_floor:
                return count
            break
    # A smooth or wandering course never comes down to noise, and its sharpest bend is the best elbow that it has.
    large = int((gains[1:] >= max(_FAR_ABOVE_NOISE * noise_floor, _SMALLEST * gains[1])).sum())
    return int(knees[:large].argmax()) + 2 if large else 1
