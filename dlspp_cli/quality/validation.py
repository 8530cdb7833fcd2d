"""How well an outcome is predicted for batches that took no part in any choice."""

from dataclasses import dataclass
from math import log
from operator import itemgetter

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask

#: The chance that a run claims skill where there is none.
_FALSE_CLAIM = 0.05
#: So small a share of the batches is "a few".
_A_FEW = 0.05


def falls_off(r2: float, usual: float) -> bool:
    """Whether an R² is much lower than the `usual` one."""
    return r2 < usual / 2


@dataclass(frozen=True)
class Tested:
    """Some batches' outcomes, their predictions, and how far each interval reaches."""

    observed: Floats
    predicted: Floats
    margins: Floats

    @property
    def errors(self) -> Floats:
        return self.observed - self.predicted

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def r2(self) -> float:
        """0 where the outcomes are all the same."""
        return float(1 - self.rmse**2 / self.observed.var()) if np.ptp(self.observed) else 0.0

    @property
    def coverage(self) -> float:
        return float(np.mean(np.abs(self.errors) <= self.margins))

    @property
    def r2_of_neighbours(self) -> float:
        """Of the mean outcome of the batches just before and after each. It knows campaigns, but no process."""
        around = np.pad(self.observed, 1, mode="reflect")
        return Tested(self.observed, (around[:-2] + around[2:]) / 2, self.margins).r2

    def shows_skill(self, targets: int) -> bool:
        """Whether the outcomes are likelier around the predictions than around their mean, by the odds that the
        allowed chance of a false claim asks for. That chance is shared by so many `targets`.
        """
        return self.r2 >= 1 or -len(self.observed) / 2 * log(1 - self.r2) > log(targets / _FALSE_CLAIM)

    def only(self, batches: Mask) -> "Tested":
        return Tested(self.observed[batches], self.predicted[batches], self.margins[batches])

    def resting_on(self, abnormal: Mask) -> Mask:
        """The few batches without which R² falls by more than half, if there are such: the abnormal ones, or those that
        gain most from being predicted.
        """
        gains = (self.observed - self.observed.mean()) ** 2 - self.errors**2
        best = gains >= np.sort(gains)[-max(round(_A_FEW * len(gains)), 1)]
        without = [(self.only(~few).r2, few) for few in (best, abnormal) if (~few).sum() > 2]
        r2, few = min(without, key=itemgetter(0), default=(self.r2, best))
        return few & falls_off(r2, self.r2)
