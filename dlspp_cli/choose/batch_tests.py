"""The tests of one history's boundaries, which the choices of d and C share."""

from collections.abc import Callable
from functools import cached_property

from dlspp_cli.choose.among_batches import EitherTest, StructureTest
from dlspp_cli.choose.elimination import Elimination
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

    @cached_property
    def _moves(self) -> Witnesses | None:
        return self._witnesses.moves()

    def elimination(self, components: int, lags: int, min_length: int) -> Elimination:
        """The readings are asked first, then their moves where those say more, and then the lags."""
        key = components, lags, min_length
        if key in self._made:
            return self._made[key]
        test = StructureTest(self._witnesses, components, lags, min_length)
        if lags:
            made = _extended(self.elimination(components, 0, min_length), test)
        elif self._moves:
            made = _extended(Elimination(test), StructureTest(self._moves, components, 0, min_length))
        else:
            made = Elimination(test)
        return self._made.setdefault(key, made)


def _extended(known: Elimination, further: StructureTest) -> Elimination:
    return Elimination(EitherTest(known.test, further, known.passed.ends), known)
