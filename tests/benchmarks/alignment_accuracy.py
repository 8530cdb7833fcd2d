"""How near the boundaries in batch_phases.csv come to the truth, on warped batches with gaps and no step column.

Run as `python -m tests.benchmarks.alignment_accuracy [FIRST_SEED]`.
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.exports import long_csv
from tests.support import result
from tests.warped import warped_batches

TOLERANCE = 0.02


def worst_errors(folder, seed, *options, **kind):
    """Each batch's largest boundary error, as a share of its length."""
    batches, truth = warped_batches(seed, **kind)
    (folder / "warped.csv").write_text(long_csv(batches))
    result("partition", folder / "warped.csv", "-C", 4, "-A", 2, "-d", 0, "-o", folder / "out", *options)
    with (folder / "out" / "batch_phases.csv").open(encoding="utf-8-sig") as file:
        ends = np.array([int(row["end"]) for row in csv.DictReader(file)]).reshape(len(batches), 4)
    return np.abs(ends[:, :-1] - truth).max(axis=1) / ends[:, -1]


def main(first_seed=100):
    print("| variation | --align | batches within 2% | worst data set | median error |\n|---|---|---|---|---|")
    for variation in (0.01, 0.03, 0.06):
        for method in ("auto", "linear"):
            with tempfile.TemporaryDirectory() as folder:
                seeds = range(first_seed, first_seed + 8)
                errors = np.array(
                    [worst_errors(Path(folder), s, "--align", method, variation=variation) for s in seeds]
                )
            within = errors <= TOLERANCE
            figures = f"{within.mean():.1%} | {within.mean(axis=1).min():.1%} | {np.median(errors):.2%}"
            print(f"| {variation:.0%} | {method} | {figures} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
