"""One deterministic PCA, of a scatter or covariance matrix."""

import numpy as np

from dlspp_cli.maths.arrays import Floats


def principal_axes(scatter: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, largest first, and the loadings as columns. A stack of matrices gives stacks."""
    values, vectors = np.linalg.eigh(scatter)
    return np.maximum(values[..., ::-1], 0.0), with_fixed_signs(vectors[..., ::-1])


def with_fixed_signs(vectors: Floats) -> Floats:
    """A solver's signs are arbitrary: this makes each loading's largest entry positive."""
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=-2, keepdims=True), axis=-2)
    signed: Floats = vectors * np.sign(largest)
    return signed


def has_variance(values: Floats) -> Floats:
    """1 for each eigenvalue (largest first) that is more than round-off, else 0."""
    return (values > 1e-10 * values[..., :1]).astype(np.float64)


def leading_directions(rows: Floats, count: int, most_rows: int = 300) -> Floats:
    """The first loadings of some rows, as columns. Of very many rows, an even choice is enough."""
    rows = rows[:: -(-len(rows) // most_rows)]
    rows = rows - rows.mean(axis=0)
    if len(rows) >= rows.shape[1]:
        return principal_axes(rows.T @ rows)[1][:, :count]
    axes = rows.T @ principal_axes(rows @ rows.T)[1][:, :count]
    return with_fixed_signs(axes / np.maximum(np.linalg.norm(axes, axis=0), 1e-12))
