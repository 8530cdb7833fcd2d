"""The tests of one history's boundaries, which the choices of d and C share."""

from collections.abc import Callable
from functools import cached_property

from dlspp_cli.choose.among_batches import DynamicsTest, StructureTest
from dlspp_cli.choose.elimination import Elimination
from dlspp_cli.choose.significance import BoundaryTest
from dlspp_cli.choose.witnesses import Witnesses
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.maths.arrays import Floats


def shortest_phase(samples: int) -> int:
    """The L of `auto` for the Q cost: enough to tell a step from a trend, and a hundredth of the batch."""
    return min(max(4, samples // 100), samples)


class BatchTests:
    """The eliminations of one history. `pace` gives the time from each sample to the next."""

    def __init__(self, statistics: CubeStatistics, pace: Callable[[], Floats] | None = None) -> None:
        self._statistics, self._pace = statistics, pace
        self._made: dict[tuple[int, int, int], Elimination] = {}

    @cached_property
    def _witnesses(self) -> Witnesses:
        return Witnesses(self._statistics, self._pace() if self._pace else None)

    def elimination(self, components: int, lags: int, min_length: int) -> Elimination:
        if (key := (components, lags, min_length)) not in self._made:
            test: BoundaryTest = StructureTest(self._witnesses, self._witnesses.cost(components, lags), min_length)
            if lags:
                unlagged = self.elimination(components, 0, min_length)
                test = DynamicsTest(unlagged.test, test, unlagged.passed.ends)
            self._made[key] = Elimination(test)
        return self._made[key]
