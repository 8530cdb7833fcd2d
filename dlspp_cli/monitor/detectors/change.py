"""A step within the batch, however far the batch as a whole is off or wanders: the largest contrast."""

import numpy as np

from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.contrasts import CONTRASTS, Contrasts
from dlspp_cli.monitor.detectors.base import Cause, Detector, Past, Reading
from dlspp_cli.monitor.signals import Signals, complete, highest, times_phase_matrix

#: A step is sought among this many rows, and its size measured against as many before it.
_ROWS = 30
_MOST_GAIN = 4.0


class Change(Detector):
    least_threshold = 16.0
    weight = 4.0
    of_one_variable = True

    def __init__(self, baseline: Baseline) -> None:
        super().__init__(baseline)
        self._contrasts = Contrasts()

    def read(self, signals: Signals) -> Reading:
        norm, phases, evidence = self.baseline.contrasts, signals.phases, np.zeros(signals.values.shape)
        assert norm is not None
        contrasts = (self._contrasts(signals.scores * signals.scale, signals.ticks) / norm.scale[signals.samples]).clip(
            -1e50, 1e50
        )
        for own, precision in zip(
            contrasts.reshape(len(phases), CONTRASTS, -1).swapaxes(0, 1), norm.precision, strict=True
        ):
            complete(own, np.isnan(own), precision, phases)
            # What the other variables leave of a contrast shows a step more clearly, but not if its own does not move.
            in_line = times_phase_matrix(own, precision, phases) ** 2 / precision.diagonal(0, 1, 2)[phases]
            evidence = np.maximum(evidence, np.maximum(own * own, np.minimum(in_line, _MOST_GAIN * own * own)))
        return Reading(highest(evidence), evidence)

    def rows_since_onset(self, past: Past, variable: int) -> int:
        return super().rows_since_onset(past.latest(_ROWS), variable)

    def cause(self, past: Past, variable: int, lasted: int) -> Cause:
        away = past.away[::-1, variable]
        before = away[lasted + 1 : lasted + 1 + _ROWS]
        return Cause(variable, "step", float(away[: lasted + 1].mean() - before.sum() / max(len(before), 1)))
