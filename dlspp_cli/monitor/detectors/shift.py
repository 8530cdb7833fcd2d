"""Small lasting shifts and drifts: the Mahalanobis distance of the slow mean."""

import numpy as np

from dlspp_cli.monitor.detectors.base import Detector, Reading
from dlspp_cli.monitor.signals import Signals, complete, dot, times_phase_matrix


class Shift(Detector):
    weight = 10.0

    def read(self, signals: Signals) -> Reading:
        precision, mean = self.baseline.slow_precision, signals.slow_mean.copy()
        complete(mean, np.isnan(signals.values), precision, signals.phases)
        weighted = times_phase_matrix(mean, precision, signals.phases)
        contributions = weighted**2 / precision.diagonal(0, 1, 2)[signals.phases]
        return Reading(dot(weighted, mean), contributions)
