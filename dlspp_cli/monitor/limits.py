"""Limits from the scores of batches that the model never saw."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints

_LEAST_LIMIT = 1e-6
#: The upper tail is this share of the batches, or fewer where there are enough to go further out.
_TAIL, _TAIL_BATCHES = 0.4, 12
_LEAST_SPREAD = 0.05
_ABOVE_RANK = 1.0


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


def alarm_thresholds(peaks: Floats, least: Floats, weights: Floats, share: float) -> Floats:
    """A threshold for each chart, such that `share` of normal batches pass any.

    `peaks` is batches × charts. No threshold is below its entry in `least`, and the charts divide the share by their
    `weights`. The upper tail of each chart's distances is taken as exponential. That puts the charts on one scale, on
    which the batches are ranked, and reaches past the worst of them where they are too few to hold the wanted quantile.
    """
    distances, batches = np.sqrt(np.maximum(peaks, least / 1.5)), len(peaks)
    ordered = np.sort(distances, axis=0)
    tail = min(round(min(_TAIL * batches, max(8 * share * batches, _TAIL_BATCHES))), batches - 1)
    base = ordered[-1 - tail]
    # The few wildest batches alarm anyway, and must not widen the scale.
    tamed = np.minimum(ordered[-max(tail, 1) :], ordered[-1 - int(share * (batches + 1) / 2)])
    spread = np.maximum((tamed - base).mean(axis=0), _LEAST_SPREAD * base)
    # A chart whose tail is heavier than that must blunt no other, so no batch counts for much more than its rank.
    by_rank = np.log(max(tail, 1) / (np.arange(batches, 0, -1) - 0.5)) + _ABOVE_RANK
    heights = np.minimum((ordered - base) / spread, by_rank[:, None])
    favour = np.log(weights / weights.max())
    own = np.take_along_axis(heights, distances.argsort(axis=0).argsort(axis=0), axis=0)
    height = np.interp((batches + 1) * (1 - share), np.arange(1, batches + 1), np.sort((own + favour).max(axis=1)))
    height += max(-np.log((batches + 1) * share), 0.0)
    height *= 1 + 1 / max(tail, 1)  # the batches helped to set the scale, so they stand out less than new ones will
    wanted = height - favour
    within = [np.interp(*each) for each in zip(wanted, heights.T, ordered.T, strict=True)]
    thresholds: Floats = np.maximum((within + spread * (wanted - heights[-1]).clip(0)) ** 2, least)
    return thresholds
