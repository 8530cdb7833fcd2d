"""Scores each normal batch against a baseline that never saw it, and sets the limits from those scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.baseline import Baseline, fit_baseline
from dlspp_cli.monitor.charts import Charts
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.limits import alarm_thresholds, sample_limits
from dlspp_cli.monitor.model import STATISTICS, combined_index
from dlspp_cli.monitor.settings import MonitorSettings
from dlspp_cli.prepare.scaling import PlacedRows
from dlspp_cli.runtime.progress import advance

#: A training batch looks abnormal this far past the alarm thresholds of the others.
_ABNORMAL = 2.0


class _Unseen(NamedTuple):
    """One held-out batch. `peaks` is each chart's highest value, and `suspects` the variable behind it."""

    t2: Floats
    q: Floats
    phases: Ints
    folds: Ints
    peaks: Floats
    suspects: list[int]


class Abnormal(NamedTuple):
    batch: int
    severity: float
    kind: str
    variable: int


@dataclass(frozen=True)
class Calibration:
    """`rates` are the false-alarm rates of the held-out batches: of rows for each statistic, and of "batches"."""

    limits: Floats
    thresholds: dict[str, float]
    rates: dict[str, float]
    abnormal: list[Abnormal]
    batches: int
    folds: int


def calibrate(
    load: Callable[[int], PlacedRows], chosen: Sequence[int], baseline: Baseline, settings: MonitorSettings
) -> Calibration:
    """The limits of `baseline`, from the batches with the `chosen` indices."""
    folds = len(chosen) if len(chosen) <= 20 else 10 if len(chosen) <= 100 else 5
    unseen = _hold_out(load, chosen, folds, baseline, settings.limits == "theory")
    limits, rates = _row_limits(unseen, baseline, settings)
    peaks = np.array([batch.peaks for batch in unseen])
    kinds, least = list(DETECTORS), np.array([detector.least_threshold for detector in DETECTORS.values()])
    thresholds_of = partial(alarm_thresholds, least=least, share=settings.alarm_share)
    # Each batch is judged by thresholds that it had no part in. Among very many, leaving out a tenth does as well.
    groups = np.arange(len(peaks)) % (len(peaks) if len(peaks) <= 500 else 10)
    others = [thresholds_of(peaks[groups != group]) for group in range(groups.max() + 1)]
    levels = peaks / np.array(others)[groups]
    abnormal = [
        Abnormal(index, float(level.max()), kinds[level.argmax()], batch.suspects[level.argmax()])
        for index, level, batch in zip(chosen, levels, unseen, strict=True)
        if level.max() > _ABNORMAL
    ]
    return Calibration(
        limits,
        dict(zip(kinds, thresholds_of(peaks).tolist(), strict=True)),
        rates | {"batches": float(np.mean(levels.max(axis=1) > 1))},
        sorted(abnormal, key=lambda found: -found.severity),
        len(chosen),
        folds,
    )


def _hold_out(
    load: Callable[[int], PlacedRows], chosen: Sequence[int], folds: int, whole: Baseline, textbook: bool
) -> list[_Unseen]:
    unseen = {}
    for fold in range(folds):
        others = partial(map, load, [index for place, index in enumerate(chosen) if place % folds != fold])
        baseline = fit_baseline(others, whole.variables, whole.ends.tolist(), whole.lags, textbook, whole.components)
        for index in chosen[fold::folds]:
            read = Charts(baseline).read(load(index))
            highest = zip(read.by_detector, read.charts.argmax(axis=0), strict=True)
            suspects = [int(reading.evidence[row].argmax()) for reading, row in highest]
            peaks = read.charts.max(axis=0)
            unseen[index] = _Unseen(read.t2, read.q, read.phases, np.full(len(read.q), fold), peaks, suspects)
        advance("Scoring held-out batches", (fold + 1) / folds)
    return [unseen[index] for index in chosen]


def _row_limits(
    unseen: list[_Unseen], baseline: Baseline, settings: MonitorSettings
) -> tuple[Floats, dict[str, float]]:
    t2, q, phases, folds = (np.concatenate(column) for column in list(zip(*unseen, strict=True))[:4])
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
