"""How often `auto` and the bootstrap are right: `python -m tests.benchmarks.choice_accuracy [FIRST_SEED]`."""

import itertools
import sys
import time
import warnings

import numpy as np
import pytest
from kneed import KneeLocator

from dlspp_cli import PhasePartitioner
from tests.benchmarks.timing import heading, row
from tests.processes import draw
from tests.sensors import KINDS, draw_kind


def share(hits):
    return f"{np.mean(hits):.1%} of {len(hits)}"


def plain_knee(found):
    curve = found.cost_curve_.query("method == 'bottom-up'")
    with warnings.catch_warnings(action="ignore"):
        return KneeLocator(curve["phases"], curve["cost"], curve="convex", direction="decreasing").knee


def outcome(process):
    """Whether the phases are the true ones, whether they are marked clear, and whether kneed has their count."""
    found = PhasePartitioner().fit(process.data)
    right = found.boundaries_ == pytest.approx(process.ends, abs=found.settings_["lags"] + 2)
    return right, found.result_.record()["clear_elbow"], plain_knee(found) == len(process.ends)


def counting(name, outcomes):
    right, clear, kneed = np.array(outcomes).T
    row(name, share(right), share(clear), share(right[clear]), share(kneed))
    return outcomes


def lag_order(seeds):
    for order in range(3):
        found = (PhasePartitioner().fit(draw(seed, order=order).values) for seed in seeds[order::3])
        row(f"lag order {order}: d is right", share([one.settings_["lags"] == order for one in found]))


def coverage(processes):
    covered, widths = [], []
    for process in processes:
        found = PhasePartitioner(bootstrap=20).fit(process.values).phases_[:-1]
        # A true boundary that was not found at all counts as not covered.
        for end in process.ends[:-1]:
            covered.append(len(found) and ((found["end_low"] <= end) & (end <= found["end_high"])).any())
        widths += list(found["end_high"] - found["end_low"] + 1) if len(found) else []
    row(f"90% intervals cover the true boundary (median width {np.median(widths):.0f})", share(covered))


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else int(time.time())
    columns = "true phases", "marked clear", "of those, right", "kneed's C is right"
    heading(f"Generated processes, from seed {first}", "", *columns)
    seeds, every = itertools.count(first + 1000), []
    for kind in KINDS:
        every += counting(kind, [outcome(draw_kind(kind, next(seeds))) for _ in range(100)])
    counting("all", every)
    counting("one phase, of any kind", [outcome(draw_kind(kind, next(seeds), 1)) for kind in list(KINDS) * 12])
    heading("Lags and intervals", "", "dlspp")
    lag_order(range(first + 300, first + 450))
    coverage(draw(first + number) for number in range(450, 480))
