"""Filling gaps."""

from dlspp_cli.batches import Batches


def fill_series(batches: Batches) -> Batches:
    """One series with its gaps interpolated."""
    return batches
