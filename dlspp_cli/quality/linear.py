"""A linear model that shrinks each feature as far as its phase, its kind and its variable deserve.

A coefficient's prior variance is a product of three factors, one for each of those families. A few rounds of MacKay's
fixed-point rule raise the factors' evidence. Stopping early keeps a small history from choosing too sharply.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints

_ROUNDS = 3
#: The three factors move at once, so each takes only a part of its step.
_STEP = 0.8
#: A family that accounts for less than this many degrees of freedom is pulled toward the rest.
_PULL = 0.2
#: Well above what single precision loses.
_LEAST_NOISE = 1e-3
#: The priors cost the cube of the batches, and so many settle them.
_FOR_PRIORS = 300


def shrunken_coefficients(features: Floats, outcomes: Floats, families: Ints) -> Floats:
    """Of centred features and outcomes, each of a variance near 1. `families` is 3 × features."""
    some = even_windows(len(outcomes), _FOR_PRIORS)[0]
    priors, noise = _priors(features[some], outcomes[some], families)
    roots = np.sqrt(priors / noise)
    return np.asarray(roots * ridge(features * roots, outcomes))


def ridge(features: Floats, outcomes: Floats) -> Floats:
    """With a penalty of 1, solved over the batches or the features, whichever are fewer."""
    wide = features.shape[1] > len(features)
    gram = features @ features.T if wide else features.T @ features
    factor = cho_factor(gram + np.eye(len(gram)), check_finite=False)
    return np.asarray(features.T @ cho_solve(factor, outcomes) if wide else cho_solve(factor, features.T @ outcomes))


def _priors(features: Floats, outcomes: Floats, families: Ints) -> tuple[Floats, float]:
    priors, noise = np.full(features.shape[1], 0.5 / features.shape[1]), 0.5
    single = features.astype(np.float32)  # twice as quick, and priors need few digits
    for _ in range(_ROUNDS):
        scaled = single * np.sqrt(priors).astype(np.float32)
        # The 1 is the prior of the intercept, without which centring would pass for a perfect fit of one batch.
        covariance = scaled @ scaled.T + (1 + noise * np.eye(len(outcomes)))
        whitening = lapack.dtrtri(np.linalg.cholesky(covariance), lower=True)[0]
        white_features, white_outcomes = whitening.astype(np.float32) @ scaled, whitening @ outcomes
        used = (white_outcomes.astype(np.float32) @ white_features) ** 2
        expected = np.einsum("ij,ij->j", white_features, white_features)
        overall = (used.sum() + _PULL) / (expected.sum() + _PULL)
        for family in families:
            own = (np.bincount(family, used) / overall + _PULL) / (np.bincount(family, expected) + _PULL)
            priors *= own[family] ** _STEP
        priors *= overall
        noise = max(noise * np.sum((white_outcomes @ whitening) ** 2) / np.sum(whitening**2), _LEAST_NOISE)
    return priors, noise
