"""What a lab finds in the fermenter's batches."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.sample.fermenter import SENSORS, STEPS, Run

#: What each medium adds to the titre.
MEDIA = {"standard": 0.0, "enriched": 1.5}


def titres(rng: np.random.Generator, runs: list[Run]) -> Floats:
    """In g/L. Warmth while feeding costs most, and a high pH in production gives some back."""
    effects = -1.6 * _unusual(runs, "temperature", "feeding") + 0.8 * _unusual(runs, "pH", "production")
    return np.asarray(30 + effects + rng.normal(scale=0.4, size=len(runs)))


def moistures(rng: np.random.Generator, runs: list[Run]) -> Floats:
    """In %. They owe nothing to the fermenter."""
    return rng.normal(4.0, 0.3, len(runs))


def _unusual(runs: list[Run], sensor: str, step: str) -> Floats:
    """A sensor's mean over a step, in deviations from the mean of all batches."""
    column = [one.name for one in SENSORS].index(sensor)
    means = np.array([run.values[run.steps == STEPS.index(step), column].mean() for run in runs])
    return np.asarray((means - means.mean()) / means.std())
