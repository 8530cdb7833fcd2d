"""Batches with outcomes: generated ones whose driver is known, and those of the reference data."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dlspp_cli import read_batches
from tests.processes import generate
from tests.support import reference
from tests.warped import warped_batches

KINDS = ("level", "trend", "spread")


class Planted(NamedTuple):
    """The outcome goes with a feature of `variable` over the 0-based samples [start, end)."""

    data: object
    outcomes: np.ndarray
    variable: str
    start: int
    end: int
    direction: int

    @property
    def table(self):
        return as_table(self.outcomes)


def as_table(outcomes):
    return pd.DataFrame({"batch": range(1, len(outcomes) + 1), "y": outcomes})


def feature(kind, stretch):
    """Of batches × samples, the slow way."""
    time, deviations = np.linspace(-0.5, 0.5, stretch.shape[1]), stretch - stretch.mean(axis=0)
    slopes, levels = np.polyfit(time, deviations.T, 1)
    around = deviations - levels[:, None] - np.outer(slopes, time)
    return {"level": levels, "trend": slopes, "spread": around.std(axis=1)}[kind]


def with_noise(rng, cause, direction):
    """The cause explains 50 to 90% of the outcome."""
    share = rng.uniform(0.5, 0.9)
    return 20 + direction * (cause - cause.mean()) / cause.std() + rng.normal(size=len(cause)) * (1 / share - 1) ** 0.5


def planted(seed, batches=80, kind="level", own=1.0, samples=None):
    """Each variable has an offset of its own in each phase, `own` times the noise of the phase's mean."""
    rng = np.random.default_rng([seed, 3])
    variables, phases = int(rng.integers(5, 16)), int(rng.integers(2, 6))
    process = generate(seed, batches, variables, samples or int(rng.integers(100, 300)), phases)
    for start, end in zip((0, *process.ends), process.ends, strict=False):
        stretch = process.values[:, :, start:end]
        stretch += own * stretch.mean(axis=2).std(axis=0)[:, None] * rng.normal(size=(batches, variables, 1))
    variable, phase, direction = rng.integers(variables), rng.integers(phases), int(rng.choice([-1, 1]))
    start, end = (0, *process.ends)[phase : phase + 2]
    cause = feature(kind, process.values[:, variable, start:end])
    return Planted(process.values, with_noise(rng, cause, direction), f"x{variable + 1}", start, end, direction)


def planted_uneven(seed, batches=80):
    """On warped clocks, with gaps. The stretch is where the driver's phase usually lies."""
    rng = np.random.default_rng([seed, 4])
    runs, ends = warped_batches(seed, batches, samples=120)
    cause = with_offsets(rng, runs, ends, rng.integers(6))
    return cause._replace(outcomes=with_noise(rng, cause.outcomes, cause.direction))


def planted_pair(seed, batches=80, shares=(0.5, 0.25)):
    """Two drivers of one outcome, in different variables of uneven batches. They explain these `shares` of it."""
    rng = np.random.default_rng([seed, 5])
    runs, ends = warped_batches(seed, batches, samples=120)
    causes = [with_offsets(rng, runs, ends, variable) for variable in rng.permutation(6)[:2]]
    effects = [cause.direction * cause.outcomes / cause.outcomes.std() for cause in causes]
    outcomes = 20 + np.sqrt([*shares, 1 - sum(shares)]) @ [*effects, rng.normal(size=batches)]
    return [cause._replace(outcomes=outcomes) for cause in causes]


def with_offsets(rng, runs, ends, variable):
    """Gives each run an offset of its own in one phase. Those offsets are the outcomes."""
    edges = np.column_stack([np.zeros(len(runs), int), ends, list(map(len, runs))])
    phase, direction = rng.integers(4), int(rng.choice([-1, 1]))
    offsets = rng.normal(size=len(runs)) * 0.03 * (np.nanmax(runs[0][:, variable]) - np.nanmin(runs[0][:, variable]))
    for run, own, offset in zip(runs, edges, offsets, strict=True):
        run[own[phase] : own[phase + 1], variable] += offset
    start, end = np.median(edges[:, phase : phase + 2], axis=0).astype(int)
    return Planted(runs, offsets, f"x{variable + 1}", start, end, direction)


def comes_first(process, record):
    return any(is_planted(process, record, driver) for driver in record["targets"][0]["drivers"][:1])


def is_planted(process, record, driver):
    """Whether a driver is the planted one, in a phase that shares most of the shorter of the two stretches."""
    start, end = (0, *record["boundaries"])[driver["phase"] - 1 : driver["phase"] + 1]
    shared = min(end, process.end) - max(start, process.start)
    within = shared > min(end - start, process.end - process.start) / 2
    return within and (driver["variable"], driver["direction"]) == (process.variable, process.direction)


def plant(name):
    """The batches of a reference set, and their outcomes. IndPenSim's are the normal ones, unless it is "faulty"."""
    folder = name.removesuffix(" faulty")
    table = pd.read_csv(reference(f"{folder}/batches.csv"), dtype={"batch": str}).set_index("batch")
    if folder in ("fmc", "sbr"):
        path, length = {"fmc": ("fmc/FMC.mat", 325), "sbr": ("sbr/SBR.mat", 200)}[folder]
        return read_batches(reference(path), key="X", batch_length=length), table.iloc[:, :8]
    batches = read_batches(reference(f"{folder}/trajectories.csv.gz"), step="none")
    if name == "indpensim":
        table = table[table.fault_code == 0]
    return batches[list(table.index)], table[["titer" if name == "bioreactor" else "P_final"]]
