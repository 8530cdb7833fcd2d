"""Generated series: some that never change, and one with a single step."""

import numpy as np

from tests.processes import latent_series


def remembering(rng, samples, memory):
    return latent_series(rng, 1, samples, [memory])[0]


CHANGELESS = {
    "white noise": lambda rng, samples: rng.normal(size=samples),
    "rounded": lambda rng, samples: np.round(rng.normal(rng.random(), rng.uniform(0.15, 1), samples)),
    "counts": lambda rng, samples: rng.poisson(10 ** rng.uniform(-1, 1.5), samples).astype(float),
    "AR 0.5": lambda rng, samples: remembering(rng, samples, 0.5),
    "AR 0.9": lambda rng, samples: remembering(rng, samples, 0.9),
    "AR 0.9, rounded": lambda rng, samples: np.round(
        rng.random() + rng.uniform(0.2, 1) * remembering(rng, samples, 0.9)
    ),
}


def one_step(rng, samples):
    """White noise with a step of three deviations, and the last sample before it."""
    end = int(rng.integers(samples // 10, samples - samples // 10))
    return rng.normal(size=samples) + 3 * (np.arange(samples) >= end), end
