"""One variable that stays off its course: the largest entry of the slow mean."""

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.detectors.base import Cause, EachVariable, Past
from dlspp_cli.monitor.signals import Signals


class Offset(EachVariable):
    kind = "offset"
    least_threshold = 0.1

    def charts(self, signals: Signals) -> Floats:
        return signals.slow_mean * signals.slow_mean

    def cause(self, past: Past, variable: int, lasted: int) -> Cause:
        """It is off by itself, however little that shows in one row."""
        return super().cause(past, variable, lasted)._replace(sign="out of band")
