"""The heights at which the charts raise alarms, from the peaks of batches that the model never saw."""

from collections.abc import Iterable

import numpy as np

from dlspp_cli.maths.arrays import Floats, median
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.detectors.base import EachVariable

#: The upper tail is this share of the batches, or fewer where there are enough to go further out.
_TAIL, _TAIL_BATCHES = 0.5, 12
_LEAST_SPREAD = 0.05
_ABOVE_RANK = 1.0
#: A variable's slack is a mean of this power of its peaks, since the highest of them would set the threshold.
_POWER = 3
_LEAST, _WEIGHTS, _CLAIMS = np.array(
    [(each.least_threshold, each.weight, each.first_claim) for each in DETECTORS.values()]
).T
#: Peaks under this share of the least threshold count alike.
_LOW = 2 / 3


def learn_slack(peaks: Floats) -> tuple[dict[str, Floats], Floats]:
    """From batches × charts × variables: how many times higher than most each variable's own chart runs, if it does.

    Also the peaks in those units, each batch's in the slack that the others give, as a new batch's will be.
    """
    slack, evened = {}, peaks.copy()
    for chart, detector in enumerate(DETECTORS.values()):
        if issubclass(detector, EachVariable):
            own = np.minimum(peaks[:, chart], 1e30) ** _POWER
            of_all, of_others = own.mean(axis=0), (own.sum(axis=0) - own).clip(0) / (len(own) - 1)
            usual = max(float(median(of_all ** (1 / _POWER))), _LOW * detector.least_threshold)
            slack[detector.kind] = np.maximum(of_all ** (1 / _POWER) / usual, 1.0)
            evened[:, chart] /= np.maximum(of_others ** (1 / _POWER) / usual, 1.0)
    return slack, evened


def usual_peaks(peaks: Floats, kinds: Iterable[str] = DETECTORS) -> Floats:
    """The geometric mean of each chart's peaks, of which those far below any threshold count alike."""
    least = np.array([DETECTORS[kind].least_threshold for kind in kinds])
    return np.asarray(np.exp(np.log(np.maximum(peaks, least / 2)).mean(axis=0)))


def alarm_thresholds(peaks: Floats, asked: float, share: float) -> Floats:
    """A threshold for each chart of batches × charts, such that `share` of normal batches pass any.

    A chart with a first claim may have that part of the share that was `asked` for. What it uses is taken from the
    others, who keep at least half.
    """
    thresholds, first = _LEAST.copy(), _CLAIMS > 0
    for chart in np.flatnonzero(first):
        # However few the batches, one may pass: it may be a bad one that the screening missed.
        claimed = np.sort(peaks[:, chart])[-1 - max(int(_CLAIMS[chart] * asked * len(peaks)), len(peaks) > 2)]
        thresholds[chart] = max(float(claimed), _LEAST[chart])
    passed = (peaks[:, first] > thresholds[first]).any(axis=1)
    left = max(share - float(passed.mean()), share / 2)
    thresholds[~first] = _divided(peaks[~passed][:, ~first], _LEAST[~first], _WEIGHTS[~first], left)
    return np.asarray(thresholds)


def _divided(peaks: Floats, least: Floats, weights: Floats, share: float) -> Floats:
    """No threshold is below its entry in `least`, and the charts divide the share by their `weights`.

    The upper tail of each chart's distances is taken as exponential. That puts the charts on one scale, on which the
    batches are ranked, and reaches past the worst of them where they are too few to hold the wanted quantile.
    """
    distances, batches = np.sqrt(np.maximum(peaks, _LOW * least)), len(peaks)
    ordered = np.sort(distances, axis=0)
    tail = round(min(_TAIL * batches, max(8 * share * batches, _TAIL_BATCHES)))
    base = ordered[-1 - tail]
    # The few wildest batches alarm anyway, and must not widen the scale.
    tamed = np.minimum(ordered[-tail:], ordered[-1 - int(share * (batches + 1) / 2)])
    spread = np.maximum((tamed - base).mean(axis=0), _LEAST_SPREAD * base)
    # A chart whose tail is heavier than that must blunt no other, so no batch counts for much more than its rank.
    by_rank = np.log(tail / (np.arange(batches, 0, -1) - 0.5)) + _ABOVE_RANK
    heights = np.minimum((ordered - base) / spread, by_rank[:, None])
    favour = np.log(weights / weights.max())
    own = np.take_along_axis(heights, distances.argsort(axis=0).argsort(axis=0), axis=0)
    height = np.interp((batches + 1) * (1 - share), np.arange(1, batches + 1), np.sort((own + favour).max(axis=1)))
    height += max(-np.log((batches + 1) * share), 0.0)
    # A scale from few batches may be too small, so new batches follow Lomax's heavier tail.
    wanted = tail * np.expm1(height / tail) - favour
    within = [np.interp(*each) for each in zip(wanted, heights.T, ordered.T, strict=True)]
    thresholds: Floats = np.maximum((within + spread * (wanted - heights[-1]).clip(0)) ** 2, least)
    return thresholds
