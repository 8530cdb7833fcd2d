"""Each cell's mean and scale, measured on rows that were placed as a running batch's are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, window_sums
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.maths.moments import Moments, is_frozen

#: A cell's variance is pooled with that of the cells within reach, which count for this many batches.
_REACH, _BORROWED = 3, 10
#: No scale is below this share of the variable's usual deviation, or, where it has none, of its range.
_FLOOR, _FROZEN_FLOOR = 0.5, 1e-4
#: A constant has only its size to go by, and must survive being stored in single precision.
_CONSTANT_FLOOR = 1e-7
#: Past this many deviations a value counts by its logarithm, so that one wild reading cannot swamp a limit.
_FAR = 10.0
_BLOCK_VALUES, _BLOCK_BATCHES = 50_000, 8


class PlacedRows(NamedTuple):
    """A batch's rows, with NaN in the gaps, and the model's sample that each row stands at."""

    values: Floats
    samples: Ints


@dataclass(frozen=True)
class Scaling:
    """Samples × variables. A cell of scale 0 is not judged. `far` is where standardized values start to be damped."""

    mean: Floats
    scale: Floats
    far: float

    def standardize(self, rows: PlacedRows) -> Floats:
        scale = self.scale[rows.samples]
        with np.errstate(over="ignore"):
            scores: Floats = (rows.values - self.mean[rows.samples]) / np.where(scale > 0, scale, np.inf)
        scores = scores.clip(-1e50, 1e50)
        if (wild := np.abs(scores) > self.far).any():
            scores[wild] = np.copysign(self.far * (1 + np.log(np.abs(scores[wild]) / self.far)), scores[wild])
        return scores


def measure_scaling(batches: Iterable[PlacedRows], samples: int, textbook: bool) -> Scaling:
    return scaling_of(placed_moments(batches, samples), textbook)


def placed_moments(batches: Iterable[PlacedRows], samples: int) -> Moments:
    """Of each cell, as samples × variables."""
    return Moments.total(Moments.of_groups(block.values, block.samples, samples) for block in _blocks(batches))


def scaling_of(cells: Moments, textbook: bool) -> Scaling:
    """`textbook` scales by the bare deviations. Either way, a variable that never differs is watched for any move."""
    count, mean, deviation = cells.count, cells.mean, cells.deviation
    freedom = np.maximum(count - 1, 0)
    deviation[is_frozen(mean - deviation, mean + deviation)] = 0.0
    mean = _filled(mean, count > 0)
    varying = deviation.any(axis=0)
    floor = np.array([_floor(*cells) for cells in zip(mean.T, deviation.T, strict=True)])
    if textbook:
        return Scaling(mean, np.where(varying, _filled(deviation, count > 1), floor), 1e50)
    nearby = window_sums(freedom * deviation**2, _REACH) / np.maximum(window_sums(freedom, _REACH), 1)
    variance = (freedom * deviation**2 + _BORROWED * nearby) / (freedom + _BORROWED)
    return Scaling(mean, np.maximum(np.sqrt(_filled(variance, window_sums(freedom, _REACH) > 0)), floor), _FAR)


def _blocks(batches: Iterable[PlacedRows]) -> Iterator[PlacedRows]:
    """Several batches end to end, as adding up the moments of each by itself would take longer than finding them."""
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        size += batch.values.size
        if size > _BLOCK_VALUES and len(waiting) >= _BLOCK_BATCHES:
            yield PlacedRows(*map(np.concatenate, zip(*waiting, strict=True)))
            waiting, size = [], 0
    if waiting:
        yield PlacedRows(*map(np.concatenate, zip(*waiting, strict=True)))


def _floor(mean: Floats, deviation: Floats) -> float:
    if deviation.any():
        return _FLOOR * float(np.median(deviation[deviation > 0]))
    if not is_frozen(mean.min(), mean.max()):
        return _FROZEN_FLOOR * float(np.ptp(mean))
    return _CONSTANT_FLOOR * float(abs(mean[0]) or 1.0)


def _filled(cells: Floats, known: Mask) -> Floats:
    """CellStatistics that too few rows reached take after their neighbours."""
    return np.nan_to_num(bridged(np.where(known, cells, np.nan)))
