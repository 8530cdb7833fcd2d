"""A frozen sensor: how unlikely a run of equal values is, in nats."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import PARTS_OF_NAT, Baseline
from dlspp_cli.monitor.detectors.base import Cause, Detector, Diagnosis, Past, Reading
from dlspp_cli.monitor.filters import Streak
from dlspp_cli.monitor.signals import Signals, highest


class Stuck(Detector):
    least_threshold = 14.0  # odds of a million to one
    of_one_variable = True

    def __init__(self, baseline: Baseline) -> None:
        super().__init__(baseline)
        self._streak, self._values = Streak(), np.empty(0)

    def read(self, signals: Signals) -> Reading:
        self._values = signals.values
        surprise = self._streak(signals.repeats, self.baseline.surprise[signals.phases]) / PARTS_OF_NAT
        return Reading(highest(surprise), surprise)

    def rows_since_onset(self, past: Past, variable: int) -> int:
        """Back to the first repeat."""
        return max(int(np.cumprod(past.repeats[::-1, variable]).sum()) - 1, 0)

    def diagnose(self, past: Past, row: int, blame: Floats) -> Diagnosis:
        found = super().diagnose(past, row, blame)
        variable = found.causes[0].variable
        return found._replace(causes=[Cause(variable, "stuck", float(self._values[row, variable])), *found.causes[1:]])
