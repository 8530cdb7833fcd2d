"""The steps that each batch runs through, and the order that most of them follow."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.sampling import Track
from dlspp_cli.maths.arrays import Floats


class Runs(NamedTuple):
    """The steps that a batch runs through, and the ticks of each one's first and last row."""

    steps: tuple[int, ...]
    firsts: Floats
    lasts: Floats


def step_runs(track: Track) -> Runs:
    steps = track.batch.steps
    if steps is None:
        return Runs((), np.empty(0), np.empty(0))
    starts = np.flatnonzero(np.diff(steps, prepend=steps[0] - 1))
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
