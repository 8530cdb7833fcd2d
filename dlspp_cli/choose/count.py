"""C: the elbow, where the boundaries that convince end and the tail of the cost curve begins."""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.choose.ladder import Ladder, Rung
from dlspp_cli.choose.series_elbow import CLEAR_KNEE, pooled_drops, series_elbow
from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.q import QCost
from dlspp_cli.notes import counted
from dlspp_cli.phases import Ends


@dataclass(frozen=True)
class Count:
    """The chosen partition. Where the elbow is not `clear`, `runners_up` are the next best counts."""

    ends: Ends
    reason: str
    clear: bool = True
    runners_up: tuple[int, ...] = ()

    @property
    def phases(self) -> int:
        return len(self.ends)


def choose_count(cost: Cost, min_length: int, most: int | None = None) -> Count:
    """The number of phases, at most `most`, and their ends."""
    ladder = Ladder(cost, min_length)
    rungs = list(ladder.descend())[::-1]
    if isinstance(cost, QCost):
        gains = np.maximum([*(rung.gain for rung in rungs), 0.0], ladder.tail)
        count = max(count for count, rung in enumerate(rungs, 1) if rung.convincing)
    else:
        gains = np.maximum([np.inf, *pooled_drops([cost.total(rung.ends) for rung in rungs]), 0.0], ladder.tail)
        count = series_elbow(gains, ladder.tail)
    if most is not None and most < count:
        return Count(rungs[most - 1].ends, f"--max-phases stops short of the elbow at {count}", False, (count,))
    return _explained(rungs, gains, count, ladder.tail)


def refined(cost: Cost, count: int, min_length: int) -> Ends:
    """The partition that `choose_count` would give, had it chosen `count`."""
    for at_least in (1, count):  # the usual ladder comes first, since a taller one may lead elsewhere
        ends = next(rung.ends for rung in Ladder(cost, min_length, at_least).descend() if len(rung.ends) <= count)
        if len(ends) == count:
            break
    return ends


def _explained(rungs: list[Rung], gains: Floats, count: int, tail: float) -> Count:
    knees = gains[: len(rungs)] / gains[1 : len(rungs) + 1]
    if count == 1:
        clear = gains[1] < CLEAR_KNEE**2 * tail
        reason = "no cut saves clearly more than noise would" if clear else "what changes does so gradually"
    else:
        clear = knees[count - 1] >= CLEAR_KNEE
        reason = f"the weakest boundary saves {_times(knees[count - 1])} as much as the next would"
    if clear:
        return Count(rungs[count - 1].ends, reason)
    others = [other for other in range(2, min(len(rungs), count + 3) + 1) if other != count]
    runners_up = tuple(sorted(others, key=lambda other: -knees[other - 1])[:2]) or (1,)[: count > 1]
    if count > 1:
        reason = f"{counted(count - 1, 'change')} stand{'s' * (count == 2)} out from noise and drift"
    also = f"; see also C = {' and '.join(map(str, runners_up))}" if runners_up else ""
    return Count(rungs[count - 1].ends, f"{reason}, but the curve has no clear elbow{also}", False, runners_up)


def _times(ratio: float) -> str:
    return "over 1,000 times" if ratio > 1000 else f"{ratio:.{int(ratio < 10)}f} times"
