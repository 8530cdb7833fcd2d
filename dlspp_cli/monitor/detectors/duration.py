"""A phase or recipe step that overruns, and a finished batch that stopped early."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors.base import At, Detector, Diagnosis, Past, Reading
from dlspp_cli.monitor.progress import Progress
from dlspp_cli.monitor.signals import Signals


class _OfTime(Detector):
    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        assert baseline.timing is not None
        self._timing, self._overdue = baseline.timing, np.zeros((1, members))

    def diagnose(self, past: Past, at: At, blame: Floats) -> Diagnosis:
        overdue = float(self._overdue[at.row, at.member])
        return Diagnosis(max(int(overdue), 0), blame, ticks=overdue)


class Overrun(_OfTime):
    kind = "duration"
    least_threshold = 16.0
    weight = 4.0

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._progress = Progress(self._timing.ends, members)

    def read(self, signals: Signals) -> Reading:
        timing = self._timing
        stretches = timing.ends.searchsorted(self._progress.advance(signals.samples, signals.ticks), "right")
        elapsed = signals.ticks + 1 - self._progress.began[np.arange(stretches.shape[1]), stretches]
        self._overdue = np.maximum(elapsed - timing.usual[signals.groups, stretches], 0.0)
        return Reading((self._overdue / timing.deviation[stretches]) ** 2, np.zeros(signals.values.shape))


class EarlyEnd(_OfTime):
    """An aborted batch may be normal in all else, and as long as the shortest normal ones. Those alarm with it."""

    kind = "early end"
    least_threshold = 9.0
    first_claim = 0.5

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._reached = np.zeros(members, np.intp)

    def read(self, signals: Signals) -> Reading:
        self._reached = np.maximum(self._reached, signals.samples.max(axis=0))
        return Reading.of_nothing(signals)

    def finish(self, last: Signals) -> Reading:
        self._overdue = np.minimum(self._reached - self._timing.last_sample, 0.0)[None]
        return Reading((self._overdue / self._timing.last_deviation) ** 2, np.zeros(last.values.shape))
