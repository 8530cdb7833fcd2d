"""The leading eigenvalues of intervals' scatters, remembered, so that every A and every search shares them."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from dlspp_cli.costs.eigen import leading_values, worth_iterating
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.prepare.scatter import Scatters
from dlspp_cli.runtime.parallel import spread

_MOST_REMEMBERED = 500_000
_PIECE_CELLS = 200_000  # about what a core's cache holds
_THREADED_CELLS = 24_000


class _Memory:
    """Running sums of the largest eigenvalues, by an interval's key."""

    def __init__(self, depth: int) -> None:
        self.rows: dict[int, int] = {}
        self._sums = np.full((1, depth), np.nan)  # the first row answers for what is not known

    def recall(self, keys: Ints, components: int) -> Floats:
        row = self.rows.get
        rows = [row(key, 0) for key in keys.tolist()]  # before the sums are read, which another thread may be growing
        return self._sums[:, components - 1][rows]

    def keep(self, keys: Ints, sums: Floats) -> None:
        first, after = len(self.rows) + 1, len(self.rows) + 1 + len(keys)
        if after > len(self._sums):
            self._sums = np.concatenate([self._sums, np.empty((after, self._sums.shape[1]))])
        self._sums[first:after] = sums
        self.rows.update(zip(keys.tolist(), range(first, after), strict=True))


class Spectra:
    """What is found for more components serves fewer too.

    Iterated values differ in their last digits with the number that was asked for. Those are lent by `depth` alone, so
    that the smaller numbers can run side by side after it, and give the same bits in any order.
    """

    def __init__(self, scatters: Scatters, depth: int) -> None:
        self.scatters = scatters
        self.depth = min(depth, scatters.columns)
        self._memories = {components: _Memory(components) for components in range(1, self.depth + 1)}
        self._same_bits = not worth_iterating(scatters.columns, 1)
        self._tried, self._failed = Counter[int](), Counter[int]()

    def explained(self, starts: Ints, ends: Ints, components: int) -> Floats:
        """The sum of the `components` largest eigenvalues of each interval's scatter."""
        if len(self._memories[components].rows) > _MOST_REMEMBERED:
            self._memories[components] = _Memory(components)
        keys, own = starts * (self.scatters.samples + 1) + ends, self._memories[components]
        sums = self._memories[self.depth].recall(keys, components)
        for lender in range(components, self.depth if self._same_bits else min(components + 1, self.depth)):
            if (lacking := np.isnan(sums)).any():
                sums[lacking] = self._memories[lender].recall(keys[lacking], components)
        if (lacking := np.isnan(sums)).any():
            new, among_new = np.unique(keys[lacking], return_inverse=True)
            starts, ends = np.divmod(new, self.scatters.samples + 1)
            values = self.leading(lambda part: self.scatters.between(starts[part], ends[part]), len(new), components)
            own.keep(new, found := values.cumsum(axis=1))
            sums[lacking] = found[among_new, -1]
        return sums

    def leading(self, build: Callable[[slice], Floats], matrices: int, components: int) -> Floats:
        """The `components` largest eigenvalues of so many `matrices`, which are built a few at a time."""
        if not matrices:
            return np.empty((0, components))
        columns = self.scatters.columns
        # Where the wanted eigenvalues lie among the noise the iteration keeps failing, and is given up.
        iterate = (
            worth_iterating(columns, components) and self._failed[components] <= 16 + 0.6 * self._tried[components]
        )
        cells = matrices * columns**2
        pieces = 1 if cells < _THREADED_CELLS else 2 * -(-cells // (2 * _PIECE_CELLS))
        size = -(-matrices // pieces)
        parts = [slice(first, first + size) for first in range(0, matrices, size)]
        solved = spread(lambda part: leading_values(build(part), components, iterate), parts)
        if iterate:
            self._tried[components] += matrices
            self._failed[components] += sum(failed for _, failed in solved)
        return np.concatenate([values for values, _ in solved])
