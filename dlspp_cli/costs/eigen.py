"""The few largest eigenvalues of many symmetric matrices: by subspace iteration where it pays, else by LAPACK."""

from functools import cache

import numpy as np

from dlspp_cli.maths.arrays import Floats

#: Below this many columns LAPACK finds all eigenvalues in the time that iterating takes.
_SMALLEST_WORTH_ITERATING = 56

_ACCURACY = 1e-12  # of the trace
_ROUNDS = 6
#: Of a round's polynomial. Past these, the largest eigenvalue would drown the others in round-off.
_DEGREES = np.arange(1, 6)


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
    basis = _rough_basis(scatters, traces, _basis_size(count))
    pending = np.arange(len(scatters))
    for rounds_left in reversed(range(_ROUNDS)):
        image = scatters @ basis
        values, rotation = np.linalg.eigh(basis.swapaxes(1, 2) @ image)
        leading, rotation = values[:, : -count - 1 : -1], rotation[:, :, : -count - 1 : -1]
        vectors[pending] = ritz = basis @ rotation
        residuals = image @ rotation - ritz * leading[:, None]
        # A Ritz value is off by at most its squared residual over its gap to what the basis leaves out.
        allowed = _ACCURACY * traces[pending, None]
        gaps = np.maximum(leading - values[:, :1], allowed) + np.finfo(np.float64).tiny
        errors = np.einsum("nia,nia->na", residuals, residuals) / gaps
        converged = (errors <= allowed).all(axis=1)
        found[pending[converged]] = leading[converged]
        middle = np.abs(values[:, :1]) / 2  # of the eigenvalues that are not wanted
        # With each degree, Chebyshev's polynomial shrinks an error by about the square of this.
        fading = middle / (gaps + middle + np.sqrt(gaps) * np.sqrt(gaps + 2 * middle))
        enough = errors[:, :, None] * (2 * fading[:, :, None] ** _DEGREES) ** 2 <= allowed[:, None]
        hopeful = ~converged & (errors * fading ** (2 * _DEGREES[-1] * rounds_left) <= allowed).all(axis=1)
        if not hopeful.all():
            pending, scatters, basis, image, middle = (a[hopeful] for a in (pending, scatters, basis, image, middle))
        if not len(pending):
            break
        degree = _DEGREES[enough[hopeful].all(axis=(0, 1))].min(initial=_DEGREES[-1])
        basis = np.linalg.qr(_filtered(scatters, basis, image, middle[:, None], degree)).Q
    return found, vectors


def _filtered(scatters: Floats, basis: Floats, image: Floats, middle: Floats, degree: int) -> Floats:
    """`basis` times the polynomial of the scatter that stays smallest from 0 to twice `middle`: Chebyshev's."""
    earlier, latest = 2 * basis, image - middle * basis
    for _ in range(degree - 1):
        earlier, latest = latest, scatters @ latest - middle * latest - middle**2 / 4 * earlier
    return latest


def worth_iterating(columns: int, count: int) -> bool:
    return columns >= max(_SMALLEST_WORTH_ITERATING, 4 * _basis_size(count))


def _basis_size(count: int) -> int:
    return max(8, 2 * count + 2)


def _rough_basis(scatters: Floats, traces: Floats, size: int) -> Floats:
    """A start for the iteration. Single precision is twice as quick, and its error enters the values squared."""
    single = scatters.astype(np.float32)
    single *= (1 / np.maximum(traces, 1e-30)).astype(np.float32)[:, None, None]
    basis = np.linalg.qr(single @ (single @ _scrambled(scatters.shape[1], size))).Q
    rough: Floats = np.linalg.qr((single @ (single @ (single @ basis))).astype(np.float64)).Q
    return rough


@cache
def _scrambled(rows: int, columns: int) -> np.ndarray:
    """Fixed directions that no real structure is orthogonal to. Importing numpy.random would take longer."""
    return np.sin(np.arange(1.0, rows * columns + 1) ** 2).reshape(rows, columns).astype(np.float32)
