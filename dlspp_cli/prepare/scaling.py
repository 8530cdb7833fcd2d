"""Each cell's mean and scale, measured on rows that were placed as a running batch's are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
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
        scores = self.mean.take(rows.samples, axis=0)
        with np.errstate(over="ignore"):
            np.subtract(rows.values, scores, out=scores)
            scores /= self.divisor.take(rows.samples, axis=0)
        if max(np.fmax.reduce(scores, axis=None), -np.fmin.reduce(scores, axis=None)) > self.far:
            wild = np.abs(scores) > self.far
            sizes = np.minimum(np.abs(scores[wild]), 1e50)
            scores[wild] = np.copysign(self.far * (1 + np.log(sizes / self.far)), scores[wild])
        return scores

    @cached_property
    def divisor(self) -> Floats:
        """The scale, but infinite in a cell that is not judged."""
        return np.where(self.scale > 0, self.scale, np.inf)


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
    floor = _floors(mean, deviation)
    if textbook:
        return Scaling(mean, np.where(varying, _filled(deviation, count > 1), floor), 1e50)
    squares, freedom_nearby = freedom * deviation**2, window_sums(freedom, _REACH)
    nearby = window_sums(squares, _REACH) / np.maximum(freedom_nearby, 1)
    variance = (squares + _BORROWED * nearby) / (freedom + _BORROWED)
    return Scaling(mean, np.maximum(np.sqrt(_filled(variance, freedom_nearby > 0)), floor), _FAR)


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


def _floors(mean: Floats, deviation: Floats) -> Floats:
    """By the median of each variable's deviations that are not 0, or else by its range, or else by its size."""
    ordered, varying = np.sort(deviation.T.copy()), np.count_nonzero(deviation, axis=0)
    middle = np.minimum(len(deviation) - 1 - np.array([varying - 1, varying]) // 2, len(deviation) - 1)
    usual = ordered[np.arange(len(ordered)), middle].mean(axis=0)
    low, high = mean.min(axis=0), mean.max(axis=0)
    size = np.where(mean[0] == 0, 1.0, np.abs(mean[0]))
    frozen = np.where(is_frozen(low, high), _CONSTANT_FLOOR * size, _FROZEN_FLOOR * (high - low))
    return np.where(varying, _FLOOR * usual, frozen)


def _filled(cells: Floats, known: Mask) -> Floats:
    """Cells that too few rows reached take after their neighbours."""
    return cells if known.all() else np.nan_to_num(bridged(np.where(known, cells, np.nan)))
