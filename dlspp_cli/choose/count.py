"""C: the elbow, where the significant boundaries end and the noise floor of the cost curve begins."""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.choose.elimination import Candidate, Elimination
from dlspp_cli.choose.series_elbow import CLEAR_KNEE, pooled_drops, series_elbow
from dlspp_cli.costs.base import Cost
from dlspp_cli.costs.q import QCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.runtime.notes import counted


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
    elimination = Elimination(cost, min_length)
    candidates = list(elimination.candidates())[::-1]
    if isinstance(cost, QCost):
        gains = np.maximum([*(candidate.gain for candidate in candidates), 0.0], elimination.noise_floor)
        count = max(count for count, candidate in enumerate(candidates, 1) if candidate.significant)
    else:
        gains = np.maximum(
            [np.inf, *pooled_drops([cost.total(candidate.ends) for candidate in candidates]), 0.0],
            elimination.noise_floor,
        )
        count = series_elbow(gains, elimination.noise_floor)
    if most is not None and most < count:
        return Count(candidates[most - 1].ends, f"--max-phases stops short of the elbow at {count}", False, (count,))
    return _explained(candidates, gains, count, elimination.noise_floor)


def refined(cost: Cost, count: int, min_length: int) -> Ends:
    """The partition that `choose_count` would give, had it chosen `count`."""
    for at_least in (1, count):  # the usual start comes first, since one with more cuts may lead elsewhere
        ends = next(
            candidate.ends
            for candidate in Elimination(cost, min_length, at_least).candidates()
            if len(candidate.ends) <= count
        )
        if len(ends) == count:
            break
    return ends


def _explained(candidates: list[Candidate], gains: Floats, count: int, noise_floor: float) -> Count:
    knees = gains[: len(candidates)] / gains[1 : len(candidates) + 1]
    if count == 1:
        clear = gains[1] < CLEAR_KNEE**2 * noise_floor
        reason = "no cut saves clearly more than noise would" if clear else "what changes does so gradually"
    else:
        clear = knees[count - 1] >= CLEAR_KNEE
        reason = f"the weakest boundary saves {_times(knees[count - 1])} as much as the next would"
    if clear:
        return Count(candidates[count - 1].ends, reason)
    others = [other for other in range(2, min(len(candidates), count + 3) + 1) if other != count]
    runners_up = tuple(sorted(others, key=lambda other: -knees[other - 1])[:2]) or (1,)[: count > 1]
    if count > 1:
        reason = f"{counted(count - 1, 'change')} stand{'s' * (count == 2)} out from noise and drift"
    also = f"; see also C = {' and '.join(map(str, runners_up))}" if runners_up else ""
    return Count(candidates[count - 1].ends, f"{reason}, but the curve has no clear elbow{also}", False, runners_up)


def _times(ratio: float) -> str:
    return "over 1,000 times" if ratio > 1000 else f"{ratio:.{int(ratio < 10)}f} times"
