"""How often `segment` counts right: `python -m tests.benchmarks.series_accuracy [SEED]`."""

import sys
import time

import numpy as np

from dlspp_cli import segment
from tests.benchmarks.timing import heading, row
from tests.series import CHANGELESS, one_step

DRAWS = {100: 200, 1000: 100, 10_000: 40}


def stays_whole(rng, kind, samples):
    return segment(CHANGELESS[kind](rng, samples)).boundaries == [samples]


def step_is_found(rng, _, samples):
    series, end = one_step(rng, samples)
    found = segment(series).boundaries
    return len(found) == 2 and abs(found[0] - end) <= 3


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else int(time.time())
    rng = np.random.default_rng(seed)
    heading(
        f"Generated series, from seed {seed}", "", *(f"{draws} of {size:,} points" for size, draws in DRAWS.items())
    )
    for kind, right in [*((kind, stays_whole) for kind in CHANGELESS), ("a step of 3 deviations", step_is_found)]:
        row(kind, *(f"{np.mean([right(rng, kind, size) for _ in range(draws)]):.1%}" for size, draws in DRAWS.items()))
