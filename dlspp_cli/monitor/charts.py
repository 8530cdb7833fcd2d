"""The control charts of one running batch."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.detectors.base import Reading
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.signals import SignalMaker, Signals


class Readings(NamedTuple):
    """One entry a row. `charts` has a column for each detector, and `by_detector` has what each of them read."""

    signals: Signals
    charts: Floats
    by_detector: list[Reading]

    @classmethod
    def of(cls, signals: Signals, by_detector: list[Reading]) -> "Readings":
        return cls(signals, np.array([reading.chart for reading in by_detector]).T, by_detector)


class Charts:
    """Takes one batch's rows in order, any number at a time, and runs the detectors of the given `kinds`."""

    def __init__(self, baseline: Baseline, kinds: Iterable[str] = DETECTORS) -> None:
        self._signals = SignalMaker(baseline)
        self.detectors = [DETECTORS[kind](baseline) for kind in kinds]

    def read(self, rows: TimedRows) -> Readings:
        signals = self._signals(rows)
        return Readings.of(signals, [detector.read(signals) for detector in self.detectors])

    def finish(self, last: Signals) -> Readings:
        """One more reading at the `last` row, once the batch is known to be complete."""
        return Readings.of(last, [detector.finish() for detector in self.detectors])
