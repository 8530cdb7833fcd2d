"""Small lasting shifts and drifts: the Mahalanobis distance of the slow mean."""

from dlspp_cli.monitor.detectors.base import Detector, Reading
from dlspp_cli.monitor.signals import Signals


class Shift(Detector):
    kind = "shift"
    weight = 10.0

    def read(self, signals: Signals) -> Reading:
        return Reading(signals.slow_distance, signals.slow_contributions)
