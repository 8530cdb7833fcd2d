"""The one interface between costs and searches. Intervals are 0-based [start, end), many to a call."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from dlspp_cli.data.phases import Ends, intervals
from dlspp_cli.maths.arrays import Floats, Ints, running_sum

#: A cut between its neighbours: start, cut, end.
Triple = tuple[int, int, int]


class Ranking(ABC):
    """Says which neighbours to merge first, which is all that the bottom-up search needs."""

    samples: int
    #: Values closer than this differ by round-off alone, and tie.
    tolerance: float

    @abstractmethod
    def merge_costs(self, starts: Ints, cuts: Ints, ends: Ints) -> Floats:
        """What joining [start, cut) and [cut, end) costs."""

    @property
    @abstractmethod
    def reported(self) -> "Cost":
        """The cost that results are given in."""


class Cost(Ranking):
    """Scores any interval, and so works with every search."""

    #: Whether costs are never negative and splitting an interval never raises their sum. Pruning rests on this.
    prunable = False
    #: Where the cost is the squared error of one column around its mean: its running sums, which prune further.
    level_sums: Floats | None = None
    #: What the sum over the phases is divided by, to give the global cost.
    divisor = 1.0
    #: 1 if users read the cost as it is minimized, −1 if they read a score whose sum is maximized.
    sign = 1.0

    @abstractmethod
    def __call__(self, starts: Ints, ends: Ints) -> Floats:
        """The costs of intervals that are not empty."""

    def merge_costs(self, starts: Ints, cuts: Ints, ends: Ints) -> Floats:
        costs = self(np.concatenate([starts, starts, cuts]), np.concatenate([ends, cuts, ends]))
        joined, left, right = costs.reshape(3, -1)
        merged: Floats = joined - left - right
        return merged

    @property
    def reported(self) -> "Cost":
        return self

    @cached_property
    def running_singles(self) -> Floats:
        """What the samples before each end cost one by one. If the cost is prunable, no partition costs less."""
        samples = np.arange(self.samples)
        return running_sum(self(samples, samples + 1))

    def total(self, ends: Ends) -> float:
        """What the searches minimize."""
        return float(self(*intervals(ends)).sum())

    def of_phases(self, ends: Ends) -> Floats:
        """Each phase's cost, as users read it."""
        return self.sign * self(*intervals(ends))

    def overall(self, ends: Ends) -> float:
        """The global cost of a partition, as users read it."""
        return float(self.of_phases(ends).sum() / self.divisor)


class BlendingCost(Cost):
    """A prunable cost that is dear, and can count samples in part. The exact search then scores far fewer intervals.

    However the samples' weights are shared out between two parts, the parts must cost no more than the whole.
    """

    prunable = True

    @abstractmethod
    def blended(self, starts: Ints, ends: Ints, other_starts: Ints, other_ends: Ints, shares: Floats) -> Floats:
        """The costs of a share of each other interval together with the rest of the first. Either may be empty."""
