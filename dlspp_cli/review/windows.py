"""The stretches of time that batches are compared in, before their phases are known."""

import numpy as np

from dlspp_cli.data.phases import spans
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.prepare.features import Stretches

_WINDOWS, _SHORTEST = 6, 5


class Windows(Stretches):
    """A few of about equal length, which keep within the recipe steps that the batches were aligned by.

    A fault may last for one window or for many, so `runs` has each window, then runs of 2 and of 4, then all.
    """

    def __init__(self, samples: int, step_ends: tuple[int, ...]) -> None:
        count = max(1, min(_WINDOWS, samples // _SHORTEST))
        steps = spans(step_ends if 0 < len(step_ends) <= 2 * _WINDOWS else (samples,))
        parts = (np.linspace(start, end, max(round(count * (end - start) / samples), 1) + 1) for start, end in steps)
        self.ends = [round(end) for edges in parts for end in edges[1:]]
        super().__init__(self.ends)
        count = len(self.ends)
        sizes = [size for size in (1, 2, 4) if size < count] + [count]
        runs = [(first, first + size) for size in sizes for first in range(0, count - size + 1, max(size // 2, 1))]
        self.runs = [(self.spans[first][0], self.ends[after - 1]) for first, after in runs]
        self.run_lengths = np.array([end - start for start, end in self.runs])
        within = np.array([[first <= window < after for first, after in runs] for window in range(count)])
        self._weights = within * np.diff([0, *self.ends])[:, None] / self.run_lengths

    def over_runs(self, of_windows: Floats) -> Floats:
        """From means in the windows to means in the runs, along the last axis."""
        return np.asarray(of_windows @ self._weights)
