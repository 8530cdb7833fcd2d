"""Grow a phase from its left end until its cost passes a threshold, then start the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.data.phases import Ends
from dlspp_cli.runtime.progress import advance

_PROBES = 8
_MOST_TRIES = 80


class Slide(NamedTuple):
    """One pass. Every threshold in [low, high) gives the same `ends`."""

    ends: Ends
    low: float
    high: float


def slide(cost: Cost, threshold: float, min_length: int, most: int | None = None) -> Slide:
    """The phases for one threshold. The pass is abandoned once it has more than `most`."""
    ends, low, high = [0], -np.inf, np.inf
    while ends[-1] < cost.samples and (most is None or len(ends) <= most + 1):
        end, accepted, refused = _grow(cost, ends[-1], threshold + cost.tolerance, min_length)
        # A rest that is too short for a phase joins this one.
        ends.append(end if cost.samples - end >= min_length else cost.samples)
        low, high = max(low, accepted), min(high, refused)
    return Slide(tuple(ends[1:]), low - cost.tolerance, high - cost.tolerance)


def _grow(cost: Cost, start: int, limit: float, min_length: int) -> tuple[int, float, float]:
    """The phase's end, the highest cost that was within the limit, and the cost that passed it."""
    end, beyond = start + min_length, cost.samples + 1
    accepted, refused = -np.inf, np.inf
    while end + 1 < beyond:
        if cost.prunable:  # such a cost only rises as the phase grows, so a few probes narrow the end down
            stride = -(-(beyond - end) // _PROBES)
            tried = np.arange(end + stride, beyond, stride)
        else:
            tried = np.arange(end + 1, min(beyond, end + _PROBES + end - start))
        costs = cost(np.full_like(tried, start), tried)
        over = costs > limit
        within = int(over.argmax()) if over.any() else len(tried)
        if within:
            end, accepted = int(tried[within - 1]), max(accepted, float(costs[:within].max()))
        if within < len(tried):
            beyond, refused = int(tried[within]), float(costs[within])
    return end, accepted, refused


def search(cost: Cost, counts: Sequence[int], min_length: int) -> list[Ends]:
    """For each count, the cheapest partition met with that many phases, or else with the nearest number."""
    most = max(counts) + 1
    slides = [slide(cost, np.inf, min_length), slide(cost, -np.inf, min_length, most)]
    for done, count in enumerate(counts):
        _close_in(cost, count, min_length, slides, most)
        advance("Trying thresholds", (done + 1) / len(counts))
    whole = [found.ends for found in slides if found.ends[-1] == cost.samples]
    return [_nearest(cost, whole, count) for count in counts]


def _close_in(cost: Cost, count: int, min_length: int, slides: list[Slide], most: int) -> None:
    """Bisect towards the lowest threshold that gives `count` phases, where they share the cost most evenly."""
    enough, too_many = slides[:2]
    for _ in range(_MOST_TRIES):
        if too_many.high >= enough.low or len(too_many.ends) <= count:
            return
        threshold = (too_many.high + enough.low) / 2
        # Each count bisects from the same start, so that a curve and a single run agree; passes are shared.
        found = next((known for known in slides if known.low <= threshold < known.high), None)
        if found is None:
            slides.append(found := slide(cost, threshold, min_length, most))
        if found is enough or found is too_many:
            return
        enough, too_many = (found, too_many) if len(found.ends) <= count else (enough, found)


def _nearest(cost: Cost, partitions: list[Ends], count: int) -> Ends:
    distance = min(abs(len(ends) - count) for ends in partitions)
    near = [ends for ends in partitions if abs(len(ends) - count) == distance]
    return min(near, key=lambda ends: (len(ends), cost.total(ends), ends))
