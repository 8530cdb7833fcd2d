"""Generated batch processes whose phases and lag order are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass
class Process:
    values: np.ndarray  # batches × variables × samples
    ends: tuple
    about: dict
    time: np.ndarray | None = None  # the clock that all batches keep, if it is uneven

    @property
    def data(self):
        """What `fit` takes."""
        if self.time is None:
            return self.values
        batches, variables, samples = self.values.shape
        table = pd.DataFrame(self.values.swapaxes(1, 2).reshape(-1, variables)).add_prefix("v")
        return table.assign(batch=np.repeat(range(batches), samples), time=np.tile(self.time, batches))


def latent_series(rng, batches, samples, coefficients):
    """A stationary autoregression of unit variance, batches × samples."""
    warm_up = 60
    series = rng.normal(size=(warm_up + samples, batches))
    for sample in range(len(coefficients), len(series)):
        for lag, coefficient in enumerate(coefficients, 1):
            series[sample] += coefficient * series[sample - lag]
    series = series[warm_up:].T
    return series / series.std()


def autoregression(rng, order):
    """Stable coefficients of exactly that order."""
    if order == 2:
        first, second = rng.uniform(0.3, 0.85), rng.uniform(0.3, 0.7) * rng.choice([-1, 1])
        return [first * (1 - second), second]
    return [rng.uniform(0.5, 0.95)] * order


def uneven_ends(rng, samples, phases):
    shortest = max(10, samples // 25)
    spare = rng.multinomial(samples - shortest * phases, rng.dirichlet(np.full(phases, 2.0)))
    return tuple((shortest + spare).cumsum().tolist())


def turned(rng, loadings, degrees):
    """Loadings of the same size, turned by an angle in a random direction."""
    other = rng.normal(size=loadings.shape)
    other -= loadings * (other * loadings).sum(axis=0) / (loadings**2).sum(axis=0)
    other *= np.linalg.norm(loadings, axis=0) / np.linalg.norm(other, axis=0)
    return np.cos(np.radians(degrees)) * loadings + np.sin(np.radians(degrees)) * other


def generate(seed, batches, variables, samples, phases, *, latents=2, order=1, noise=0.5, weak=0.0, drift=0.0):
    """Latent series seen through loadings that change from phase to phase, on top of a common trajectory.

    `weak` is the share of changes that turn the loadings by 15 to 45 degrees, where a strong one draws them anew.
    `drift` is the share of phases within which the loadings slowly turn by 10 to 25 degrees.
    """
    rng = np.random.default_rng(seed)
    ends = uneven_ends(rng, samples, phases) if samples >= 10 * phases else (samples,)
    scores = np.stack([latent_series(rng, batches, samples, autoregression(rng, order)) for _ in range(latents)], 1)
    strengths = np.r_[1.0, rng.uniform(0.5, 1.0, latents - 1)]
    strengths /= np.linalg.norm(strengths)
    values = rng.normal(size=(batches, variables, samples))
    values *= noise * rng.uniform(0.7, 1.3, (variables, 1))
    loadings = None
    for start, end in zip((0, *ends), ends, strict=False):
        if loadings is not None and rng.random() < weak:
            first = turned(rng, loadings, rng.uniform(15, 45))
        else:
            first = rng.normal(size=(variables, latents))
            first *= strengths * np.sqrt(variables) / np.linalg.norm(first, axis=0)
        loadings = turned(rng, first, rng.uniform(10, 25)) if rng.random() < drift else first
        values[:, :, start:end] += first @ scores[:, :, start:end]
        if loadings is not first:
            values[:, :, start:end] += (loadings - first) @ scores[:, :, start:end] * np.linspace(0, 1, end - start)
    values += 3 * np.sin(np.outer(rng.uniform(1, 6, variables), np.linspace(0, 1, samples))) + 10
    values *= 10 ** rng.uniform(-2, 3, (variables, 1))
    about = {"batches": batches, "variables": variables, "samples": samples, "latents": latents, "order": order}
    return Process(values, ends, about | {"noise": noise, "drift": drift})


def draw(seed, phases=None, order=None):
    """A process of random size and difficulty."""
    rng = np.random.default_rng([seed, 1])
    return generate(
        [seed, 2],
        batches=int(np.exp(rng.uniform(np.log(20), np.log(201)))),
        variables=int(rng.integers(5, 31)),
        samples=int(rng.integers(100, 1001)),
        phases=phases or int(rng.integers(1, 9)),
        latents=int(rng.integers(1, 4)),
        order=int(rng.integers(1, 3)) if order is None else order,
        noise=float(rng.choice([0.15, 0.3, 0.5, 0.8])),
        weak=0.4,
        drift=float(rng.choice([0, 0, 0.7])),
    )
