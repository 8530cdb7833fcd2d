"""The textbook limits, which take the rows to be independent and normally distributed."""

import numpy as np
from scipy.special import chdtri, fdtri, ndtri

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline

_LEAST_POWER = 0.001


def theory_limits(baseline: Baseline, confidence: float) -> Floats:
    """Phases × (T², Q, the combined index)."""
    phases = zip(baseline.eigenvalues, baseline.components.tolist(), baseline.rows.tolist(), strict=True)
    return np.array([_phase_limits(eigenvalues[kept:], kept, rows, confidence) for eigenvalues, kept, rows in phases])


def _phase_limits(residual: Floats, kept: int, rows: int, confidence: float) -> tuple[float, float, float]:
    """Where a phase has no component, or no variance at all, the limit is that of one unit of variance."""
    one_unit = float(chdtri(1, 1 - confidence))
    t2 = kept * (rows**2 - 1) / (rows * (rows - kept)) * fdtri(kept, rows - kept, confidence) if kept else one_unit
    if not residual.any():
        return t2, one_unit, 1.0
    first, second, third = (float((residual**power).sum()) for power in (1, 2, 3))
    q = _jackson_mudholkar(first, second, third, confidence)
    trace, trace_of_square = kept / t2 + first / q, kept / t2**2 + second / q**2
    return t2, q, trace_of_square / trace * chdtri(trace**2 / trace_of_square, 1 - confidence)


def _jackson_mudholkar(first: float, second: float, third: float, confidence: float) -> float:
    power = max(1 - 2 * first * third / (3 * second**2), _LEAST_POWER)
    base = ndtri(confidence) * power * np.sqrt(2 * second) / first + 1 + second * power * (power - 1) / first**2
    return float(first * base ** (1 / power))
