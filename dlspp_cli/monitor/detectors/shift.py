"""Small lasting shifts and drifts: the Mahalanobis distance of the slow mean."""

import numpy as np

from dlspp_cli.monitor.by_phase import dot
from dlspp_cli.monitor.detectors.base import Detector, Reading
from dlspp_cli.monitor.signals import Signals


class Shift(Detector):
    weight = 10.0

    def read(self, signals: Signals) -> Reading:
        precision = self.baseline.slow_precision
        mean = signals.by_phase.completed(signals.slow_mean, np.isnan(signals.values), precision)
        weighted = signals.by_phase.times(mean, precision)
        contributions = weighted**2 / precision.diagonal(0, 1, 2).take(signals.phases, axis=0)
        return Reading(dot(weighted, mean), contributions)
