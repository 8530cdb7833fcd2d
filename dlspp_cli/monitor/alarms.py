"""From charts to events: when an alarm is raised, when its fault began, and which variables are behind it."""

from dataclasses import dataclass, field

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask, carried
from dlspp_cli.monitor.charts import Readings
from dlspp_cli.monitor.cohort import Judged
from dlspp_cli.monitor.detectors.base import At, Cause, Past
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.signals import Signals

#: An alarm ends only once every chart is under this share of its threshold, so that it does not chatter.
_RELEASE = 0.7
_OFF_RECIPE = 2.0
#: The kind of alarm that a row raises whose step the model does not know.
UNKNOWN_STEP = "step"
#: How many rows before an alarm its onset is looked for.
LOOK_BACK = 100


@dataclass
class Alarm:
    """One event, in the batch's own rows, counted from 1. `end` and `severity` grow for as long as it lasts.

    `severity` is the highest multiple of its threshold that a chart reached. An alarm of time has no `causes`, but the
    `ticks` by which the batch is late. `blame` has each variable's part in it, and
    `away` its distance from normal at the row that raised it. The times are the clock's, where the batch has one.
    """

    batch: str
    onset: int
    raised: int
    end: int
    phase: int
    kind: str
    severity: float
    causes: tuple[Cause, ...]
    ticks: float
    blame: Floats = field(repr=False)
    away: Floats = field(repr=False)
    onset_time: float | None = None
    raised_time: float | None = None

    @property
    def plain_causes(self) -> list[Cause]:
        """A variable that is only out of line is often a healthy neighbour of the first."""
        return [cause for place, cause in enumerate(self.causes) if not place or cause.sign != "out of line"]


def blame(model: Model, readings: Readings, rows: slice | int = slice(None)) -> Floats:
    """Each variable's contributions to the charts, summed in units of their thresholds."""
    parts = zip(readings.evidence, model.thresholds.values(), strict=True)
    total: Floats = np.sum([evidence[rows] / threshold for evidence, threshold in parts], axis=0)
    return total


class Alarms:
    """The alarms of one running batch."""

    def __init__(self, model: Model, batch: str) -> None:
        self._model, self._batch = model, batch
        self.events: list[Alarm] = []
        self._active = False
        self._past = np.empty((len(Past._fields), 0, len(model.variables)), np.float32)

    def follow(self, judged: Judged, seen: int, off_recipe: Mask | None) -> tuple[Floats, Mask]:
        """Each row's highest chart over its threshold, and whether an alarm is on. `seen` rows came before.

        Rows that are `off_recipe` alarm whatever the charts say.
        """
        levels = judged.levels if off_recipe is None else np.maximum(judged.levels, _OFF_RECIPE * off_recipe)
        if not self._active and levels.max() <= 1:
            return levels, np.zeros(len(levels), bool)
        decided = np.concatenate([[True], (levels > 1) | (levels < _RELEASE)])
        active = carried(np.concatenate([[self._active], levels > 1]), decided)[1:]
        for start, stop in np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2).tolist():
            if start or not self._active:
                self.events.append(self._raise(judged, start, seen + start + 1))
            self.events[-1].end = seen + stop
            self.events[-1].severity = max(self.events[-1].severity, float(levels[start:stop].max()))
        self._active = bool(active[-1])
        return levels, active

    def remember(self, signals: Signals) -> None:
        """The rows that were just followed, if more may come."""
        self._past = self._past_until(signals, len(signals.t2))

    def finish(self, judged: Judged, sample: int) -> float:
        """The checks of a complete batch, at its last row. They raise an alarm of their own, even while one is on."""
        if (level := float(judged.levels[0])) > 1:
            self.events.append(self._raise(judged, 0, sample))
        return level

    def _past_until(self, signals: Signals, stop: int) -> np.ndarray:
        rows = slice(max(stop - LOOK_BACK, 0), stop)
        own = np.array(
            [signals.away(rows), signals.deviations[rows], signals.contributions[rows], signals.repeats[rows]]
        )
        kept = self._past[:, max(self._past.shape[1] + own.shape[1] - LOOK_BACK, 0) :]
        return np.concatenate([kept, own.clip(-1e30, 1e30).astype(np.float32)], axis=1)

    def _raise(self, judged: Judged, row: int, sample: int) -> Alarm:
        readings, heights = judged.readings, judged.heights[:, row, judged.readings.member]
        # A batch that stopped early is odd in much else for that reason alone.
        first = [bool(detector.first_claim) for detector in judged.detectors] & (heights > 1)
        foremost, phase = int((first if first.any() else heights).argmax()), int(readings.signals.phases[row]) + 1
        past = Past(*self._past_until(readings.signals, row + 1).astype(np.float64))
        away = past.away[-1].copy()
        if heights[foremost] <= 1:
            return Alarm(self._batch, sample, sample, sample, phase, UNKNOWN_STEP, _OFF_RECIPE, (), 0.0, away, away)
        at = At(row, readings.member, int(readings.evidence[foremost][row].argmax()))
        lasted, total, causes, ticks = judged.detectors[foremost].diagnose(past, at, blame(self._model, readings, row))
        onset = min(max(sample - lasted, self.events[-1].end + 1 if self.events else 1), sample)
        kind = list(self._model.thresholds)[foremost] if causes else "duration"
        severity = float(heights.max())
        return Alarm(self._batch, onset, sample, sample, phase, kind, severity, tuple(causes), ticks, total, away)
