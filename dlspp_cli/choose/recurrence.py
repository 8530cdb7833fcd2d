"""Whether what each batch shows by itself recurs in the others. The batches' own scatter sets the level of chance."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, median


def in_own_errors(differences: Floats) -> Floats:
    """What to divide the columns of batches × features by, so that those that wander count for no more than others."""
    variances = differences.var(axis=0)
    # Few batches give rough variances, so each is drawn toward the usual one, as if that were four more batches.
    scales: Floats = np.sqrt(variances + median(variances) * 4 / len(differences)) + 1e-30
    return scales


def recurrence(differences: Floats) -> float:
    """How far the mean of batches × features lies from zero, in standard normal deviates."""
    batches, mean = len(differences), differences.mean(axis=0)
    centred = differences - mean
    products = centred @ centred.T
    free, trace = batches - 1, float(np.trace(products))
    if trace <= 0:
        return 0.0
    # Standardizing ties the batches together, which costs one more of them.
    ratio = batches * (batches - 2) * float(mean @ mean) / trace
    # Box's count of independent features, from an unbiased estimate of the squared covariance's trace.
    squares = (float(np.square(products).sum()) - trace**2 / free) * free**2 / ((free - 1) * (free + 2))
    features = min(max(trace**2 / max(squares, 1e-300), 1.0), differences.shape[1])
    return _f_as_normal(ratio, features, features * (batches - 2))


def _f_as_normal(ratio: float, above: float, below: float) -> float:
    """Wallace's normal deviate for Student's t, widened to an F ratio by way of Wilson and Hilferty's cube root."""
    squares = (below + above / 2 - 1) * np.log1p(above * ratio / below)
    spread = 2 / (9 * above)
    return float((np.cbrt(squares / above) - 1 + spread) / np.sqrt(spread))


def abruptness(differences: Floats, jumps: Floats) -> float:
    """By how many standard errors the jumps make up more than half of the differences.

    Each batch is measured along the difference that the other batches show.
    """
    others = differences.sum(axis=0) - differences
    excess = np.einsum("if,if->i", jumps - differences / 2, others)
    return float(excess.mean() * np.sqrt(len(excess) - 1) / (excess.std() + 1e-300))
