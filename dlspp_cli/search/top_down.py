"""Start with one phase, and keep making the split that lowers the cost most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.data.phases import Ends
from dlspp_cli.runtime.progress import advance


class BestCut(NamedTuple):
    cut: int
    gain: float


def best_split(cost: Cost, start: int, end: int, min_length: int) -> BestCut:
    """The leftmost best cut of [start, end); its gain is −∞ if the interval is too short to split."""
    cuts = np.arange(start + min_length, end - min_length + 1)
    if not len(cuts):
        return BestCut(end, -np.inf)
    gains = cost.merge_costs(np.full_like(cuts, start), cuts, np.full_like(cuts, end))
    best = int(np.argmax(gains >= gains.max() - cost.tolerance))
    return BestCut(int(cuts[best]), float(gains[best]))


def search(cost: Cost, counts: Sequence[int], min_length: int) -> list[Ends]:
    """A partition for each count; it has fewer phases if none is left that is long enough to split."""
    bounds, most = [0, cost.samples], max(counts)
    splits: list[BestCut | None] = [None]
    cuts: list[int] = []
    while len(cuts) + 1 < most:
        known = [split or best_split(cost, bounds[i], bounds[i + 1], min_length) for i, split in enumerate(splits)]
        top = max(split.gain for split in known)
        if top == -np.inf:
            break
        phase = next(i for i, split in enumerate(known) if split.gain >= top - cost.tolerance)
        cuts.append(known[phase].cut)
        bounds.insert(phase + 1, cuts[-1])
        splits = [*known[:phase], None, None, *known[phase + 1 :]]
        advance("Splitting", float(np.log(len(cuts) + 1) / np.log(most)))
    return [(*sorted(cuts[: count - 1]), cost.samples) for count in counts]
