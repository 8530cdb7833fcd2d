"""What shows only over a whole phase or batch: the shrunken Mahalanobis distance of its profile."""

from math import prod
from typing import ClassVar

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.by_phase import dot
from dlspp_cli.monitor.detectors.base import OUT_OF_BAND, At, Cause, Detector, Diagnosis, Past, Reading, foremost
from dlspp_cli.monitor.norm import Distance, Norm
from dlspp_cli.monitor.profile import Check
from dlspp_cli.monitor.signals import Signals
from dlspp_cli.monitor.views import Entry, View, part_ends


class ProfileDistance(Detector):
    kind = "profile"
    least_threshold = 4.0
    weight = 4.0
    #: It judges the views that start with one of these features.
    judged: ClassVar[tuple[str, ...]] = ("level",)

    def __init__(self, baseline: Baseline, members: int) -> None:
        super().__init__(baseline, members)
        self._groups = np.zeros((1, members), np.intp)
        self._judged: list[tuple[Check, Distance]] = []

    def read(self, signals: Signals) -> Reading:
        self._groups, self._judged = signals.groups, []
        chart, evidence = np.zeros(signals.t2.shape), np.zeros(signals.values.shape)
        for check in signals.checks:
            if check.view.features[0] in self.judged:
                places = check.rows, np.arange(len(check.rows))
                distance = self._distance(self.baseline.norms[check.number], check.values, signals.groups[places])
                heights, own = distance.size**2 * check.due, self._evidence(check.view, distance)
                farther = heights > chart[places]
                own *= (heights / np.maximum(own.max(axis=1), 1e-300))[:, None]
                places = places[0][farther], places[1][farther]
                chart[places], evidence[places] = heights[farther], own[farther]
                self._judged.append((check, distance))
        return Reading(chart, evidence)

    def finish(self, last: Signals) -> Reading:
        return self.read(last)

    def diagnose(self, past: Past, at: At, blame: Floats) -> Diagnosis:
        """The fault is dated to the start of the part in which it shows most."""
        row, member, _ = at
        there = [(check, own) for check, own in self._judged if check.due[member] and check.rows[member] == row]
        check, distances = max(there, key=lambda judged: judged[1].size[member])
        distance = Distance(*(each[member] for each in distances))
        entries, sizes = check.view.entries(self.baseline.variables), np.abs(distance.in_line)
        worst = int(sizes.argmax())
        part = (0, *part_ends(tuple(self.baseline.ends.tolist()))).index(entries[worst].start)
        lasted = min(age for age in check.ages[member, : part + 1].tolist() if age >= 0)
        if entries[worst].variable is None:
            return Diagnosis(lasted, blame, ticks=float(distance.away[worst]))
        blame = self._evidence(check.view, distance)
        places = [
            max((place for place, entry in enumerate(entries) if entry.variable == variable), key=sizes.__getitem__)
            for variable in foremost(blame)
        ]
        group = int(self._groups[row, member])
        return Diagnosis(lasted, blame, [self._cause(entries[place], distance, place, group) for place in places])

    def _distance(self, norm: Norm, values: Floats, groups: Ints) -> Distance:
        return norm.distance(values, groups)

    def _evidence(self, view: View, distance: Distance) -> Floats:
        """Of each variable."""
        shape = len(view.features), self.baseline.variables, len(view.parts)
        in_line = distance.in_line[..., : prod(shape)].reshape(*distance.in_line.shape[:-1], *shape)
        by_variable = np.ascontiguousarray(in_line.swapaxes(-3, -2)).reshape(*in_line.shape[:-3], shape[1], -1)
        return dot(by_variable, by_variable)

    def _cause(self, entry: Entry, distance: Distance, place: int, group: int) -> Cause:
        feature, variable, start, end = entry
        assert variable is not None
        away, scale = float(distance.away[place]), self.baseline.scalings[group].scale[start:end, variable]
        if feature == "level":
            feature = "out of band" if abs(distance.alone[place]) >= OUT_OF_BAND else "out of line"
        if feature == "spread":
            return Cause(variable, feature, float(np.exp(away)))
        if feature in ("highest", "lowest"):
            return Cause(variable, feature, away)
        # An even offset counts most where the scale is least, so the harmonic mean gives it back.
        return Cause(variable, feature, away / float(np.mean(1 / np.where(scale > 0, scale, np.inf)) or np.inf))


class Extremes(ProfileDistance):
    """The highest and lowest values have a chart of their own, as spikes give them a heavier tail."""

    kind = "extreme"
    judged = ("highest",)


class Feature(ProfileDistance):
    """The one feature that is furthest out in its own tail. A distance dilutes that, and knows no skew."""

    kind = "feature"
    judged = ("level", "highest")

    def _distance(self, norm: Norm, values: Floats, groups: Ints) -> Distance:
        return norm.furthest(values, groups)
