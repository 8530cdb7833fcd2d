"""A phase or recipe step that overruns, and a finished batch that stopped early."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors.base import Detector, Diagnosis, Past, Reading
from dlspp_cli.monitor.progress import Progress
from dlspp_cli.monitor.signals import Signals


class Duration(Detector):
    least_threshold = 16.0
    weight = 4.0

    def __init__(self, baseline: Baseline) -> None:
        super().__init__(baseline)
        assert baseline.timing is not None
        self._timing, self._progress = baseline.timing, Progress(baseline.timing.ends)
        self._overdue = np.zeros(1)

    def read(self, signals: Signals) -> Reading:
        timing = self._timing
        stretches = timing.ends.searchsorted(self._progress.advance(signals.samples, signals.ticks), "right")
        elapsed = signals.ticks + 1 - np.take(self._progress.began, stretches)
        self._overdue = np.maximum(elapsed - timing.usual[signals.groups, stretches], 0.0)
        return Reading((self._overdue / timing.deviation[stretches]) ** 2, np.zeros(signals.values.shape))

    def finish(self) -> Reading:
        short = max(self._timing.last_sample - self._progress.reached, 0.0)
        self._overdue = np.array([-short])
        return Reading(np.array([short / self._timing.last_deviation]) ** 2, np.zeros((1, self.baseline.variables)))

    def diagnose(self, past: Past, row: int, blame: Floats) -> Diagnosis:
        overdue = float(self._overdue[row])
        return Diagnosis(max(int(overdue), 0), blame, ticks=overdue)
