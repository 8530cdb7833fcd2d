"""From charts to events: when an alarm is raised, when its fault began, and which variables are behind it."""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask, carried
from dlspp_cli.monitor.charts import Readings
from dlspp_cli.monitor.detectors.base import Detector
from dlspp_cli.monitor.model import Model

#: An alarm ends only once every chart is under this share of its threshold, so that it does not chatter.
_RELEASE = 0.7
#: How many rows before an alarm its onset is looked for.
_LOOK_BACK = 100
_NAMED = 3


@dataclass
class Alarm:
    """One event, in the batch's own rows, counted from 1. `end` and `severity` grow for as long as it lasts.

    `severity` is the highest multiple of its threshold that a chart reached.
    """

    batch: str
    onset: int
    raised: int
    end: int
    phase: int
    kind: str
    severity: float
    variables: tuple[str, ...]


def blame(model: Model, readings: Readings, rows: slice | int = slice(None)) -> Floats:
    """Each variable's contributions to the charts, summed in units of their thresholds."""
    parts = zip(readings.by_detector, model.thresholds.values(), strict=True)
    total: Floats = np.sum([reading.evidence[rows] / threshold for reading, threshold in parts], axis=0)
    return total


class Alarms:
    """The alarms of one running batch."""

    def __init__(self, model: Model, batch: str, detectors: list[Detector]) -> None:
        self._model, self._batch, self._detectors = model, batch, detectors
        self._thresholds = np.array(list(model.thresholds.values()))
        self.events: list[Alarm] = []
        self._active = False
        self._past = np.empty((0, len(detectors), len(model.variables)), np.float32)

    def follow(self, readings: Readings, seen: int) -> tuple[Floats, Mask]:
        """Each row's highest chart over its threshold, and whether an alarm is on. `seen` rows came before."""
        levels = (readings.charts / self._thresholds).max(axis=1)
        active = np.zeros(len(levels), bool)
        if self._active or levels.max() > 1:
            decided = np.concatenate([[True], (levels > 1) | (levels < _RELEASE)])
            active = carried(np.concatenate([[self._active], levels > 1]), decided)[1:]
            for start, stop in np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2).tolist():
                if start or not self._active:
                    self.events.append(self._raise(readings, start, seen + start + 1))
                self.events[-1].end = seen + stop
                self.events[-1].severity = max(self.events[-1].severity, float(levels[start:stop].max()))
            self._active = bool(active[-1])
        self._past = self._traces(readings, len(levels))
        return levels, active

    def _traces(self, readings: Readings, stop: int) -> np.ndarray:
        """The last rows up to `stop`, as rows × detectors × variables."""
        rows = slice(max(stop - _LOOK_BACK, 0), stop)
        traces = np.array([reading.trace[rows] for reading in readings.by_detector])
        recent = traces.clip(-1e30, 1e30).astype(np.float32).swapaxes(0, 1)
        return np.concatenate([self._past[max(len(self._past) + len(recent) - _LOOK_BACK, 0) :], recent])

    def _raise(self, readings: Readings, row: int, sample: int) -> Alarm:
        model = self._model
        foremost = int((readings.charts[row] / self._thresholds).argmax())
        suspects = np.argsort(-blame(model, readings, row), kind="stable")[:_NAMED]
        backwards = self._traces(readings, row + 1)[::-1, foremost, suspects[0]].astype(np.float64)
        lasted = self._detectors[foremost].rows_since_onset(backwards)
        onset = max(sample - lasted, self.events[-1].end + 1 if self.events else 1)
        kind, names = list(model.thresholds)[foremost], tuple(model.variables[suspect] for suspect in suspects)
        return Alarm(self._batch, onset, sample, sample, int(readings.phases[row]) + 1, kind, 0.0, names)
