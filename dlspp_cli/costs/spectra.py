"""The leading eigenvalues of intervals' scatters, remembered, so that every A and every search shares them."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from dlspp_cli.costs.eigen import leading_values, worth_iterating
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.prepare.scatter import Scatters
from dlspp_cli.runtime.parallel import spread

_MOST_REMEMBERED = 500_000
_PIECE_CELLS = 500_000  # with fewer, threads wait for the interpreter; with more, the matrices leave the cache
_THREADED_CELLS = 24_000


class _Memory:
    """Running sums of the largest eigenvalues, by an interval's key. They are NaN past those that were found."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.rows: dict[int, int] = {}
        self._sums = np.full((1, depth), np.nan)  # the first row answers for what is not known

    def recall(self, keys: Ints, components: int) -> Floats:
        row = self.rows.get
        return self._sums[:, components - 1][[row(key, 0) for key in keys.tolist()]]

    def keep(self, keys: Ints, sums: Floats) -> None:
        """Sums that are known stay, so that a cost never changes in its last digits."""
        rows = [self.rows.setdefault(key, len(self.rows) + 1) for key in keys.tolist()]
        if len(self.rows) >= len(self._sums):
            self._sums = np.concatenate([self._sums, np.full((len(self.rows), self.depth), np.nan)])
        known = self._sums[rows, : sums.shape[1]]
        self._sums[rows, : sums.shape[1]] = np.where(np.isnan(known), sums, known)


class Spectra:
    """What is found for more components serves fewer too, so ask for the most first, and from one thread."""

    def __init__(self, scatters: Scatters) -> None:
        self.scatters = scatters
        self._memory = _Memory(1)
        self._tried, self._failed = Counter[int](), Counter[int]()

    def explained(self, starts: Ints, ends: Ints, components: int) -> Floats:
        """The sum of the `components` largest eigenvalues of each interval's scatter."""
        if len(self._memory.rows) > _MOST_REMEMBERED or self._memory.depth < components:
            self._memory = _Memory(max(components, self._memory.depth))
        keys = starts * (self.scatters.samples + 1) + ends
        sums = self._memory.recall(keys, components)
        if (lacking := np.isnan(sums)).any():
            new, among_new = np.unique(keys[lacking], return_inverse=True)
            starts, ends = np.divmod(new, self.scatters.samples + 1)
            values = self.leading(lambda part: self.scatters.between(starts[part], ends[part]), len(new), components)
            self._memory.keep(new, found := values.cumsum(axis=1))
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
