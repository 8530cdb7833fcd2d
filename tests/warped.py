"""Batches with realistic trajectories and known phases, each on a randomly warped clock."""

import numpy as np

#: Where the first three of four phases end, as shares of the nominal batch.
ENDS = np.array([0.2, 0.45, 0.75])


def trajectories(progress):
    """A reactor that is heated, fed, held and cooled, as variables × samples."""
    heat, feed, hold = ENDS
    fed = np.clip((progress - heat) / (feed - heat), 0, 1)
    cooled = np.clip(progress - hold, 0, None)
    reacting = np.clip(progress - heat, 0, None)
    return np.array(
        [
            25 + 55 * np.minimum(progress / heat, 1) - 50 * (1 - np.exp(-cooled / 0.1)),
            1 + 2 * fed * np.exp(-np.clip(progress - feed, 0, None) / 0.2),
            40 + 35 * fed,
            12 * (1 / (1 + np.exp(-(progress - heat) / 0.01)) - 1 / (1 + np.exp(-(progress - feed) / 0.01))),
            100 * (1 - np.exp(-reacting / 0.25)) ** 2,
            7 - 1.5 * np.sin(np.pi * progress) + 0.5 * progress,
        ]
    )


def mixtures(random, variables=6):
    """For each phase, how two hidden disturbances show in the variables."""
    loadings = random.normal(size=(len(ENDS) + 1, variables, 2))
    return loadings / np.linalg.norm(loadings, axis=2, keepdims=True)


def warped_batches(seed, count=40, samples=200, warp=0.2, missing=0.05, variation=0.03):
    """Batches as samples × variables, and each one's true ends. The pace changes at places unrelated to the phases."""
    random = np.random.default_rng(seed)
    loadings = mixtures(random)
    spans = np.ptp(trajectories(np.linspace(0, 1, samples)), axis=1)
    batches, ends = [], []
    for _ in range(count):
        turns = np.concatenate([[0], np.sort(random.uniform(size=5)), [1]])
        clock = np.append(0, np.cumsum(np.diff(turns) * samples * random.uniform(1 - warp, 1 + warp, 6)))
        progress = np.interp(np.arange(round(clock[-1])) + 0.5, clock, turns)
        hidden = random.normal(size=(len(progress), 2))
        for row in range(1, len(hidden)):
            hidden[row] = 0.6 * hidden[row - 1] + 0.8 * hidden[row]
        phase = np.searchsorted(ENDS, progress)
        noise = np.einsum("kvh,kh->kv", loadings[phase], hidden) + 0.25 * random.normal(size=(len(progress), 6))
        values = trajectories(progress).T + variation * spans * (noise + 0.3 * random.normal(size=6))
        values[random.uniform(size=values.shape) < missing] = np.nan
        batches.append(values)
        ends.append(np.searchsorted(progress, ENDS))
    return batches, np.array(ends)
