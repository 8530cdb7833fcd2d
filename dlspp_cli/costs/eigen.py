"""The few largest eigenvalues of many symmetric matrices: by subspace iteration where it pays, else by LAPACK."""

from functools import cache

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints

#: Below this many columns LAPACK finds all eigenvalues in the time that iterating takes.
_SMALLEST_WORTH_ITERATING = 56

_ACCURACY = 1e-12  # of the trace
_ROUNDS = 6
_TINY = 1e-150
#: Of a round's polynomial. Past this, the largest eigenvalue would drown the others in round-off.
_MOST_DEGREE = 5
#: The same in single precision, at first. It grows with each round, since vectors that are better known drown less.
_FIRST_ROUGH_DEGREE = 3


def leading_axes(scatters: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` largest eigenvalues of each matrix, largest first, and their vectors to about six digits."""
    values, vectors = iterate_leading(scatters, count)
    if len(failed := np.flatnonzero(np.isnan(values[:, 0]))):
        every, axes = np.linalg.eigh(scatters[failed])
        values[failed], vectors[failed] = every[:, : -count - 1 : -1], axes[:, :, : -count - 1 : -1]
    return values, vectors


def leading_values(scatters: Floats, count: int, iterate: bool = True) -> tuple[Floats, int]:
    """The same values without the vectors, and for how many matrices LAPACK had to find them."""
    values = iterate_leading(scatters, count)[0] if iterate else np.full((len(scatters), count), np.nan)
    if len(failed := np.flatnonzero(np.isnan(values[:, 0]))):
        rest = scatters if len(failed) == len(scatters) else scatters[failed]
        values[failed] = np.linalg.eigvalsh(rest)[:, : -count - 1 : -1]
    return values, len(failed)


def iterate_leading(scatters: Floats, count: int) -> tuple[Floats, Floats]:
    """Values and vectors; the values are NaN where they did not converge, or where iterating does not pay."""
    found, vectors = np.full((len(scatters), count), np.nan), np.empty((*scatters.shape[:2], count))
    if not worth_iterating(scatters.shape[1], count):
        return found, vectors
    traces = np.einsum("nii->n", scatters)
    basis = _rough_basis(scatters, traces, count)
    pending = np.arange(len(scatters))
    for rounds_left in reversed(range(_ROUNDS)):
        image = scatters @ basis
        values, rotation = np.linalg.eigh(basis.swapaxes(1, 2) @ image)
        leading, rotation = values[:, : -count - 1 : -1], rotation[:, :, : -count - 1 : -1]
        vectors[pending] = ritz = basis @ rotation
        residuals = image @ rotation - ritz * leading[:, None]
        middle, degrees = _outlook(leading, values[:, :1], residuals, _ACCURACY * traces[pending, None])
        found[pending[degrees == 0]] = leading[degrees == 0]
        hopeful = (degrees > 0) & (degrees <= _MOST_DEGREE * rounds_left)
        if not hopeful.any():
            break
        if not hopeful.all():
            pending = pending[hopeful]
            scatters, basis, image, middle = (array[hopeful] for array in (scatters, basis, image, middle))
        basis = np.linalg.qr(_filtered(scatters, basis, image, middle, min(degrees[hopeful].max(), _MOST_DEGREE))).Q
    return found, vectors


def _outlook(leading: Floats, least: Floats, residuals: np.ndarray, allowed: Floats | float) -> tuple[Floats, Ints]:
    """For each matrix, the middle of the eigenvalues that are not wanted, and the degree that is still needed.

    That is 0 where the errors of the `leading` values are within what is `allowed`.
    """
    allowed = allowed + _TINY
    middle, gaps = np.abs(least) / 2, np.maximum(leading - least, allowed)
    # A Ritz value is off by at most its squared residual over its gap to what the basis leaves out.
    excess = np.einsum("nia,nia->na", residuals, residuals) / gaps / allowed
    # Chebyshev's polynomial magnifies the wanted direction by cosh(degree · growth), and so shrinks that by its square.
    growth = np.arccosh(1 + gaps / np.maximum(middle, allowed))
    degrees = np.arccosh(np.sqrt(np.maximum(excess, 1))) / growth
    return middle[:, None], np.ceil(degrees.max(axis=1)).astype(np.intp)


def _filtered(stack: np.ndarray, basis: np.ndarray, image: np.ndarray, middle: np.ndarray, degree: int) -> np.ndarray:
    """`basis` times the polynomial of each matrix that stays smallest from 0 to twice `middle`: Chebyshev's."""
    earlier, latest, weight = 2 * basis, image - middle * basis, middle**2 / 4
    for _ in range(degree - 1):
        earlier, latest = latest, stack @ latest - middle * latest - weight * earlier
    return np.asarray(latest)


def worth_iterating(columns: int, count: int) -> bool:
    return columns >= max(_SMALLEST_WORTH_ITERATING, 4 * _basis_size(count))


def _basis_size(count: int) -> int:
    return max(8, 2 * count + 2)


def _rough_basis(scatters: Floats, traces: Floats, count: int) -> Floats:
    """As far as single precision can go. It is twice as quick, and its error enters the values squared."""
    single = scatters.astype(np.float32)
    single *= (1 / np.maximum(traces, 1e-30)).astype(np.float32)[:, None, None]
    filtered = single @ (single @ _scrambled(scatters.shape[1], _basis_size(count)))
    for done in range(_ROUNDS):
        basis = np.linalg.qr(filtered).Q
        image = single @ basis
        projected = basis.swapaxes(1, 2) @ image
        # QR leaves the columns near enough to the eigenvectors, in their order, to plan by.
        values = projected.diagonal(axis1=1, axis2=2).astype(np.float64)
        residuals = image[:, :, :count] - basis @ projected[:, :, :count]
        middle, degrees = _outlook(values[:, :count], values.min(axis=1, keepdims=True), residuals, _ACCURACY)
        most = min(_FIRST_ROUGH_DEGREE + done, _MOST_DEGREE)
        filtered = _filtered(single, basis, image, middle.astype(np.float32), min(degrees.max(), most))
        if degrees.max() <= most:
            break
    rough: Floats = np.linalg.qr(filtered.astype(np.float64)).Q
    return rough


@cache
def _scrambled(rows: int, columns: int) -> np.ndarray:
    """Fixed directions that no real structure is orthogonal to. Importing numpy.random would take longer."""
    return np.sin(np.arange(1.0, rows * columns + 1) ** 2).reshape(rows, columns).astype(np.float32)
