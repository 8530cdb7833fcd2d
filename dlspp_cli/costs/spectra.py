"""The leading eigenvalues of intervals' scatters, remembered, so that every A and every search shares them."""

import numpy as np

from dlspp_cli.arrays import Floats, Ints
from dlspp_cli.costs.eigen import leading_values
from dlspp_cli.parallel import spread
from dlspp_cli.prepare.scatter import Scatters

_MOST_REMEMBERED = 500_000
_PIECE_CELLS = 200_000  # about what a core's cache holds
_THREADED_CELLS = 24_000


class Spectra:
    """Answers with the running sums of the `depth` largest eigenvalues."""

    def __init__(self, scatters: Scatters, depth: int) -> None:
        self.scatters = scatters
        self.depth = min(depth, scatters.columns)
        self._rows: dict[int, int] = {}
        self._explained = np.empty((1024, self.depth))
        self._tried = self._failed = 0

    def explained(self, starts: Ints, ends: Ints, components: int) -> Floats:
        """The sum of the `components` largest eigenvalues of each interval's scatter."""
        if len(self._rows) > _MOST_REMEMBERED:
            self._rows.clear()
        base, rows = self.scatters.samples + 1, self._rows
        keys = (starts * base + ends).tolist()
        if new := [key for key in dict.fromkeys(keys) if key not in rows]:
            used, needed = len(rows), len(rows) + len(new)
            if needed > len(self._explained):
                self._explained = np.resize(self._explained, (2 * needed, self.depth))
            self._explained[used:needed] = self._leading(*np.divmod(new, base)).cumsum(axis=1)
            rows.update(zip(new, range(used, needed), strict=True))
        return self._explained[[rows[key] for key in keys], components - 1]

    def _leading(self, starts: Ints, ends: Ints) -> Floats:
        # Where the wanted eigenvalues lie among the noise the iteration keeps failing, and is given up.
        iterate = self._failed <= 16 + 0.6 * self._tried
        cells = len(starts) * self.scatters.columns**2
        pieces = 1 if cells < _THREADED_CELLS else 2 * -(-cells // (2 * _PIECE_CELLS))
        size = -(-len(starts) // pieces)
        parts = [slice(first, first + size) for first in range(0, len(starts), size)]
        solved = spread(
            lambda part: leading_values(self.scatters.between(starts[part], ends[part]), self.depth, iterate), parts
        )
        if iterate:
            self._tried += len(starts)
            self._failed += sum(failed for _, failed in solved)
        return np.concatenate([values for values, _ in solved])
