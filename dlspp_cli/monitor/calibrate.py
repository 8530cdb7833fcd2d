"""Scores each normal batch against a baseline that never saw it, and sets the limits from those scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.charts import Charts
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.learn import Structure, Training, learn_baseline, learning_bytes
from dlspp_cli.monitor.limits import alarm_thresholds, sample_limits
from dlspp_cli.monitor.model import STATISTICS, combined_index
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.settings import MonitorSettings
from dlspp_cli.monitor.stack import stacks_of
from dlspp_cli.runtime.limits import MAX_BYTES
from dlspp_cli.runtime.parallel import ahead, cores
from dlspp_cli.runtime.progress import advance

#: A training batch looks abnormal this far past the alarm thresholds of the others.
_ABNORMAL = 2.0
#: The latest batches, this share of all, are also tested with a model of the earlier ones, if they are enough.
_LATEST, _FEWEST_LATEST = 0.2, 4
#: With this, one over a fold's training batches is about 1/300 more than one over all, as when 1 of 20 is left out.
_FOLDS_TIMES_BATCHES = 400
_LEAST = np.array([detector.least_threshold for detector in DETECTORS.values()])
_WEIGHTS = np.array([detector.weight for detector in DETECTORS.values()])


class Unseen(NamedTuple):
    """One held-out batch. `peaks` is each chart's highest value, and `suspects` the variable behind it."""

    t2: Floats
    q: Floats
    phases: Ints
    peaks: Floats
    suspects: list[int]

    @classmethod
    def of(cls, baseline: Baseline, batches: Iterable[TimedRows]) -> list["Unseen"]:
        """As batches that are known to be finished, so that the thresholds hold for those too."""
        found = []
        for rows in stacks_of(batches):
            members = np.arange(len(rows.lengths))
            charts = Charts(baseline, len(members), in_bulk=True)
            read, last = charts.read(rows), charts.finish()
            heights = np.where(rows.real, read.charts, -np.inf)
            peaks, at_end = heights.max(axis=1), last.charts[:, 0]
            suspects = np.where(
                at_end > peaks,
                [reading.evidence[0].argmax(axis=1) for reading in last.by_detector],
                [
                    reading.evidence[row, members].argmax(axis=1)
                    for reading, row in zip(read.by_detector, heights.argmax(axis=1), strict=True)
                ],
            )
            peaks, signals = np.maximum(peaks, at_end), read.signals
            for member, length in enumerate(rows.lengths.tolist()):
                own = slice(length), member
                statistics = signals.t2[own], signals.q[own], signals.phases[own]
                found.append(cls(*statistics, peaks[:, member], suspects[:, member].tolist()))
        return found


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
) -> Calibration:
    """The limits of `baseline`, from some of its batches, in the order of production.

    `doubtful` batches took no part in the baseline, but the thresholds allow for as many new ones like them.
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
    peaks, kinds = np.array([batch.peaks for batch in unseen]), list(DETECTORS)
    extremes = np.array([batch.peaks for batch in Unseen.of(baseline, doubtful)]).reshape(-1, len(kinds))

    def thresholds_of(some: Floats) -> Floats:
        return alarm_thresholds(np.concatenate([some, extremes]), _LEAST, _WEIGHTS, settings.alarm_share)

    # Each batch is judged by thresholds that it had no part in. Among very many, leaving out a tenth does as well.
    sets = np.arange(count) % (count if count <= 500 else 10)
    levels = peaks / np.array([thresholds_of(peaks[sets != own]) for own in range(sets.max() + 1)])[sets]
    abnormal = [
        Abnormal(index, float(level.max()), kinds[level.argmax()], batch.suspects[level.argmax()])
        for index, level, batch in zip(training.indices.tolist(), levels, unseen, strict=True)
        if level.max() > _ABNORMAL
    ]
    forward = [batch for own in rounds[folds.max() + 1 :] for batch in own.values()]
    earlier_thresholds = thresholds_of(peaks[~latest])
    return Calibration(
        limits,
        dict(zip(kinds, thresholds_of(peaks).tolist(), strict=True)),
        usual_peaks(peaks),
        rates | {"batches": float(np.mean(levels.max(axis=1) > 1))},
        sorted(abnormal, key=lambda found: -found.severity),
        count,
        int(folds.max()) + 1,
        [bool((batch.peaks > earlier_thresholds).any()) for batch in forward],
    )


def usual_peaks(peaks: Floats) -> Floats:
    """The geometric mean of each chart's peaks, of which those far below any threshold count alike."""
    return np.asarray(np.exp(np.log(np.maximum(peaks, _LEAST / 2)).mean(axis=0)))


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
