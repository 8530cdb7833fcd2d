"""How the loadings change at a cut, as each batch shows it by itself."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.prepare.scatter import Scatters

#: Of a cell's variance. A direction, or a batch, with less than this is not magnified any further.
RIDGE = 0.05


def whitening(scatters: Scatters, start: int, end: int) -> tuple[Floats, Floats]:
    """The principal variances of some slices, smallest first, and the columns that give scores of variance 1."""
    variances, axes = np.linalg.eigh(scatters.of(start, end) / (scatters.batches * (end - start)))
    return variances, axes / np.sqrt(variances.clip(0) + RIDGE)


def difference_and_jump(samples: Ints, cut: int) -> Floats:
    """Two rows of weights: for the later side's mean less the earlier's, and for what a steady trend leaves of that."""
    later = samples >= cut
    difference = np.where(later, 1 / later.sum(), -1 / (~later).sum())
    time = samples - np.where(later, samples[later].mean(), samples[~later].mean())
    return np.array([difference, difference - time * (difference @ samples) / (time @ time)])


def loading_changes(
    rows: np.ndarray, weights: Floats, variances: Floats, whitener: Floats, components: int
) -> np.ndarray:
    """For each row of `weights` and each batch of `rows`: the weighted products of its leading scores with all.

    They are divided by the batch's own variance, so that one far from the mean has no more say than the others.
    """
    axes, by_sample, squares = whitener.astype(rows.dtype), weights.astype(rows.dtype), np.square(rows)
    leading, (batches, samples, _) = axes[:, -components:], rows.shape
    scores = _times(rows, leading).swapaxes(1, 2)
    products = (scores[:, None] * by_sample[:, None]).reshape(batches, -1, samples) @ rows
    # A batch also sways the deviations that all are divided by. Unless that is booked to it, it seems to recur in all.
    sway = _times(leading.T * (by_sample @ squares)[:, :, None], axes)
    sway *= (variances[-components:, None] + variances) / 2
    changes = (_times(products, axes).reshape(sway.shape) - sway).swapaxes(0, 1)
    scaled: np.ndarray = changes.reshape(len(weights), batches, -1)
    scaled /= squares.mean(axis=(1, 2))[:, None] + RIDGE
    return scaled


def _times(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`stack @ matrix` as one product. NumPy would take one for each layer, which is several times slower."""
    product: np.ndarray = stack.reshape(-1, len(matrix)) @ matrix
    return product.reshape(*stack.shape[:-1], -1)
