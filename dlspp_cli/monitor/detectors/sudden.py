"""Large faults: the lagged row's distance, for a few rows running."""

from functools import reduce

import numpy as np

from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors.base import Detector, Reading
from dlspp_cli.monitor.filters import Lagged
from dlspp_cli.monitor.signals import Signals

_ROWS_RUNNING = 3


class Sudden(Detector):
    kind = "sudden"

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._recent = Lagged(_ROWS_RUNNING - 1)
        self._recent(np.zeros((1, 1)))  # so that a batch's first row does not count three times

    def read(self, signals: Signals) -> Reading:
        return Reading(reduce(np.minimum, self._recent(signals.distance)), signals.contributions)
