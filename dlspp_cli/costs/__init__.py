"""What a phase costs. Each cost is one file and one line below; this module imports nothing heavy."""

from typing import Literal, NamedTuple


class Listed(NamedTuple):
    """Where a cost's class is, and whether it is built on the batches' spectra or on one series."""

    module: str
    name: str
    built_on: Literal["spectra", "series"]


COSTS = {
    "q": Listed("q", "QCost", "spectra"),
    "pca-similarity": Listed("pca_similarity", "PcaSimilarity", "spectra"),
    "weighted-similarity": Listed("weighted_similarity", "WeightedSimilarity", "spectra"),
    "eros": Listed("eros", "Eros", "spectra"),
    "mean": Listed("mean", "MeanCost", "series"),
    "line": Listed("line", "LineCost", "series"),
    "interpolate": Listed("interpolate", "InterpolateCost", "series"),
}

SERIES_COSTS = tuple(name for name, listed in COSTS.items() if listed.built_on == "series")
SCORES = ("sum", "mean")
