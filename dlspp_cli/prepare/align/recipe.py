"""Aligning by recipe steps: each step is stretched to its median length."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.prepare.align.sampling import Track


class Runs(NamedTuple):
    """The steps that a batch runs through, and the ticks of each one's first and last row."""

    steps: tuple[int, ...]
    firsts: Floats
    lasts: Floats


def step_runs(track: Track) -> Runs:
    steps = track.batch.steps
    if steps is None:
        return Runs((), np.empty(0), np.empty(0))
    starts = np.flatnonzero(np.diff(steps, prepend=-1))
    return Runs(tuple(steps[starts].tolist()), track.ticks[starts], track.ticks[np.append(starts[1:], 0) - 1])


def common_recipe(runs: Sequence[Runs]) -> tuple[int, ...]:
    """The order of steps that most batches follow, or failing that the one in which all steps come once."""
    counts = Counter(one.steps for one in runs)
    recipe = max(counts, key=lambda steps: (counts[steps], len(steps), steps))
    if 2 * counts[recipe] >= len(runs):
        return recipe
    usual = Counter(step for one in runs for step in set(one.steps))
    orderly = sum(count for steps, count in counts.items() if len(steps) <= 2 * len(set(steps)))
    return tuple(sorted(step for step in usual if 2 * usual[step] > len(runs))) if 2 * orderly > len(runs) else ()


class StepWarp:
    """The warp that gives each step of a recipe its median length."""

    def __init__(self, recipe: tuple[int, ...], runs: Sequence[Runs]) -> None:
        self.recipe = recipe
        lengths = np.array([_lengths(self._spans(one)) for one in runs])
        self.lengths = [
            max(int(np.median(known[~np.isnan(known)]) + 0.5), 1) if not np.isnan(known).all() else 1
            for known in lengths.T
        ]

    def __call__(self, track: Track) -> Floats:
        """The batch's tick at each aligned sample; NaN throughout a step that it skipped."""
        spans = self._spans(step_runs(track))
        if np.isnan(spans).all():
            return np.linspace(0, track.ticks[-1], sum(self.lengths))
        return np.concatenate([np.linspace(a, b, count) for (a, b), count in zip(spans, self.lengths, strict=True)])

    def _spans(self, runs: Runs) -> Floats:
        """The first and last tick of each step of the recipe. A run that it does not have joins the one before."""
        if runs.steps == self.recipe:
            return np.column_stack([runs.firsts, runs.lasts])
        from difflib import SequenceMatcher

        blocks = SequenceMatcher(None, self.recipe, runs.steps, autojunk=False).get_matching_blocks()
        pairs = np.array([(step + n, run + n) for step, run, size in blocks for n in range(size)], np.intp)
        spans = np.full((len(self.recipe), 2), np.nan)
        if len(pairs):
            spans[pairs[:, 0], 0] = runs.firsts[np.append(0, pairs[1:, 1])]
            spans[pairs[:, 0], 1] = runs.lasts[np.append(pairs[1:, 1], 0) - 1]
        return spans


def _lengths(spans: Floats) -> Floats:
    """A step lasts until the next one starts."""
    ends = np.append(spans[1:, 0], np.nan)
    return np.where(np.isnan(ends), spans[:, 1] + 1, ends) - spans[:, 0]
