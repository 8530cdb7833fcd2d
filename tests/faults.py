"""Faults to inject, and the splits of the reference data, for the monitor's tests and benchmark."""

from dataclasses import replace

import numpy as np

from dlspp_cli import PhaseMonitor, read_batches
from tests.processes import generate
from tests.support import reference

FAULTS = ("step", "drift", "stuck", "broken correlation")


def inject(batches, normal, kind, rng):
    """Copies of `batches` with a fault each, and the faults' 0-based variables and first samples.

    A step is 3 deviations, and a drift reaches 4. For a broken correlation, the variable is taken from a normal batch.
    """
    faulty, (count, variables, samples) = batches.copy(), batches.shape
    causes, starts = rng.integers(variables, size=count), rng.integers(samples // 4, 2 * samples // 3, size=count)
    for batch, cause, start in zip(faulty, causes, starts, strict=True):
        size = normal[:, cause, start:].std(axis=0) * rng.choice([-1, 1])
        values = batch[cause, start:]
        values[:] = {
            "step": values + 3 * size,
            "drift": values + np.linspace(0, 4, len(values)) * size,
            "stuck": values[0],
            "broken correlation": normal[rng.integers(len(normal)), cause, start:],
        }[kind]
    return faulty, causes, starts


def fault_shares(monitor, normal, fresh, kind, rng):
    """The share of faults that alarm after they start, and the share whose first alarm also names the variable."""
    faulty, causes, starts = inject(fresh, normal, kind, rng)
    alarms = monitor.alarms(faulty)
    place = alarms.batch.astype(int).to_numpy() - 1
    caught = alarms[alarms.end > starts[place]].batch.nunique()
    named = alarms.variables.str.split("; ").str[0] == [f"x{cause + 1}" for cause in causes[place]]
    right = named & (alarms.raised > starts[place]) & ~alarms.batch.duplicated()
    return caught / len(fresh), right.sum() / len(fresh)


def generated(seed, training, fresh, **options):
    """Normal batches to fit on, and more of the same process."""
    process = generate(seed, training + fresh, **{"variables": 10, "samples": 150, "phases": 3, "noise": 0.3} | options)
    return process.values[:training], process.values[training:]


def held_out(batches, folds, **options):
    """For each fold, a monitor fitted on the other batches, its training batches, and the fold."""
    for fold in range(folds):
        training = batches.select([index for index in range(len(batches)) if index % folds != fold])
        yield PhaseMonitor(**options).fit(training), training, batches.select(range(fold, len(batches), folds))


def film_coating():
    return read_batches(reference("film_coating/Batch Film Coating.xlsx"), exclude_batches=["B1805", "B1905"])


def etch():
    """The complete normal and faulty wafers."""
    return (
        read_batches(reference("etch/normal.csv"), exclude_batches="l3125"),
        read_batches(reference("etch/faulty.csv"), exclude_batches="l3122"),
    )


def etch_campaigns():
    """For each campaign: its name, the others' normal wafers, and its own normal and faulty ones."""
    normal, faulty = etch()
    for name in ("l29", "l31", "l33"):
        own = np.char.startswith(normal.names, name)
        yield name, normal[~own], normal[own], faulty[np.char.startswith(faulty.names, name)]


def wandering(seed, count, kind, size):
    """Batches with "offsets" or "walks" of their own, which reach `size` times the deviation within a batch.

    That deviation, without them, is also given for each variable and sample.
    """
    rng = np.random.default_rng([seed, 8])
    shape = {"variables": int(rng.integers(4, 14)), "latents": int(rng.integers(1, 4)), "order": seed % 3}
    batches = generated([seed, 9], count, 0, **shape)[0]
    within = batches.std(axis=0)
    offsets, walks = rng.normal(size=(*batches.shape[:2], 1)), rng.normal(size=batches.shape).cumsum(axis=2)
    own = offsets if kind == "offsets" else walks / np.sqrt(batches.shape[2])
    return batches + size * within.mean(axis=1, keepdims=True) * own, within


def stepped_within(batches, within, seed):
    """Copies with a step of 5 such deviations each, and the steps' 0-based first samples."""
    rng, faulty, (count, variables, samples) = np.random.default_rng([seed, 10]), batches.copy(), batches.shape
    starts = rng.integers(samples // 4, 3 * samples // 4, size=count)
    for batch, cause, start in zip(faulty, rng.integers(variables, size=count), starts, strict=True):
        batch[cause, start:] += 5 * within[cause, start : start + 10].mean() * rng.choice([-1, 1])
    return faulty, starts


def with_steps(batches, training, size=5):
    """Each batch once for each variable, with a step from its 100th row, or from its middle if that comes first.

    The step is `size` times the variable's deviation across the training batches, pooled over their common rows.
    """
    shortest, variables = min(training.lengths), len(batches.variables)
    deviations = np.sqrt(np.nanvar([batch.values[:shortest] for batch in training], axis=0, ddof=1).mean(axis=0))
    stepped = batches.select([index for index in range(len(batches)) for _ in range(variables)])

    def load(index):
        batch = stepped.load(index)
        values = batch.values.copy()
        values[min(100, len(values) // 2) :, index % variables] += size * deviations[index % variables]
        return replace(batch, values=values)

    return replace(stepped, load=load, cube=None)


def over_limit(scores):
    """The shares of samples over the T² and the Q limit."""
    return (scores.t2 > scores.t2_limit).mean(), (scores.q > scores.q_limit).mean()
