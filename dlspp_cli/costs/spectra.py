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


class Spectra:
    """Remembers the running sums of up to `depth` largest eigenvalues, with NaN for those that are not yet known."""

    def __init__(self, scatters: Scatters, depth: int) -> None:
        self.scatters = scatters
        self.depth = min(depth, scatters.columns)
        self._rows: dict[int, int] = {}
        self._explained = np.empty((0, self.depth))
        self._tried, self._failed = Counter[int](), Counter[int]()

    def explained(self, starts: Ints, ends: Ints, components: int) -> Floats:
        """The sum of the `components` largest eigenvalues of each interval's scatter."""
        if len(self._rows) > _MOST_REMEMBERED:
            self._rows, self._explained = {}, self._explained[:0]
        known, keys = self._rows, starts * (self.scatters.samples + 1) + ends
        rows = np.array([known.setdefault(key, len(known)) for key in keys.tolist()], dtype=np.intp)
        if len(known) > len(self._explained):
            self._explained = np.concatenate([self._explained, np.full((len(known), self.depth), np.nan)])
        if len(lacking := np.flatnonzero(np.isnan(self._explained[rows, components - 1]))):
            lacking = lacking[np.unique(rows[lacking], return_index=True)[1]]
            starts, ends = starts[lacking], ends[lacking]
            values = self.leading(lambda part: self.scatters.between(starts[part], ends[part]), len(starts), components)
            self._explained[rows[lacking], : values.shape[1]] = values.cumsum(axis=1)
        return self._explained[:, components - 1][rows]

    def leading(self, build: Callable[[slice], Floats], matrices: int, components: int) -> Floats:
        """At least the `components` largest eigenvalues of so many `matrices`, which are built a few at a time."""
        if not matrices:
            return np.empty((0, components))
        columns = self.scatters.columns
        # Where the wanted eigenvalues lie among the noise the iteration keeps failing, and is given up.
        iterate = (
            worth_iterating(columns, components) and self._failed[components] <= 16 + 0.6 * self._tried[components]
        )
        count = components if iterate else self.depth  # LAPACK finds them all anyway
        cells = matrices * columns**2
        pieces = 1 if cells < _THREADED_CELLS else 2 * -(-cells // (2 * _PIECE_CELLS))
        size = -(-matrices // pieces)
        parts = [slice(first, first + size) for first in range(0, matrices, size)]
        solved = spread(lambda part: leading_values(build(part), count, iterate), parts)
        if iterate:
            self._tried[components] += matrices
            self._failed[components] += sum(failed for _, failed in solved)
        return np.concatenate([values for values, _ in solved])
