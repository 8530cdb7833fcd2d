"""A step within the batch, however far the batch as a whole is off or wanders: the largest contrast."""

import numpy as np

from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.contrasts import Contrasts
from dlspp_cli.monitor.detectors.base import Cause, Detector, Past, Reading
from dlspp_cli.monitor.signals import Signals, highest

#: A step is sought among this many rows, and its size measured against as many before it.
_ROWS = 30


class Change(Detector):
    least_threshold = 16.0
    of_one_variable = True

    def __init__(self, baseline: Baseline) -> None:
        super().__init__(baseline)
        self._contrasts = Contrasts()

    def read(self, signals: Signals) -> Reading:
        assert self.baseline.contrast_scale is not None
        contrasts = self._contrasts(signals.scores * signals.scale)
        squares = np.nan_to_num(contrasts / self.baseline.contrast_scale[signals.samples]) ** 2
        evidence = np.maximum(*np.split(squares, 2, axis=1))
        return Reading(highest(evidence), evidence)

    def rows_since_onset(self, past: Past, variable: int) -> int:
        return super().rows_since_onset(past.latest(_ROWS), variable)

    def cause(self, past: Past, variable: int, lasted: int) -> Cause:
        away = past.away[::-1, variable]
        before = away[lasted + 1 : lasted + 1 + _ROWS]
        return Cause(variable, "step", float(away[: lasted + 1].mean() - before.sum() / max(len(before), 1)))
