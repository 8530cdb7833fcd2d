"""The test of a boundary in one series: it must describe its two segments better than noise with a memory can."""

import numpy as np

from dlspp_cli.choose.noise import description_length, independent_columns, least_variance, shortest_errors
from dlspp_cli.choose.significance import LARGE, BoundaryTest, Verdict
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.search.find import LONGEST_CURVE
from dlspp_cli.search.top_down import best_split

_MOST_ORDERS = 4
#: A cut that divides the error by this much marks a change, however slowly that settles. Halving a ramp gives 4.
_PLAIN_CHANGE = 8.0
#: A column is also asked by itself if a cut saves this share of the whole cost in it.
_OWN = 0.1


class SeriesTest(BoundaryTest):
    """`spread` is for a mean trajectory: the variance of the batches around it. A boundary must show through that."""

    cost: SeriesCost

    def __init__(self, cost: SeriesCost, min_length: int, spread: float | None = None) -> None:
        super().__init__(type(cost)(cost.series) if cost.per_sample else cost, min_length)
        errors = shortest_errors(self.cost)
        self._spread, self._whole_cost = spread, self.cost.total((cost.samples,))
        self._floor, self._columns = least_variance(self.cost, errors), independent_columns(cost.series)
        self.first_tried = self._down_to_noise(float(errors.mean()))

    def _judge(self, start: int, cut: int, end: int) -> Verdict:
        cost = self.cost
        cut, values = best_split(cost, start, end, self.min_length).cut, cost.series[start:end]
        whole, parted = values - cost.fit(start, end), values - np.vstack([cost.fit(start, cut), cost.fit(cut, end)])
        shorter = min(cut - start, end - cut)
        verdict = self._weigh(cut, whole, parted, shorter, self._floor, self._columns)
        savings = (whole**2 - parted**2).sum(axis=0)
        if verdict.holds or len(savings) == 1 or self._spread is not None or savings.max() < _OWN * self._whole_cost:
            return verdict
        # The noise of the other columns can drown a clean step in one.
        own = [int(savings.argmax())]
        alone = type(cost)(cost.series[:, own])
        floor = least_variance(alone, shortest_errors(alone))
        by_itself = self._weigh(cut, whole[:, own], parted[:, own], shorter, floor, 1.0)
        return by_itself if by_itself.holds and not by_itself.gradual else verdict

    def _weigh(self, cut: int, whole: Floats, parted: Floats, shorter: int, floor: float, columns: float) -> Verdict:
        """By the residuals without the cut and with it, where it leaves at least `shorter` samples on either side."""
        length = len(whole)
        before, after = (max(float(np.vdot(left, left)) / length, floor) for left in (whole, parted))
        # The price of BIC, for one column. The place is paid for twice and a bit, since it is the best of all.
        price = float(np.log(length) + (2 * np.log(self.cost.samples) + 3) / columns)
        # The mean of very few samples keeps the noise's heavy tail, and a spike's two cuts rest on the same evidence.
        price *= 1 + 1.5 / shorter
        spread = self._spread or 0.0
        differs = max(length * float(np.log((before + spread) / (after + spread))) / price, 0.0)
        orders = min(1 + length // 64, _MOST_ORDERS)
        step = (description_length(whole, floor, orders) - description_length(parted, floor, orders)) / price
        if self._spread is None:
            large = float(np.log(before / after) / np.log(_PLAIN_CHANGE))
        else:  # a mean trajectory does not wander by chance
            large = length * (before - after) / (LARGE * self._whole_cost + floor)
        return Verdict(cut, min(differs, max(step, large, 0.0)), differs, gradual=step < 1)

    def _down_to_noise(self, roughness: float) -> int:
        """A count past which a cut saves no more than the best one in white noise would."""
        cost, count = self.cost, self.first_tried
        while count < cost.samples and count < LONGEST_CURVE:
            if self.saving_between(count // 2, count) <= 3 * np.log(cost.samples) * roughness * count / 2:
                break
            count *= 2
        return count
