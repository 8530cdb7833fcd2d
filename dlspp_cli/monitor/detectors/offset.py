"""One variable that stays off its course: the largest entry of the slow mean."""

from dlspp_cli.monitor.detectors.base import Cause, Detector, Past, Reading
from dlspp_cli.monitor.signals import Signals, highest


class Offset(Detector):
    least_threshold = 0.1
    of_one_variable = True

    def read(self, signals: Signals) -> Reading:
        squares = signals.slow_mean * signals.slow_mean
        return Reading(highest(squares), squares)

    def cause(self, past: Past, variable: int, lasted: int) -> Cause:
        """It is off by itself, however little that shows in one row."""
        return super().cause(past, variable, lasted)._replace(sign="out of band")
