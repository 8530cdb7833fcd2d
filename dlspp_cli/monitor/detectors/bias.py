"""One variable that stays off what the others imply: its contribution to the slow mean's distance."""

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.detectors.base import EachVariable
from dlspp_cli.monitor.signals import Signals


class Bias(EachVariable):
    kind = "bias"
    weight = 10.0
    of_one_variable = False  # a fault puts a healthy neighbour out of line too

    def charts(self, signals: Signals) -> Floats:
        return signals.slow_contributions
