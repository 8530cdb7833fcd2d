"""The kinds of fault that raise an alarm. Each detector is one file and one entry below."""

from dlspp_cli.monitor.detectors.base import Detector
from dlspp_cli.monitor.detectors.change import Change
from dlspp_cli.monitor.detectors.duration import Duration
from dlspp_cli.monitor.detectors.mismatch import Mismatch
from dlspp_cli.monitor.detectors.offset import Offset
from dlspp_cli.monitor.detectors.profile import Extremes, ProfileDistance
from dlspp_cli.monitor.detectors.shift import Shift
from dlspp_cli.monitor.detectors.stuck import Stuck
from dlspp_cli.monitor.detectors.sudden import Sudden

#: By the kind of alarm that each raises. A model runs those that it has a threshold for.
DETECTORS: dict[str, type[Detector]] = {
    "sudden": Sudden,
    "shift": Shift,
    "offset": Offset,
    "mismatch": Mismatch,
    "stuck": Stuck,
    "change": Change,
    "profile": ProfileDistance,
    "extreme": Extremes,
    "duration": Duration,
}
