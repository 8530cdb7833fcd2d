"""A user's own score h(start, end), whose sum is maximized."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.runtime.errors import DlsppError

Score = Callable[[int, int], float]


class CustomScore(Cost):
    """Nothing is known of the function, so no search prunes it and only equal values tie."""

    sign = -1.0
    tolerance = 0.0

    def __init__(self, score: Score, samples: int) -> None:
        self._score = lru_cache(maxsize=2**16)(lambda start, end: score(start, end))
        self.samples = samples

    def __call__(self, starts: Ints, ends: Ints) -> Floats:
        scores = np.array(list(map(self._score, starts.tolist(), ends.tolist())), dtype=np.float64).reshape(-1)
        if len(scores) != len(starts):
            raise DlsppError("The score gave several values for one interval.", "Return one number.")
        if len(bad := np.flatnonzero(~np.isfinite(scores))):
            raise DlsppError(
                f"The score of the interval [{starts[bad[0]]}, {ends[bad[0]]}) is {scores[bad[0]]}.",
                "Return a finite number; a very low one rules an interval out.",
            )
        return -scores
