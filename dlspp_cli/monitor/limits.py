"""The limits of T² and Q, from the scores of batches that the model never saw."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints

_LEAST_LIMIT = 1e-6


def sample_limits(scores: Floats, phases: Ints, folds: Ints, count: int, confidence: float) -> tuple[Floats, float]:
    """Each of `count` phases' limit for one statistic, and the share of rows that passed the other folds' limits.

    A batch's rows rise and fall together, so the next batch passes a plain quantile of few batches too often. The
    quantile taken is therefore the one that held for each fold when it came from the other folds.
    """
    ordered, ranks = [], []
    for phase in range(count):
        within = phases == phase
        ordered.append(np.sort(scores[within] if within.any() else scores))
        for fold in np.unique(folds[within]):
            own = np.sort(scores[within][folds[within] == fold])
            ranks.append((ordered[-1].searchsorted(own) - own.searchsorted(own)) / max(within.sum() - len(own), 1))
    among_others = np.concatenate(ranks)
    level = max(confidence, float(np.quantile(among_others, confidence)))
    limits = np.array([np.quantile(some, level) for some in ordered]).clip(_LEAST_LIMIT)
    return limits, float(np.mean(among_others >= level))
