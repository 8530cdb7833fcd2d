"""What shows only over a whole phase or batch: the shrunken Mahalanobis distance of its profile."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors.base import OUT_OF_BAND, Cause, Detector, Diagnosis, Past, Reading, foremost
from dlspp_cli.monitor.norm import Distance
from dlspp_cli.monitor.profile import Check, Profile
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.signals import Signals
from dlspp_cli.monitor.views import Entry, View


class ProfileDistance(Detector):
    least_threshold = 4.0
    weight = 10.0
    #: It judges the views that start with one of these features.
    judged: ClassVar[tuple[str, ...]] = ("level",)

    def __init__(self, baseline: Baseline) -> None:
        super().__init__(baseline)
        assert baseline.timing is not None
        self._profile = Profile(
            tuple(baseline.ends.tolist()), baseline.scalings[0].mean, baseline.timing.finish, self.judged
        )
        self._groups, self._first_row = np.zeros(1, np.intp), 0
        self._farthest: dict[int, tuple[View, Distance]] = {}

    def read(self, signals: Signals) -> Reading:
        self._first_row, self._groups = self._profile.progress.rows, signals.groups
        return self._judge(self._profile.add(TimedRows(signals.values, signals.samples, signals.ticks), signals.scores))

    def finish(self) -> Reading:
        self._first_row, self._groups = self._profile.progress.rows - 1, self._groups[-1:]
        return self._judge(self._profile.close())

    def diagnose(self, past: Past, row: int, blame: Floats) -> Diagnosis:
        """The fault is dated to the start of the part in which it shows most."""
        view, distance = self._farthest[row]
        entries, sizes = view.entries(self.baseline.variables), np.abs(distance.in_line)
        worst, first_rows, now = int(sizes.argmax()), self._profile.progress.first_rows, self._first_row + row
        part = (0, *self._profile.part_ends).index(entries[worst].start)
        lasted = now - min(first_rows[min(part, len(first_rows) - 1)], now)
        if entries[worst].variable is None:
            return Diagnosis(lasted, blame, ticks=float(distance.away[worst]))
        blame = self._evidence(view, distance)
        places = [
            max((place for place, entry in enumerate(entries) if entry.variable == variable), key=sizes.__getitem__)
            for variable in foremost(blame)
        ]
        return Diagnosis(lasted, blame, [self._cause(entries[place], distance, place, row) for place in places])

    def _judge(self, checks: Iterable[Check]) -> Reading:
        chart, self._farthest = np.zeros(len(self._groups)), {}
        evidence = np.zeros((len(chart), self.baseline.variables))
        for number, row, values in checks:
            distance = self.baseline.norms[number].distance(values, int(self._groups[row]))
            if distance.size**2 > chart[row]:
                self._farthest[row] = self._profile.views[number], distance
                own = self._evidence(*self._farthest[row])
                chart[row], evidence[row] = distance.size**2, own * (distance.size**2 / max(own.max(), 1e-300))
        return Reading(chart, evidence)

    def _evidence(self, view: View, distance: Distance) -> Floats:
        shape = len(view.features), self.baseline.variables, len(view.parts)
        return np.asarray((distance.in_line[: np.prod(shape)].reshape(shape) ** 2).sum(axis=(0, 2)))

    def _cause(self, entry: Entry, distance: Distance, place: int, row: int) -> Cause:
        feature, variable, start, end = entry
        assert variable is not None
        away, scale = float(distance.away[place]), self.baseline.scalings[self._groups[row]].scale[start:end, variable]
        if feature == "level":
            feature = "out of band" if abs(distance.alone[place]) >= OUT_OF_BAND else "out of line"
        if feature == "spread":
            return Cause(variable, feature, float(np.exp(away)))
        return Cause(variable, feature, away if feature in ("highest", "lowest") else away * float(scale.mean()))


class Extremes(ProfileDistance):
    """The highest and lowest values have a chart of their own, as spikes give them a heavier tail."""

    weight = 4.0
    judged = ("highest",)
