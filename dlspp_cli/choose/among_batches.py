"""The test of a boundary among batches: the loadings change there, alike in batch after batch, and it helps."""

import numpy as np

from dlspp_cli.choose.recurrence import abruptness, in_own_errors, recurrence
from dlspp_cli.choose.significance import LARGE, BoundaryTest, Verdict
from dlspp_cli.choose.views import Views

#: In standard errors.
_ABRUPT = 2.5
#: Times the noise floor.
_HELPS = 3.0
#: The samples on either side in the closest view. Each further view is three times as wide.
_CLOSEST = 12


class StructureTest(BoundaryTest):
    def __init__(self, views: Views, components: int, min_length: int) -> None:
        cost = views.witnesses.cost(components, views.lags)
        super().__init__(cost, min_length)
        self._views, self._scatters = views, views.scatters
        self._components = cost.components + 1  # two phases span more than either
        if views.witnesses.batches < 3:
            self.obstacle = "it takes three batches to see a boundary recur"
        self._noise_floor = self._late_drop()
        # One standard error more than the best of so many places shows by chance.
        self._recurs = float(np.sqrt(2 * np.log(cost.samples))) + 1

    def _late_drop(self) -> float:
        """What a cut saves far down the bottom-up curve, where only noise and passing wiggles are left."""
        cost = self.cost
        count = min(max(self.first_tried, cost.samples // 20), cost.samples // 4)
        drop = self.saving_between(count, 2 * count) / count if count else 0.0
        return max(drop, 100 * float(cost.tolerance), 1e-300)

    def _judge(self, start: int, cut: int, end: int) -> Verdict:
        lags, samples = self._scatters.lags, self.cost.samples
        if self.obstacle or cut - start < lags + 2 or end - cut < 2:
            return Verdict(cut, 0.0, 0.0)
        cut = self._views.placer.likeliest_cut(start, cut, end, self.min_length, 4 * _CLOSEST)
        start += lags  # those slices still hold the phase before
        step, recurs = self._best_view(start, cut, end)
        # A passing burst helps its own few samples, but not the tenth of the batch around it.
        reach = max(samples // 10, _CLOSEST)
        starts, ends = [start, max(min(start, cut - reach), 0)], [end, min(max(end, cut + reach), samples)]
        saving, around = self.cost.merge_costs(np.array(starts), np.array([cut, cut]), np.array(ends)).tolist()
        helps = max(min(saving, around), 0.0) / (_HELPS * self._noise_floor)
        variance = float(np.ptp(self._scatters.running_trace[[start, end]])) / self._scatters.batches
        large = min(recurs, saving / (LARGE * variance)) if variance else 0.0
        return Verdict(cut, min(helps, max(step, large)), min(helps, recurs), gradual=step < 1)

    def _best_view(self, start: int, cut: int, end: int) -> tuple[float, float]:
        """A weak step shows only from afar, and one amid drift only from close by."""
        step, recurs, reach = 0.0, 0.0, _CLOSEST
        while True:
            # A lopsided view would take a bend for a step.
            before, after = min(cut - start, 2 * (end - cut), reach), min(end - cut, 2 * (cut - start), reach)
            if self._views.witnesses.can_tell(cut - before, cut + after, self._scatters.lags):
                differs, abrupt = self._view(cut - before, cut, cut + after)
                step, recurs = max(step, min(differs, abrupt)), max(recurs, differs)
            if max(before, after) < reach or reach >= max(cut - start, end - cut):
                return step, recurs
            reach *= 3

    def _view(self, start: int, cut: int, end: int) -> tuple[float, float]:
        """The evidence that the two sides differ, and that they do so by a step."""
        differences, jumps = self._views.changes(start, cut, end, self._components)
        errors = in_own_errors(differences)
        differences, jumps = differences / errors, jumps / errors
        return recurrence(differences) / self._recurs, abruptness(differences, jumps) / _ABRUPT
