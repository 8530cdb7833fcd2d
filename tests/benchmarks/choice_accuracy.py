"""How often `auto` and the bootstrap are right: `python -m tests.benchmarks.choice_accuracy [FIRST_SEED]`."""

import sys
import time
import warnings

import numpy as np
from kneed import KneeLocator

from dlspp_cli import PhasePartitioner
from tests.benchmarks.timing import heading, row
from tests.processes import draw


def share(hits):
    return f"{np.mean(hits):.0%} of {len(hits)}"


def plain_knee(found):
    curve = found.cost_curve_
    with warnings.catch_warnings(action="ignore"):
        return KneeLocator(curve["phases"], curve["cost"], curve="convex", direction="decreasing").knee


def counting(name, processes):
    counted, placed, kneed = [], [], []
    for process in processes:
        found = PhasePartitioner().fit(process.values)
        counted.append(len(found.boundaries_) == len(process.ends))
        reach = found.settings_["lags"] + 2
        placed.append(counted[-1] and np.abs(np.subtract(found.boundaries_, process.ends)).max() <= reach)
        kneed.append(plain_knee(found) == len(process.ends))
    row(f"{name}: C is right", share(counted), share(kneed))
    return placed


def lag_order(seeds):
    for order in range(3):
        found = (PhasePartitioner().fit(draw(seed, order=order).values) for seed in seeds[order::3])
        row(f"lag order {order}: d is right", share([one.settings_["lags"] == order for one in found]), "")


def coverage(processes):
    covered, widths = [], []
    for process in processes:
        found = PhasePartitioner(bootstrap=20).fit(process.values).phases_[:-1]
        # A true boundary that was not found at all counts as not covered.
        for end in process.ends[:-1]:
            covered.append(len(found) and ((found["end_low"] <= end) & (end <= found["end_high"])).any())
        widths += list(found["end_high"] - found["end_low"] + 1) if len(found) else []
    row(f"90% intervals cover the true boundary (median width {np.median(widths):.0f})", share(covered), "")


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else int(time.time())
    heading(f"Generated processes, from seed {first}", "", "dlspp", "kneed")
    placed = counting("1 to 8 phases", (draw(first + number) for number in range(200)))
    row("… and every boundary is within d + 2 samples", share(placed), "")
    counting("one phase", (draw(first + number, phases=1) for number in range(200, 300)))
    lag_order(range(first + 300, first + 450))
    coverage(draw(first + number) for number in range(450, 550))
