"""Histories whose bad batches are known: generated ones, and mixes of the reference data."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from dlspp_cli import read_batches
from tests.faults import FAULTS, inject
from tests.processes import generate
from tests.support import reference
from tests.warped import warped_batches

#: What may make normal batches differ, beyond Gaussian noise.
KINDS = ("plain", "heavy tails", "offsets", "drift", "warps")


class History(NamedTuple):
    """`batches` is what the estimators take, and `bad` marks the bad ones among them."""

    batches: object
    bad: np.ndarray


def normal_batches(seed, count, kind, drifting=None):
    """A list of samples × variables. A drift of about two deviations runs over the first `drifting` batches.

    Any further ones come from anywhere in that stretch.
    """
    rng = np.random.default_rng([seed, 3])
    if kind == "warps":
        return warped_batches(seed, count, samples=int(rng.integers(80, 200)), missing=0.01)[0]
    shape = {"variables": int(rng.integers(4, 16)), "samples": int(rng.integers(60, 300)), "phases": rng.integers(1, 5)}
    noise = {"latents": int(rng.integers(1, 4)), "order": int(rng.integers(0, 3)), "noise": rng.choice([0.2, 0.5])}
    values = generate([seed, 4], count, **shape, **noise).values
    deviation = values.std(axis=0).mean(axis=1, keepdims=True)
    if kind == "heavy tails":
        values += 0.4 * deviation * rng.standard_t(3, values.shape)
    elif kind == "offsets":
        values += rng.uniform(0.5, 2) * deviation * rng.normal(size=(count, len(deviation), 1))
    elif kind == "drift":
        progress = np.arange(count) / (drifting or count)
        progress = np.where(progress < 1, progress, rng.random(count))
        values += (progress ** rng.uniform(0.7, 2))[:, None, None] * deviation * 2 * rng.normal(size=deviation.shape)
    return list(values.swapaxes(1, 2))


def spoiled(batches, normal, rng, alike=None):
    """Batches of one length with a fault each. With a seed as `alike`, it is the same fault in all."""
    reference_cube = np.array(normal).swapaxes(1, 2)
    faulty = []
    for values in batches:
        own = rng if alike is None else np.random.default_rng(alike)
        faulty.append(inject(values.T[None], reference_cube, own.choice(FAULTS), own)[0][0].T)
    return faulty


def generated_history(seed, count, share, alike, kind="plain"):
    """A history with a share of bad batches, more normal batches, and more bad ones."""
    rng = np.random.default_rng([seed, 5])
    batches = normal_batches(seed, count + 160, kind)
    history, fresh, spare = batches[:count], batches[count:-60], batches[-60:]
    bad = rng.permutation(count) < round(share * count)
    same = seed if alike else None
    faulty = iter(spoiled([history[index] for index in np.flatnonzero(bad)], fresh, rng, same))
    mixed = [next(faulty) if is_bad else values for values, is_bad in zip(history, bad, strict=True)]
    return History(mixed, bad), fresh, [*spoiled(spare[:30], fresh, rng, same), *spoiled(spare[30:], fresh, rng)]


@cache
def labelled(name):
    """A whole reference set."""
    if name == "etch":
        files = [reference(f"etch/{part}.csv") for part in ("normal", "faulty")]
        batches = read_batches(files, exclude_batches=["l3125", "l3122"])
        return History(batches, np.isin(batches.names, pd.read_csv(reference("etch/fault_names.csv")).Wafer))
    batches = read_batches(reference(f"{name}/trajectories.csv.gz"))
    labels = (
        pd.read_csv(reference(f"{name}/batches.csv"), dtype={"batch": str}).set_index("batch").loc[list(batches.names)]
    )
    column, normal = {"wafer": ("abnormal", 0), "indpensim": ("fault_code", 0), "screw": ("result", "OK")}[name]
    return History(batches, (labels[column] != normal).to_numpy())


def plant_mix(name, seed, normal_count, bad_count):
    """A random history from a reference set, with its other normal batches, and the bad ones to catch."""
    batches, bad = labelled(name)
    rng = np.random.default_rng([seed, 6])
    normal, faulty = rng.permutation(np.flatnonzero(~bad)), rng.permutation(np.flatnonzero(bad))
    chosen = np.sort([*normal[:normal_count], *faulty[:bad_count]])
    to_catch = faulty[bad_count:] if bad_count < len(faulty) else faulty
    return History(batches[chosen], bad[chosen]), batches[normal[normal_count:][:200]], batches[to_catch]
