"""A partition is the tuple of its phases' ends: 1-based and inclusive, or 0-based and exclusive."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.arrays import Ints

Ends = tuple[int, ...]


def intervals(ends: Sequence[int]) -> tuple[Ints, Ints]:
    """The phases as 0-based [start, end) arrays."""
    bounds = np.array([0, *ends], dtype=np.intp)
    return bounds[:-1], bounds[1:]


def spans(ends: Sequence[int]) -> list[tuple[int, int]]:
    """The phases as 0-based (start, end) pairs."""
    return list(zip([0, *ends[:-1]], ends, strict=True))
