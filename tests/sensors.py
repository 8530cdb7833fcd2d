"""What real sensors and loggers do to a generated process. None of it moves a phase."""

from dataclasses import replace

import numpy as np

from tests.processes import draw


def _spread(values):
    """Each variable's usual deviation between batches, as variables × 1."""
    return values.std(axis=0).mean(axis=1, keepdims=True)


def _some(rng, values, most):
    return rng.choice(values.shape[1], rng.integers(1, most + 1), replace=False)


def on_off(rng, process):
    """One or two more tags: a pump that runs now and then, one that starts once, or a thermostat."""
    batches, _, samples = process.values.shape
    time, tags = np.arange(samples), []
    for kind in rng.integers(3, size=rng.integers(1, 3)):
        if kind == 0:
            starts = rng.integers(samples, size=(rng.integers(1, 4), batches, 1))
            tags.append(((starts <= time) & (time < starts + rng.integers(2, 12))).any(axis=0))
        elif kind == 1:
            tags.append(time > samples * rng.normal(rng.uniform(0.2, 0.8), rng.uniform(0.01, 0.1), (batches, 1)))
        else:
            tags.append(process.values[:, 0] > np.quantile(process.values[:, 0], rng.uniform(0.5, 0.95)))
    return replace(process, values=np.hstack([process.values, np.stack(tags, axis=1)]))


def quantized(rng, process):
    """One or two tags are rounded to steps of one to six deviations."""
    values = process.values.copy()
    for variable in _some(rng, values, 2):
        step = rng.uniform(1, 6) * _spread(values)[variable]
        values[:, variable] = np.round(values[:, variable] / step) * step
    return replace(process, values=values)


def walks(rng, process):
    """Some or all tags wander off, each its own way or together, by up to two deviations at the end."""
    values = process.values.copy()
    batches, variables, samples = values.shape
    walk = rng.normal(size=(batches, rng.choice([1, variables]), samples)).cumsum(axis=2) / np.sqrt(samples)
    sizes = (
        rng.uniform(0.5, 2) * rng.choice([-1, 1], (variables, 1)) * (rng.random((variables, 1)) < rng.uniform(0.3, 1.5))
    )
    return replace(process, values=values + walk * sizes * _spread(values))


def offsets(rng, process):
    """Each batch has its own level in each tag."""
    values = process.values
    levels = rng.normal(scale=rng.uniform(0.3, 1.5), size=(*values.shape[:2], 1))
    return replace(process, values=values + levels * _spread(values))


def held(rng, process):
    """One or two tags are renewed only every few samples, in step or each batch at its own times."""
    values = process.values.copy()
    time = np.arange(values.shape[2])
    for variable in _some(rng, values, 2):
        period = rng.integers(2, 16)
        shifts = rng.integers(period, size=(len(values), 1)) * rng.integers(2)
        values[:, variable] = np.take_along_axis(values[:, variable], (time - (time + shifts) % period).clip(0), 1)
    return replace(process, values=values)


def changing_pace(rng, process):
    """Before or after some time, all batches are logged two to four times less often."""
    samples, every = process.values.shape[2], rng.integers(2, 5)
    time = np.arange(samples)
    slow = (time > samples * rng.uniform(0.3, 0.7)) ^ (rng.random() < 0.5)
    time = time[~slow | (time % every == 0)]
    ends = tuple(np.searchsorted(time, process.ends).tolist())
    return replace(process, values=process.values[:, :, time], ends=ends, time=time)


def unequal_noise(rng, process):
    """Each phase has up to one deviation more of sensor noise."""
    values = process.values
    levels = np.repeat(rng.choice([0, 0.2, 0.5, 1], len(process.ends)), np.diff([0, *process.ends]))
    return replace(process, values=values + rng.normal(size=values.shape) * levels * _spread(values))


KINDS = {
    "smooth": lambda rng, process: process,
    "on/off tags": on_off,
    "quantized tags": quantized,
    "random walks": walks,
    "batch offsets": offsets,
    "held values": held,
    "a changing pace": changing_pace,
    "unequal noise": unequal_noise,
}


def draw_kind(kind, seed, phases=None):
    """A process of random size and difficulty, as sensors of that kind record it."""
    return KINDS[kind](np.random.default_rng([seed, 3]), draw(seed, phases))
