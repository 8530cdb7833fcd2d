"""Aligning by recipe steps: each step is stretched to its median length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Self

import numpy as np

from dlspp_cli.align.methods.base import Examples, Placer, Tracker, Warp
from dlspp_cli.align.recipe import Runs, step_runs
from dlspp_cli.align.sampling import Track
from dlspp_cli.data.batches import Batch
from dlspp_cli.data.phases import spans
from dlspp_cli.maths.arrays import Floats, Ints, runs


@dataclass(frozen=True)
class StepWarp(Warp):
    """`recipe` has the step of each stage, as a step may come again, and `lengths` each stage's samples."""

    method = "step"

    recipe: tuple[int, ...]
    lengths: tuple[int, ...]

    @classmethod
    def learn(cls, recipe: tuple[int, ...], batches: Sequence[Runs]) -> Self:
        """The stages of `recipe`, at their median lengths in `batches`."""
        stages = np.array([_lengths(_stage_spans(recipe, one)) for one in batches]).T
        known = [lengths[~np.isnan(lengths)] for lengths in stages]
        return cls(recipe, tuple(max(int(np.median(some) + 0.5), 1) if len(some) else 1 for some in known))

    @property
    def ends(self) -> tuple[int, ...]:
        return tuple(np.cumsum(self.lengths).tolist())

    def stretched_to(self, samples: int) -> Self:
        """With that many samples in all. Each stage keeps one, and its share of the rest."""
        spare = np.cumsum(np.array(self.lengths) - 1)
        shares = np.rint(spare * max(samples - len(spare), 0) / max(spare[-1], 1)).astype(int)
        return replace(self, lengths=tuple((np.diff(shares, prepend=0) + 1).tolist()))

    def ticks(self, track: Track) -> Floats:
        stages = _stage_spans(self.recipe, step_runs(track))
        if np.isnan(stages).all():
            return np.linspace(0, track.ticks[-1], sum(self.lengths))
        return np.concatenate([np.linspace(a, b, count) for (a, b), count in zip(stages, self.lengths, strict=True)])

    def learn_tracker(self, examples: Examples) -> Tracker:
        durations: list[list[float]] = [[] for _ in self.recipe]
        for batch, ticks in zip(examples.batches, examples.ticks, strict=True):
            assert batch.steps is not None
            for stage, parts in groupby(_follow_recipe(self.recipe, batch.steps), key=itemgetter(0)):
                durations[stage].append(np.ptp(np.concatenate([ticks[rows] for _, rows in parts])))
        stages = zip(durations, spans(self.ends), strict=True)
        tables = [start + _expected_samples(np.sort(some or [0.0]), end - start - 1) for some, (start, end) in stages]
        return StepTracker(self.recipe, np.concatenate(tables), np.cumsum([len(table) for table in tables]))


def _stage_spans(recipe: tuple[int, ...], batch: Runs) -> Floats:
    """The first and last tick of each stage; NaN if it was skipped. A run that is no stage joins the one before."""
    if batch.steps == recipe:
        return np.column_stack([batch.firsts, batch.lasts])
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, recipe, batch.steps, autojunk=False).get_matching_blocks()
    pairs = np.array([(stage + n, run + n) for stage, run, size in blocks for n in range(size)], np.intp)
    stages = np.full((len(recipe), 2), np.nan)
    if len(pairs):
        stages[pairs[:, 0], 0] = batch.firsts[np.append(0, pairs[1:, 1])]
        stages[pairs[:, 0], 1] = batch.lasts[np.append(pairs[1:, 1], 0) - 1]
    return stages


def _lengths(stages: Floats) -> Floats:
    """A stage lasts until the next one starts."""
    ends = np.append(stages[1:, 0], np.nan)
    return np.where(np.isnan(ends), stages[:, 1] + 1, ends) - stages[:, 0]


@dataclass(frozen=True)
class StepTracker(Tracker):
    """By the ticks since a stage began. `table` holds each stage's sample at each tick, up to its entry in `ends`."""

    recipe: tuple[int, ...]
    table: Ints
    ends: Ints

    def start(self) -> Placer:
        return _StepPlacer(self)


@dataclass
class _StepPlacer:
    tracker: StepTracker
    stage: int = 0
    began: float = 0.0

    def __call__(self, rows: Batch, ticks: Floats) -> Ints:
        assert rows.steps is not None
        places, edges = np.empty(len(ticks), np.intp), [0, *self.tracker.ends.tolist()]
        for stage, part in _follow_recipe(self.tracker.recipe, rows.steps, self.stage):
            if stage != self.stage:
                self.stage, self.began = stage, ticks[part.start]
            since = np.maximum(ticks[part] - self.began, 0.0)
            places[part] = np.minimum(since + (edges[stage] + 0.5), edges[stage + 1] - 1)
        return self.tracker.table[places]


def _follow_recipe(recipe: Sequence[int], steps: Ints, stage: int = 0) -> Iterator[tuple[int, slice]]:
    """The stage of each run of rows: the next one with its step, or else the last. An unknown step changes nothing."""
    for step, rows in runs(steps):
        if matching := [place for place, own in enumerate(recipe) if own == step]:
            stage = next((place for place in matching if place >= stage), matching[-1])
        yield stage, rows


def _expected_samples(durations: Floats, last: int) -> Ints:
    """How far a step has come at each tick, going by the median duration of those that lasted so long.

    A step that overruns thus draws ever nearer to its last sample.
    """
    ticks = np.arange(min(round(durations[-1]), 20 * last) + 1)
    over = np.minimum(durations.searchsorted(ticks - 0.5), len(durations) - 1)
    expected = np.interp((over + len(durations) - 1) / 2, np.arange(len(durations)), durations)
    return np.maximum.accumulate(np.minimum(ticks * last / np.maximum(expected, 1), last).round().astype(np.intp))
