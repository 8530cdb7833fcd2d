"""The control charts of one running batch."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.detectors.base import Reading
from dlspp_cli.monitor.signals import SignalMaker
from dlspp_cli.prepare.scaling import PlacedRows


class Readings(NamedTuple):
    """One entry a row. `charts` has a column for each detector, and `by_detector` has what each of them read."""

    phases: Ints
    t2: Floats
    q: Floats
    charts: Floats
    by_detector: list[Reading]


class Charts:
    """Takes one batch's rows in order, any number at a time, and runs the detectors of the given `kinds`."""

    def __init__(self, baseline: Baseline, kinds: Iterable[str] = DETECTORS) -> None:
        self._signals = SignalMaker(baseline)
        self.detectors = [DETECTORS[kind](baseline) for kind in kinds]

    def read(self, rows: PlacedRows) -> Readings:
        signals = self._signals(rows)
        by_detector = [detector.read(signals) for detector in self.detectors]
        charts = np.array([reading.chart for reading in by_detector]).T
        return Readings(signals.phases, signals.t2, signals.q, charts, by_detector)
