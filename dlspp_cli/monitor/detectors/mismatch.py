"""A variable out of line with the others or with its past: the weighted mean of its contribution."""

import numpy as np

from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors.base import Detector, Past, Reading, rows_since_change
from dlspp_cli.monitor.filters import Smoothed
from dlspp_cli.monitor.signals import Signals, highest

_WEIGHT, _CLIP = 0.08, 16.0


class Mismatch(Detector):
    kind = "mismatch"
    weight = 4.0

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._clipped, self._whole = Smoothed(_WEIGHT), Smoothed(_WEIGHT)

    def read(self, signals: Signals) -> Reading:
        per_lag = signals.contributions / (self.baseline.lags + 1)
        # The chart is clipped so that one spike cannot raise it; its evidence is not, or the variables would tie.
        return Reading(highest(self._clipped(np.minimum(per_lag, _CLIP))), self._whole(per_lag))

    def rows_since_onset(self, past: Past, variable: int) -> int:
        """A contribution is a square, and is 1 for each lag in a normal row."""
        return rows_since_change(np.sqrt(past.contributions[:, variable] / (self.baseline.lags + 1)) - 1)
