"""Telling a process that has moved from a run of different faults."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dlspp_cli.monitor.running import RunningBatch

#: Of the latest so many batches, over this share must alarm in one way, and at least this many.
RECENT, _MOST, _FEWEST = 10, 0.6, 4


class Move(NamedTuple):
    """What so many `alike` of the `recent` batches have in common. Without a `variable`, it is their duration."""

    variable: int | None
    upward: bool
    alike: int
    recent: int


def common_move(runs: Sequence[RunningBatch]) -> Move | None:
    """Of batches in the order in which they came."""
    recent = runs[-RECENT:]
    ways = Counter(way for run in recent for way in _ways(run))
    for (variable, upward), count in ways.most_common(1):
        if count >= _FEWEST and count > _MOST * len(recent):
            return Move(variable, upward, count, len(recent))
    return None


def _ways(run: RunningBatch) -> list[tuple[int | None, bool]]:
    ways: list[tuple[int | None, bool]] = []
    for alarm in run.alarms:
        ways += [(cause.variable, bool(alarm.away[cause.variable] > 0)) for cause in alarm.plain_causes]
        ways += [(None, alarm.ticks > 0)] * bool(alarm.ticks)
    return list(dict.fromkeys(ways))
