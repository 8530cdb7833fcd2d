"""Linear interpolation that leaves a constant exactly as it is, and never passes its two neighbours."""

import numpy as np

from dlspp_cli.maths.arrays import Floats


def at_positions(values: Floats, positions: Floats) -> Floats:
    """The rows at fractional `positions`. Beside a gap the nearer row counts alone, so that gaps do not grow."""
    below = np.clip(positions.astype(np.intp), 0, len(values) - 1)
    share = (positions - below)[:, None]
    left, right = values[below], values[np.minimum(below + 1, len(values) - 1)]
    between = left + share * (right - left)
    return np.where(np.isnan(between), np.where(share <= 0.5, left, right), between)


def bridged(values: Floats, along: Floats | None = None) -> Floats:
    """A copy with straight lines across each column's gaps, and level ones at its ends. An empty column stays."""
    filled, gaps = values.copy(), np.isnan(values)
    along = np.arange(len(values), dtype=np.float64) if along is None else along
    for column in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
        missing = gaps[:, column]
        filled[missing, column] = np.interp(along[missing], along[~missing], values[~missing, column])
    return filled
