"""One variable that stays off its course: the largest entry of the slow mean."""

from dlspp_cli.monitor.detectors.base import Detector, Reading
from dlspp_cli.monitor.signals import Signals, highest


class Offset(Detector):
    least_threshold = 0.1

    def read(self, signals: Signals) -> Reading:
        squares = signals.slow_mean * signals.slow_mean
        return Reading(highest(squares), squares, signals.deviations)
