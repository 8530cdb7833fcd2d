"""Time warping with an open end: the counterpart, for running batches, of stretching and of time warping."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dlspp_cli.align.methods.base import Placer, Tracker
from dlspp_cli.data.batches import Batch
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.prepare.scaling import PlacedRows, Scaling, measure_scaling

#: Warping looks this many samples to either side, and pays this many nats to stall or to skip a sample.
_BAND, _WARP_PENALTY = 48, 6.0
#: Deviations are taken to have Student's heavy tails, so that one faulty variable cannot drag the batch along.
_FREEDOM = 3.0


@dataclass(frozen=True)
class PathTracker(Tracker):
    """By the end of the likeliest path through the mean batch, whose values and scales `reference` has."""

    slow = True

    reference: Scaling

    @classmethod
    def learn(cls, cube: Cube) -> Self:
        rows = (PlacedRows(cube.batch(index).T, np.arange(cube.samples)) for index in range(cube.batches))
        reference = measure_scaling(rows, cube.samples, textbook=False)
        # A row can lie half a sample from its place, which on a steep stretch is more than its deviation.
        slope = np.gradient(reference.mean, axis=0) if cube.samples > 1 else 0.0
        return cls(replace(reference, scale=np.hypot(reference.scale, slope / 2)))

    def start(self) -> Placer:
        return _Path(self.reference)


class _Path:
    """The cost of the best path that ends at each sample of a band."""

    def __init__(self, reference: Scaling) -> None:
        self._mean, self._scale = reference.mean, reference.scale
        self._first, self._tick = 0, 0
        self._costs = _WARP_PENALTY * np.arange(min(_BAND, len(self._mean)), dtype=np.float64)

    def __call__(self, rows: Batch, ticks: Floats) -> Ints:
        places = np.empty(len(ticks), np.intp)
        for row, tick in enumerate(ticks.round().astype(np.intp).tolist()):
            for _ in range(min(tick - self._tick, len(self._mean))):
                self._advance()
            self._tick = tick
            places[row] = self._weigh(rows.values[row])
        return places

    def _advance(self) -> None:
        costs, warped = self._costs, self._costs + _WARP_PENALTY
        moved = np.concatenate([warped, [np.inf, np.inf]])
        np.minimum(moved[1:-1], costs, out=moved[1:-1])
        np.minimum(moved[2:], warped, out=moved[2:])
        if len(moved) > (room := len(self._mean) - self._first):  # a batch that overruns waits at the last sample
            moved[room - 1] = moved[room - 1 :].min()
        self._costs = moved[:room]

    def _weigh(self, values: Floats) -> int:
        band = slice(self._first, self._first + len(self._costs))
        scale = self._scale[band]
        # Minus the log-likelihood, with each variable's scale relative to its first so that units cancel.
        misfit = np.log(np.hypot((values - self._mean[band]) / scale, _FREEDOM**0.5)) * (_FREEDOM + 1)
        costs = self._costs + (misfit + np.log(scale / self._scale[0])).sum(axis=1, where=~np.isnan(values))
        best = int(costs.argmin())
        dropped = max(best - _BAND, 0)
        self._costs = costs[dropped : best + _BAND + 1] - costs[best]
        self._first += dropped
        return band.start + best
