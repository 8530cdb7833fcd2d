"""Where in the model's time a row stands, from that row and the earlier ones alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from dlspp_cli.arrays import Floats, Ints
from dlspp_cli.batches import Batch
from dlspp_cli.monitor.memory import runs
from dlspp_cli.monitor.scaling import Scaling

#: Takes the next rows of one batch with their ticks, and gives each row's 0-based sample.
Placer = Callable[[Batch, Floats], Ints]

#: Warping looks this many samples to either side, and pays this many nats to stall or to skip a sample.
_BAND, _WARP_PENALTY = 48, 6.0
#: Deviations are taken to have Student's heavy tails, so that one faulty variable cannot drag the batch along.
_FREEDOM = 3.0


@dataclass(frozen=True)
class Clock:
    """Counts ticks, the usual time between two rows. `origin` is the time at which every normal batch began."""

    interval: float | None = None
    origin: float | None = None

    def start(self, samples: int) -> Callable[[Batch], Floats]:
        """The ticks since the start of one batch. Without times, a tick is a row."""
        seen, zero = 0, 0.0

        def ticks(rows: Batch) -> Floats:
            nonlocal seen, zero
            first, seen = seen, seen + len(rows.values)
            if rows.time is None or self.interval is None:
                return np.arange(first, seen, dtype=np.float64)
            if not first:
                zero = float(rows.time[0])
                if self.origin is not None and 0 < zero - self.origin < samples * self.interval:
                    zero = self.origin  # the batch's first rows are missing
            return np.minimum((rows.time - zero) / self.interval, 1e15)

        return ticks


@dataclass(frozen=True)
class Schedule:
    """By the ticks since a stage of the recipe began. `recipe` has each stage's step, and a step may come again.

    `table` holds each stage's sample at each tick, up to its entry in `ends`. Without steps, a batch is one stage.
    """

    recipe: Ints
    table: Ints
    ends: Ints

    def start(self) -> Placer:
        stage, began = 0, 0.0
        recipe, edges = self.recipe.tolist(), [0, *self.ends.tolist()]

        def place(rows: Batch, ticks: Floats) -> Ints:
            nonlocal stage, began
            if rows.steps is None:
                return self.table[np.minimum(ticks + 0.5, len(self.table) - 1).astype(np.intp)]
            places = np.empty(len(ticks), np.intp)
            for reached, part in follow_recipe(recipe, rows.steps, stage):
                if reached != stage:
                    stage, began = reached, ticks[part.start]
                places[part] = np.minimum(ticks[part] - began + (edges[stage] + 0.5), edges[stage + 1] - 1)
            return self.table[places]

        return place


def follow_recipe(recipe: list[int], steps: Ints, stage: int = 0) -> Iterator[tuple[int, slice]]:
    """The stage of each run of rows: the next one with its step, or else the last. An unknown step changes nothing."""
    for step, rows in runs(steps):
        if matching := [place for place, own in enumerate(recipe) if own == step]:
            stage = next((place for place in matching if place >= stage), matching[-1])
        yield stage, rows


@dataclass(frozen=True)
class Indicator:
    """By one monotone variable. At each sample, normal batches have it (times `sign`) between `low` and `high`.

    The clock decides among the samples that a value allows, so a batch moves on while its indicator is flat or missing.
    """

    column: int
    sign: float
    low: Floats
    high: Floats

    def start(self) -> Placer:
        position, tick, last = 0.0, 0.0, len(self.low) - 1
        lows, highs = (self.low[1:] + self.low[:-1]) / 2, (self.high[1:] + self.high[:-1]) / 2

        def place(rows: Batch, ticks: Floats) -> Ints:
            nonlocal position, tick
            # Batches start and end at levels of their own, which say nothing about the time.
            levels = (self.sign * rows.values[:, self.column]).clip(self.high[0], self.low[-1])
            earliest = np.where(np.isnan(levels), 0, highs.searchsorted(levels))
            latest = np.where(np.isnan(levels), last, lows.searchsorted(levels, "right"))
            places = []
            for now, least, most in zip(ticks.tolist(), earliest.tolist(), latest.tolist(), strict=True):
                position, tick = min(max(position + (now - tick), least), most), now
                places.append(position)
            return np.rint(places).astype(np.intp)

        return place


@dataclass(frozen=True)
class Warp:
    """By the end of the likeliest path through the mean batch: dynamic time warping with an open end."""

    reference: Scaling

    def start(self) -> Placer:
        return _Path(self.reference).follow


class _Path:
    """The cost of the best path that ends at each sample of a band."""

    def __init__(self, reference: Scaling) -> None:
        self._mean, self._scale = reference.mean, reference.scale
        self._first, self._tick = 0, 0
        self._costs = _WARP_PENALTY * np.arange(min(_BAND, len(self._mean)), dtype=np.float64)

    def follow(self, rows: Batch, ticks: Floats) -> Ints:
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


@dataclass(frozen=True)
class Timeline:
    """`longest` is the most ticks that a normal batch took, and `steps` names the recipe steps that are followed."""

    clock: Clock
    guide: Schedule | Indicator | Warp
    samples: int
    longest: float
    steps: tuple[str, ...] = ()
