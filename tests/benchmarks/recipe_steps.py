"""How well batch_phases.csv finds the recipe steps that plants logged: `python -m tests.benchmarks.recipe_steps`.

The step column is hidden and the count given. The figure is the adjusted Rand index, averaged over the batches.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from dlspp_cli import PhasePartitioner, read_batches
from tests.benchmarks.timing import heading, row
from tests.support import reference

LOGGED = {"film coating": "film_coating/Batch Film Coating.xlsx", "nylon": "nylon/nylon.csv", "etch": "etch/normal.csv"}


def logged_steps(name):
    """Batches without their steps, and each one's step at each row."""
    if name == "screw":
        runs = pd.read_csv(reference("screw/batches.csv"), dtype=str).query("aborted == '0'")
        ends = {batch: [0, *map(int, text.split())] for batch, text in zip(runs.batch, runs.step_ends, strict=True)}
        steps = {batch: np.repeat(range(4), np.diff(own)) for batch, own in ends.items() if len(own) == 5}
        return read_batches(reference("screw/trajectories.csv.gz"))[list(steps)], steps
    batches = read_batches(reference(LOGGED[name]))
    hidden = replace(batches, steps=(), roles=replace(batches.roles, step=None, step_guessed=False))
    hidden = replace(hidden, load=lambda index: replace(batches.load(index), steps=None))
    return hidden, {batch.name: batch.steps for batch in batches}


def mean_index(name, cost="line"):
    batches, steps = logged_steps(name)
    count = max(len(set(own)) for own in steps.values())
    found = PhasePartitioner(count, cost=cost, method="exact").fit(batches).batch_phases_.groupby("batch")
    return np.mean([adjusted_rand_score(steps[batch], np.repeat(own.phase, own.length)) for batch, own in found])


if __name__ == "__main__":
    heading("Recipe steps in each batch's own rows", "", "--cost line", "--cost mean")
    for name in [*LOGGED, "screw"]:
        row(name, *(f"{mean_index(name, cost):.2f}" for cost in ("line", "mean")))
