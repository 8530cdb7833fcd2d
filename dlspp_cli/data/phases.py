"""A partition is the tuple of its phases' ends: 1-based and inclusive, or 0-based and exclusive."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.maths.arrays import Ints

Ends = tuple[int, ...]


def intervals(ends: Sequence[int]) -> tuple[Ints, Ints]:
    """The phases as 0-based [start, end) arrays."""
    bounds = np.array([0, *ends], dtype=np.intp)
    return bounds[:-1], bounds[1:]


def spans(ends: Sequence[int]) -> list[tuple[int, int]]:
    """The phases as 0-based (start, end) pairs."""
    return list(zip([0, *ends[:-1]], ends, strict=True))


def phase_of_samples(ends: Sequence[int] | Ints) -> Ints:
    """The 0-based phase of each sample."""
    return np.searchsorted(ends, np.arange(ends[-1]), side="right")


def neighbours(ends: Sequence[int]) -> tuple[Ints, Ints, Ints]:
    """For each boundary: the start of the phase before it, the boundary, and the end of the phase after it."""
    starts, stops = intervals(ends)
    return starts[:-1], stops[:-1], stops[1:]


def even_windows(samples: int, most: int) -> tuple[Ints, Ints]:
    """At most `most` intervals of nearly equal length that tile the samples."""
    edges = np.linspace(0, samples, min(most, samples) + 1).astype(np.intp)
    return edges[:-1], edges[1:]
