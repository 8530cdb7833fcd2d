"""A frozen sensor: how unlikely a run of equal values is, in nats."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import PARTS_OF_NAT, Baseline
from dlspp_cli.monitor.detectors.base import At, Cause, Diagnosis, EachVariable, Past
from dlspp_cli.monitor.filters import Streak
from dlspp_cli.monitor.signals import Signals


class Stuck(EachVariable):
    kind = "stuck"
    least_threshold = 14.0  # odds of a million to one

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._streak, self._values = Streak(), np.empty(0)

    def charts(self, signals: Signals) -> Floats:
        self._values = signals.values
        return self._streak(signals.repeats, self.baseline.surprise.take(signals.phases, axis=0)) / PARTS_OF_NAT

    def rows_since_onset(self, past: Past, variable: int) -> int:
        """Back to the first repeat."""
        return max(int(np.cumprod(past.repeats[::-1, variable]).sum()) - 1, 0)

    def diagnose(self, past: Past, at: At, blame: Floats) -> Diagnosis:
        found = super().diagnose(past, at, blame)
        stuck = Cause(at.suspect, "stuck", float(self._values[at.row, at.member, at.suspect]))
        return found._replace(causes=[stuck, *found.causes[1:]])
