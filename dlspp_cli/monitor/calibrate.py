"""Scores each normal batch against a baseline that never saw it, and sets the limits from those scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.learn import Structure, Training, learn_baseline, learning_bytes
from dlspp_cli.monitor.limits import sample_limits
from dlspp_cli.monitor.model import STATISTICS, combined_index
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.settings import MonitorSettings
from dlspp_cli.monitor.thresholds import alarm_thresholds, learn_slack, usual_peaks
from dlspp_cli.monitor.unseen import Unseen
from dlspp_cli.runtime.limits import MAX_BYTES
from dlspp_cli.runtime.parallel import ahead, cores
from dlspp_cli.runtime.progress import advance

#: A training batch looks abnormal this far past the alarm thresholds of the others.
_ABNORMAL = 2.0
#: The thresholds aim at no less than this part of the share that may alarm.
_LEAST_OF_SHARE = 0.7
#: Doubtful batches may be bad ones after all, so they raise no threshold by more than this factor.
_MOST_FOR_DOUBTFUL = 3.0
#: The latest batches, this share of all, are also tested with a model of the earlier ones, if they are enough.
_LATEST, _FEWEST_LATEST = 0.2, 4
#: With this, one over a fold's training batches is about 1/300 more than one over all, as when 1 of 20 is left out.
_FOLDS_TIMES_BATCHES = 400


class Abnormal(NamedTuple):
    batch: int
    severity: float
    kind: str
    variable: int


@dataclass(frozen=True)
class Calibration:
    """`rates` are the false-alarm rates of the held-out batches: of rows for each statistic, and of "batches".

    `usual_peaks` are the charts' usual highest values. `latest` says which of the latest batches alarm, if tested.
    """

    limits: Floats
    thresholds: dict[str, float]
    slack: dict[str, Floats]
    usual_peaks: Floats
    rates: dict[str, float]
    abnormal: list[Abnormal]
    batches: int
    folds: int
    latest: list[bool]


def calibrate(
    training: Training,
    structure: Structure,
    baseline: Baseline,
    settings: MonitorSettings,
    doubtful: Sequence[TimedRows],
    by_chance: float,
) -> Calibration:
    """The limits of `baseline`, from some of its batches, in the order of production.

    `doubtful` batches took no part in the baseline, but the thresholds allow for as many new ones like them. They also
    allow for a share that will alarm `by_chance`, as the normal extremes that were set aside would.
    """
    count, structure = len(training.indices), replace(structure, components=baseline.components)
    folds = np.arange(count) % _fold_count(count)
    latest = np.arange(count) >= count - int(_LATEST * count)
    held = [folds == fold for fold in range(folds.max() + 1)] + [latest] * int(latest.sum() >= _FEWEST_LATEST)
    rounds = []
    for own in (ahead if _suits_threads(baseline) else map)(partial(_hold_out, training, structure), held):
        rounds.append(own)
        advance("Scoring held-out batches", len(rounds) / len(held))
    by_place = {place: batch for own in rounds[: folds.max() + 1] for place, batch in own.items()}
    unseen = [by_place[place] for place in range(count)]
    limits, rates = _row_limits(unseen, folds, baseline, settings)
    slack, evened = learn_slack(np.array([batch.peaks for batch in [*unseen, *Unseen.of(baseline, doubtful)]]))
    (peaks, extremes), kinds = np.split(evened.max(axis=2), [count]), list(DETECTORS)
    share = max(settings.alarm_share - by_chance, _LEAST_OF_SHARE * settings.alarm_share)

    def thresholds_of(some: Floats) -> Floats:
        own = alarm_thresholds(some, settings.alarm_share, share)
        if not len(extremes):
            return own
        with_doubtful = alarm_thresholds(np.concatenate([some, extremes]), settings.alarm_share, share)
        return np.minimum(with_doubtful, _MOST_FOR_DOUBTFUL * own)

    # Each batch is judged by thresholds that it had no part in. Among very many, leaving out a tenth does as well.
    sets = np.arange(count) % (count if count <= 500 else 10)
    levels = peaks / np.array([thresholds_of(peaks[sets != own]) for own in range(sets.max() + 1)])[sets]
    abnormal = [
        Abnormal(index, float(level.max()), kinds[level.argmax()], int(own[level.argmax()].argmax()))
        for index, level, own in zip(training.indices.tolist(), levels, evened[:count], strict=True)
        if level.max() > _ABNORMAL
    ]
    forward = [batch for own in rounds[folds.max() + 1 :] for batch in own.values()]
    earlier_thresholds = thresholds_of(peaks[~latest])[:, None] * [
        slack.get(kind, np.ones(baseline.variables)) for kind in kinds
    ]
    return Calibration(
        limits,
        dict(zip(kinds, thresholds_of(peaks).tolist(), strict=True)),
        slack,
        usual_peaks(peaks),
        rates | {"batches": float(np.mean(levels.max(axis=1) > 1))},
        sorted(abnormal, key=lambda found: -found.severity),
        count,
        int(folds.max()) + 1,
        [bool((batch.peaks > earlier_thresholds).any()) for batch in forward],
    )


def _fold_count(batches: int) -> int:
    """A baseline's errors go with one over its batches, so the more there are, the larger a share it can do without."""
    return batches if batches <= 20 else int(np.clip(_FOLDS_TIMES_BATCHES // batches, 5, 10))


def _suits_threads(baseline: Baseline) -> bool:
    """Each thread learns a baseline of its own, and all of them must fit in the memory."""
    return (
        1
        < cores()
        <= MAX_BYTES / learning_bytes(len(baseline.ends), baseline.precision.shape[1], len(baseline.phase_of))
    )


def _hold_out(training: Training, structure: Structure, held: np.ndarray) -> dict[int, Unseen]:
    baseline = learn_baseline(training.select(~held), structure)
    places = np.flatnonzero(held).tolist()
    return dict(zip(places, Unseen.of(baseline, training.select(held)), strict=True))


def _row_limits(
    unseen: list[Unseen], batch_folds: Ints, baseline: Baseline, settings: MonitorSettings
) -> tuple[Floats, dict[str, float]]:
    t2, q, phases = (np.concatenate(column) for column in list(zip(*unseen, strict=True))[:3])
    folds = batch_folds.repeat([len(batch.q) for batch in unseen])
    if settings.limits == "theory":
        from dlspp_cli.monitor.theory import theory_limits  # scipy is slow to import

        limits = theory_limits(baseline, settings.confidence)
        scores = np.column_stack([t2, q, combined_index(t2, q, limits[phases])])
        return limits, dict(zip(STATISTICS, (scores > limits[phases]).mean(axis=0).tolist(), strict=True))
    limit = partial(sample_limits, phases=phases, folds=folds, count=len(baseline.ends), confidence=settings.confidence)
    found = [limit(t2), limit(q)]
    found.append(limit(combined_index(t2, q, np.column_stack([found[0][0], found[1][0]])[phases])))
    columns, rates = zip(*found, strict=True)
    return np.column_stack(columns), dict(zip(STATISTICS, rates, strict=True))
