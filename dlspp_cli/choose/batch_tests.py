"""The tests of one history's boundaries, which the choices of d and C share.

Their modules load on first use, since a run with C, A and d given is mostly start-up and needs none of them.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.runtime.parallel import THREADED_COLUMNS, beside
from dlspp_cli.search.find import find_partitions

if TYPE_CHECKING:
    from dlspp_cli.choose.among_batches import StructureTest
    from dlspp_cli.choose.elimination import Elimination
    from dlspp_cli.choose.views import Views
    from dlspp_cli.choose.witnesses import Witnesses


def shortest_phase(samples: int) -> int:
    """The L of `auto` for the Q cost: enough to tell a step from a trend, and a hundredth of the batch."""
    return min(max(4, samples // 100), samples)


class BatchTests:
    """`pace` gives the time from each sample to the next."""

    def __init__(self, statistics: CubeStatistics, pace: Callable[[], Floats] | None = None) -> None:
        self._statistics, self._pace = statistics, pace
        self._made: dict[tuple[int, int, int], Elimination] = {}
        self._views: dict[tuple[Witnesses, int], Views] = {}

    @cached_property
    def _readings(self) -> "Witnesses":
        from dlspp_cli.choose.witnesses import Witnesses

        return Witnesses(self._statistics, self._pace() if self._pace else None)

    @cached_property
    def _moves(self) -> "Witnesses | None":
        return self._readings.moves()

    def prepare(self, components: Sequence[int], lags: int, min_length: int) -> None:
        """For several A, test the cuts without lags while those with lags are searched for.

        Both go from the largest A down, since what each finds serves the rest.
        """
        readings, falling = self._readings, sorted(components, reverse=True)
        if lags and self._statistics.scatters(lags).columns >= THREADED_COLUMNS:
            with beside(lambda tried: self.elimination(tried, 0, min_length).passed, falling):
                for tried in falling:
                    find_partitions(readings.cost(tried, lags), "bottom-up", [1], 1)

    def elimination(self, components: int, lags: int, min_length: int) -> "Elimination":
        """The readings are asked first, then their moves where those say more, and then the lags."""
        from dlspp_cli.choose.elimination import Elimination

        key = components, lags, min_length
        if key not in self._made:
            test = self._test(self._readings, components, lags, min_length)
            made = self.elimination(components, 0, min_length).extended(test) if lags else Elimination(test)
            if not lags and self._moves:
                made = made.extended(self._test(self._moves, components, 0, min_length))
            self._made[key] = made
        return self._made[key]

    def _test(self, witnesses: "Witnesses", components: int, lags: int, min_length: int) -> "StructureTest":
        from dlspp_cli.choose.among_batches import StructureTest
        from dlspp_cli.choose.views import Views

        if (witnesses, lags) not in self._views:
            self._views[witnesses, lags] = Views(witnesses, lags)
        return StructureTest(self._views[witnesses, lags], components, min_length)
