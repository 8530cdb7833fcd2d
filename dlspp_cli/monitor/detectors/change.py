"""A step within the batch, however far the batch as a whole is off or wanders: the largest contrast."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.contrasts import Contrasts
from dlspp_cli.monitor.detectors.base import Cause, EachVariable, Past
from dlspp_cli.monitor.signals import Signals

#: A step is sought among this many rows, and its size measured against as many before it.
_ROWS = 30
_MOST_GAIN = 4.0


class Change(EachVariable):
    kind = "change"
    least_threshold = 16.0
    weight = 4.0

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._contrasts = Contrasts()

    def charts(self, signals: Signals) -> Floats:
        norm, by_phase, evidence = self.baseline.contrasts, signals.by_phase, np.zeros(signals.values.shape)
        assert norm is not None
        for window, contrasts in enumerate(self._contrasts(signals.scores * signals.scale, signals.ticks)):
            own = norm.window_scales[window].take(signals.samples, axis=0)
            np.divide(contrasts, own, out=own).clip(-1e50, 1e50, out=own)
            own = by_phase.completed(own, np.isnan(own), norm.precision[window])
            # What the other variables leave of a contrast shows a step more clearly, but not if its own does not move.
            in_line = by_phase.times(own, norm.unexplained[window])
            np.maximum(evidence, np.square(own, out=own), out=evidence)
            own *= _MOST_GAIN
            np.maximum(evidence, np.minimum(np.square(in_line, out=in_line), own, out=own), out=evidence)
        return evidence

    def rows_since_onset(self, past: Past, variable: int) -> int:
        return super().rows_since_onset(past.latest(_ROWS), variable)

    def cause(self, past: Past, variable: int, lasted: int) -> Cause:
        away = past.away[::-1, variable]
        before = away[lasted + 1 : lasted + 1 + _ROWS]
        return Cause(variable, "step", float(away[: lasted + 1].mean() - before.sum() / max(len(before), 1)))
