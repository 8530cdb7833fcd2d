"""The one interface between detectors and the alarms."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.signals import Signals, highest

#: A variable is out of its band at this many deviations.
OUT_OF_BAND = 2.5
_NAMED, _LATEST, _UNMOVED = 3, 3, 0.5


class Reading(NamedTuple):
    """`chart` is rows × members, on the scale of a squared distance. `evidence` is each variable's part."""

    chart: Floats
    evidence: Floats

    @classmethod
    def of_nothing(cls, signals: Signals) -> "Reading":
        return cls(np.zeros(signals.t2.shape), np.zeros(signals.values.shape))


class Past(NamedTuple):
    """The last rows up to an alarm, as rows × variables: `away` from normal in the plant's units, and the `Signals`."""

    away: Floats
    deviations: Floats
    contributions: Floats
    repeats: Floats

    def latest(self, rows: int) -> "Past":
        return Past(*(signal[-rows:] for signal in self))


class At(NamedTuple):
    """Where in a reading an alarm is raised, and the variable with the most evidence there."""

    row: int
    member: int
    suspect: int


class Cause(NamedTuple):
    """`size` is in the variable's units, and negative below normal.

    That of a "spread" is a multiple of the normal one, and that of "stuck" is the value itself.
    """

    variable: int
    sign: str
    size: float


class Diagnosis(NamedTuple):
    """The fault began `lasted` rows before the alarm. Without `causes` it is one of time: so many `ticks` too long."""

    lasted: int
    blame: Floats
    causes: Sequence[Cause] = ()
    ticks: float = 0.0


class Detector(ABC):
    """Follows a stack of so many `members`. It must give the same bits however the rows are cut or stacked."""

    #: Its name in a model, and the kind of its alarms. One that names no variable is always of kind "duration".
    kind: ClassVar[str]
    #: However quiet the normal batches were, no alarm is raised below this.
    least_threshold: ClassVar[float] = 1.0
    #: Its part in the false alarms. Those that catch the subtlest faults gain most from a larger one.
    weight: ClassVar[float] = 1.0
    #: A part of the false alarms that it may have before the rest is divided, in place of a weight.
    first_claim: ClassVar[float] = 0.0
    #: Whether the chart is the evidence of one variable, which its alarm must then name first.
    of_one_variable: ClassVar[bool] = False

    def __init__(self, baseline: Baseline, members: int) -> None:
        self.baseline = baseline

    @abstractmethod
    def read(self, signals: Signals) -> Reading:
        """The next rows."""

    def finish(self, last: Signals) -> Reading:
        """One more reading at the `last` rows, once the batches are known to be complete."""
        return Reading.of_nothing(last)

    def diagnose(self, past: Past, at: At, blame: Floats) -> Diagnosis:
        """Of an alarm in the last reading, given each variable's part in the charts."""
        first = at.suspect if self.of_one_variable else int(_by_movement(blame, past.latest(_LATEST)).argmax())
        lasted = self.rows_since_onset(past, first)
        blame = _by_movement(blame, past.latest(lasted + 1))
        if self.of_one_variable:
            blame[first] = np.nextafter(blame.max(), np.inf)
        first, *others = foremost(blame)
        return Diagnosis(lasted, blame, [self.cause(past, first, lasted), *(_off(past, one, lasted) for one in others)])

    def rows_since_onset(self, past: Past, variable: int) -> int:
        return rows_since_change(past.deviations[:, variable])

    def cause(self, past: Past, variable: int, lasted: int) -> Cause:
        """What is wrong with the first variable."""
        return _off(past, variable, lasted)


class EachVariable(Detector):
    """Has a chart for each variable, and reads the highest. Each is in units of its variable's `slack`, so that an
    erratic variable blunts no other.
    """

    of_one_variable = True

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._slack = baseline.slack.get(self.kind, 1.0)

    @abstractmethod
    def charts(self, signals: Signals) -> Floats:
        """Of the next rows, as rows × members × variables."""

    def read(self, signals: Signals) -> Reading:
        evidence = self.charts(signals) / self._slack
        return Reading(highest(evidence), evidence)


def _by_movement(blame: Floats, rows: Past) -> Floats:
    """Variables that leave their band put healthy neighbours out of line too. If any has, each counts for more the
    further it has itself moved.
    """
    moved = np.mean(rows.deviations**2, axis=0)
    return np.asarray(blame * (_UNMOVED + moved * (moved.max() >= OUT_OF_BAND**2)))


def foremost(blame: Floats) -> list[int]:
    return [int(variable) for variable in np.argsort(-blame, kind="stable")[:_NAMED]]


def rows_since_change(trace: Floats) -> int:
    """The likeliest point at which the mean of a trace changed.

    Before it, a batch may have a level of its own, which is believed as far as many rows show it.
    """
    since, rows = trace[::-1].cumsum(), np.arange(1, len(trace) + 1)
    before, earlier = since[-1] - since, len(trace) - rows
    away_from_normal = np.abs(since / rows) > np.abs(before) / np.maximum(earlier, 1)
    return int((since**2 / rows + away_from_normal * before**2 / (len(trace) + earlier)).argmax())


def _off(past: Past, variable: int, lasted: int) -> Cause:
    since = past.latest(lasted + 1)
    sign = "out of band" if abs(since.deviations[:, variable].mean()) >= OUT_OF_BAND else "out of line"
    return Cause(variable, sign, float(since.away[:, variable].mean()))
