"""Each cell's mean and scale, measured on rows that were placed as a running batch's are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dlspp_cli.arrays import Floats, Ints, Mask
from dlspp_cli.prepare.interpolate import bridged
from dlspp_cli.prepare.standardize import is_frozen

#: A cell's variance is pooled with that of the cells within reach, which count for this many batches.
_REACH, _BORROWED = 3, 10
#: No scale is below this share of the variable's usual deviation, or, where it has none, of its range.
_FLOOR, _FROZEN_FLOOR = 0.5, 1e-4
#: A constant has only its size to go by, and must survive being stored in single precision.
_CONSTANT_FLOOR = 1e-7
#: Past this many deviations a value counts by its logarithm, so that one wild reading cannot swamp a limit.
_FAR = 10.0


class Placed(NamedTuple):
    """A batch's rows, with NaN in the gaps, and the model's sample that each row stands at."""

    values: Floats
    cells: Ints


@dataclass(frozen=True)
class Scaling:
    """Samples × variables. A cell of scale 0 is not judged. `far` is where standardized values start to be damped."""

    mean: Floats
    scale: Floats
    far: float

    def standardize(self, rows: Placed) -> Floats:
        scale = self.scale[rows.cells]
        with np.errstate(over="ignore"):
            scores: Floats = ((rows.values - self.mean[rows.cells]) / np.where(scale > 0, scale, np.inf)).clip(
                -1e50, 1e50
            )
        if (wild := np.abs(scores) > self.far).any():
            scores[wild] = np.copysign(self.far * (1 + np.log(np.abs(scores[wild]) / self.far)), scores[wild])
        return scores


def measure_scaling(batches: Iterable[Placed], shape: tuple[int, int], textbook: bool) -> Scaling:
    """`textbook` scales by the bare deviations. Either way, a variable that never differs is watched for any move."""
    count, mean, squares = _moments(batches, shape)
    freedom = np.maximum(count - 1, 0)
    deviation = np.sqrt(squares / np.maximum(freedom, 1))
    deviation[is_frozen(mean - deviation, mean + deviation)] = 0.0
    mean = _filled(mean, count > 0)
    varying = deviation.any(axis=0)
    floor = np.array([_floor(*cells) for cells in zip(mean.T, deviation.T, strict=True)])
    if textbook:
        return Scaling(mean, np.where(varying, _filled(deviation, count > 1), floor), 1e50)
    nearby = _window_sums(freedom * deviation**2) / np.maximum(_window_sums(freedom), 1)
    variance = (freedom * deviation**2 + _BORROWED * nearby) / (freedom + _BORROWED)
    return Scaling(mean, np.maximum(np.sqrt(_filled(variance, _window_sums(freedom) > 0)), floor), _FAR)


def _moments(batches: Iterable[Placed], shape: tuple[int, int]) -> tuple[Floats, Floats, Floats]:
    """Each cell's count, mean and sum of squares. Sums are around its first value, so an offset costs no digits."""
    origin = np.full(shape, np.nan)
    totals = np.zeros((3, *shape))
    for values, cells in batches:
        known = origin[cells]
        if np.isnan(known).any():
            rows, columns = np.nonzero(np.isnan(known) & ~np.isnan(values))
            origin[cells[rows], columns] = values[rows, columns]
            known = origin[cells]
        present = ~np.isnan(values)
        shifted = np.where(present, values - known, 0.0)
        flat = (cells[:, None] * shape[1] + np.arange(shape[1])).ravel()
        for total, terms in zip(totals, (present, shifted, shifted * shifted), strict=True):
            total += np.bincount(flat, terms.ravel(), total.size).reshape(shape)
    count, sums, squares = totals
    shift = sums / np.maximum(count, 1)
    return count, np.nan_to_num(origin) + shift, np.maximum(squares - sums * shift, 0.0)


def _floor(mean: Floats, deviation: Floats) -> float:
    if deviation.any():
        return _FLOOR * float(np.median(deviation[deviation > 0]))
    if not is_frozen(mean.min(), mean.max()):
        return _FROZEN_FLOOR * float(np.ptp(mean))
    return _CONSTANT_FLOOR * float(abs(mean[0]) or 1.0)


def _filled(cells: Floats, known: Mask) -> Floats:
    """Cells that too few rows reached take after their neighbours."""
    return np.nan_to_num(bridged(np.where(known, cells, np.nan)))


def _window_sums(cells: Floats) -> Floats:
    padded = np.pad(cells, ((_REACH, _REACH), (0, 0)))
    sums: Floats = np.sum([padded[shift : shift + len(cells)] for shift in range(2 * _REACH + 1)], axis=0)
    return sums
