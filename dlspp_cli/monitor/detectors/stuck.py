"""A frozen sensor: how unlikely a run of equal values is, in nats."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import PARTS_OF_NAT, Baseline
from dlspp_cli.monitor.detectors.base import Detector, Reading
from dlspp_cli.monitor.filters import Streak
from dlspp_cli.monitor.signals import Signals, highest


class Stuck(Detector):
    least_threshold = 14.0  # odds of a million to one

    def __init__(self, baseline: Baseline) -> None:
        super().__init__(baseline)
        self._streak, self._last = Streak(), np.full((1, baseline.variables), np.nan)

    def read(self, signals: Signals) -> Reading:
        repeats = signals.values == np.concatenate([self._last, signals.values[:-1]])
        self._last = signals.values[-1:].copy()
        surprise = self._streak(repeats, self.baseline.surprise[signals.phases]) / PARTS_OF_NAT
        return Reading(highest(surprise), surprise, surprise)

    def rows_since_onset(self, backwards: Floats) -> int:
        """Back to the first repeat."""
        return max(int(np.cumprod(backwards > 0).sum()) - 1, 0)
