"""The kinds of fault that raise an alarm. Each detector is one class and one entry below."""

from dlspp_cli.monitor.detectors.base import Detector
from dlspp_cli.monitor.detectors.bias import Bias
from dlspp_cli.monitor.detectors.change import Change
from dlspp_cli.monitor.detectors.duration import EarlyEnd, Overrun
from dlspp_cli.monitor.detectors.mismatch import Mismatch
from dlspp_cli.monitor.detectors.offset import Offset
from dlspp_cli.monitor.detectors.profile import Extremes, Feature, ProfileDistance
from dlspp_cli.monitor.detectors.shift import Shift
from dlspp_cli.monitor.detectors.stuck import Stuck
from dlspp_cli.monitor.detectors.sudden import Sudden

_ALL = (Sudden, Shift, Offset, Mismatch, Stuck, Change, ProfileDistance, Extremes, Overrun, EarlyEnd, Bias, Feature)
#: By their kind. A model runs those that it has a threshold for.
DETECTORS: dict[str, type[Detector]] = {detector.kind: detector for detector in _ALL}
