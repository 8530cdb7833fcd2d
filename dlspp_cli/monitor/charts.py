"""The control charts of a stack of running batches."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.detectors.base import Reading
from dlspp_cli.monitor.signals import SignalMaker, Signals
from dlspp_cli.monitor.stack import Stack


class StackReadings(NamedTuple):
    """`charts` is detectors × rows × members, and `by_detector` has what each of them read."""

    signals: Signals
    charts: Floats
    by_detector: list[Reading]

    @classmethod
    def of(cls, signals: Signals, by_detector: list[Reading]) -> "StackReadings":
        return cls(signals, np.array([reading.chart for reading in by_detector]), by_detector)

    def of_member(self, member: int, length: int) -> "Readings":
        return Readings(self.signals.at(slice(length), member), self, member)


class Readings(NamedTuple):
    """Those of one `member` of a stack. Its `signals` have one entry a row."""

    signals: Signals
    of_stack: StackReadings
    member: int

    @property
    def evidence(self) -> list[Floats]:
        """For each detector, rows × variables."""
        return [reading.evidence[: len(self.signals.t2), self.member] for reading in self.of_stack.by_detector]


class Charts:
    """Takes the rows of a stack of so many `members` in order, and runs the detectors of the given `kinds`.

    Rows that are scored `in_bulk` may differ in their last bits from the same rows in another stack.
    """

    def __init__(
        self, baseline: Baseline, members: int = 1, kinds: Iterable[str] = DETECTORS, in_bulk: bool = False
    ) -> None:
        self._signals, self._members = SignalMaker(baseline, members, in_bulk), np.arange(members)
        self.detectors = [DETECTORS[kind](baseline, members) for kind in kinds]

    def read(self, rows: Stack) -> StackReadings:
        signals = self._signals(rows)
        self._last = signals if len(rows.samples) == 1 else signals.at(rows.lengths[None] - 1, self._members)
        return StackReadings.of(signals, [detector.read(signals) for detector in self.detectors])

    def finish(self) -> StackReadings:
        """One more reading at each member's last row, once the batches are known to be complete."""
        last = self._last._replace(checks=self._signals.closing_checks())
        return StackReadings.of(last, [detector.finish(last) for detector in self.detectors])
