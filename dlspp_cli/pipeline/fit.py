"""A screened history in, a monitor out."""

import itertools
from collections.abc import Callable
from dataclasses import asdict, replace
from math import ceil
from typing import Any

import numpy as np

from dlspp_cli import __version__
from dlspp_cli.align.aligned import Aligned
from dlspp_cli.align.alignment import Alignment
from dlspp_cli.choose.lags import choose_lags
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.phases import Ends, even_windows, spans
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.calibrate import Calibration, calibrate
from dlspp_cli.monitor.drift import measure_drift
from dlspp_cli.monitor.fingerprint import Fingerprint
from dlspp_cli.monitor.learn import Structure, Training, learn_baseline, learning_bytes
from dlspp_cli.monitor.model import STATISTICS, Model
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.settings import MonitorSettings
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.partition import batch_tests, phases_if_any
from dlspp_cli.read.as_trained import with_step_numbers
from dlspp_cli.read.boundaries import Boundaries
from dlspp_cli.review.drift import production_order
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.runtime.progress import advance
from dlspp_cli.search.settings import SearchSettings

#: Calibration holds out enough batches for this many to alarm, and no more: 400 at the default share.
_ALARMS_TO_SEE = 20
_VALUES_KEPT = 8_000_000
_SEARCH_PARAMETERS = ("phases", "components", "lags", "min_length", "method", "cost", "refine")


def fit_model(
    history: History, search: SearchSettings, settings: MonitorSettings, boundaries: Boundaries | None = None
) -> Model:
    """`boundaries` take the place of the search."""
    aligned, batches = history.aligned, history.for_monitor
    if len(batches) < 3:
        raise DlsppError(f"A monitor cannot be calibrated on {len(batches)} batches.", "Give at least 3, or better 20.")
    ends, lags, reasons, notes = _phases(aligned, search, boundaries)
    columns = len(batches.variables) * (lags + 1)
    require_memory(
        learning_bytes(len(ends), columns, max(batches.lengths)),
        f"Monitoring {len(batches.variables):,} variables with {lags} lags in {counted(len(ends), 'phase')}",
        "Name fewer variables with --variables, or lower --lags or --phases.",
    )
    steps = aligned.step_ends if aligned.method == "step" else ()
    structure = Structure(ends, lags, steps, settings.limits == "theory", history.resolution)
    training = _training(history, structure)
    chosen = training.select(even_windows(len(batches), max(ceil(_ALARMS_TO_SEE / settings.alarm_share), 400))[0])
    baseline = learn_baseline(replace(training, load=_with_progress(training)), structure)
    doubtful = _doubtful(history, len(chosen.indices))
    calibration = calibrate(chosen, structure, baseline, settings, doubtful, history.by_chance)
    baseline = replace(baseline, slack=calibration.slack)
    notes += _cautions(batches, calibration, settings) + _allowances(batches, training)
    record = _record(aligned, baseline, calibration, settings) | {"set_aside": list(history.set_aside)}
    record |= {"reasons": reasons, "notes": list(map(asdict, notes))}
    parameters = {name: getattr(search, name) for name in _SEARCH_PARAMETERS} | asdict(aligned.settings)
    parameters |= {"keep_batches": list(history.settings.keep_batches) or None}
    parameters |= asdict(settings) | {"boundaries": None if boundaries is None else list(ends)}
    trained_on = tuple(Fingerprint().add(batch.values) for batch in aligned.batches)
    leniency = np.ones((len(baseline.scalings), len(calibration.thresholds)))
    limits, thresholds = calibration.limits, calibration.thresholds
    return Model(
        aligned.expected,
        aligned.alignment,
        baseline,
        limits,
        thresholds,
        parameters,
        record,
        trained_on,
        calibration.usual_peaks,
        leniency,
    )


def _phases(
    aligned: Aligned, search: SearchSettings, boundaries: Boundaries | None
) -> tuple[Ends, int, dict[str, str], list[Note]]:
    ends: Ends
    statistics, reasons = None, {}
    if boundaries is None:
        if isinstance(found := phases_if_any(aligned, search), Note):
            ends, lags, notes = (aligned.cube.samples,), search.lags, (*aligned.notes, found)
        else:
            ends, lags, statistics = found.ends, found.settings.lags, found.statistics
            reasons, notes = found.reasons, found.notes
    elif search.phases != "auto":
        raise DlsppError("--boundaries decides the phases, and so does --phases.", "Give only one.")
    else:
        ends, notes = boundaries.tiling(aligned.cube.samples), (*aligned.notes, *boundaries.notes)
        lags = boundaries.lags if search.lags == "auto" and boundaries.lags is not None else search.lags
    if lags == "auto":
        statistics = statistics or CubeStatistics(aligned.cube)
        choice = choose_lags(statistics, batch_tests(statistics, aligned))
        lags, reasons = choice.lags, reasons | {"lags": choice.reason}
    if lags >= ends[-1]:
        raise DlsppError(f"{lags} lags reach past the {ends[-1]} samples of a batch.", "Lower --lags.")
    return ends, int(lags), reasons, list(notes)


def _training(history: History, structure: Structure) -> Training:
    """In the order of production. The textbook knows neither groups nor drift."""
    batches, verdicts = history.for_monitor, history.verdicts
    load, order = placing(batches, history.normal.alignment), production_order(batches)
    if verdicts is None or structure.textbook:
        return Training(load, order, np.zeros_like(order))
    screened = history.screened.batches
    groups = dict(zip(screened.names, verdicts.groups.tolist(), strict=True))
    training = Training(load, order, np.array([groups.get(batches.names[index], 0) for index in order]))
    training = training.select(np.arange(len(order)))
    names = [screened.variables[variable] for variable in verdicts.drifting]
    drifting = [column for column, name in enumerate(batches.variables) if name in names]
    return replace(
        training, drift=measure_drift(training.select(even_windows(len(order), 400)[0]), structure.ends, drifting)
    )


def _doubtful(history: History, beside: int) -> list[TimedRows]:
    """As many of the doubtful batches as go with so many of the normal ones."""
    names = history.doubtful
    if not (count := round(len(names) * beside / len(history.normal.batches))):
        return []
    batches = history.parts[1].batches[[names[place] for place in even_windows(len(names), count)[0]]]
    return list(map(placing(batches, history.normal.alignment), range(len(batches))))


def placing(batches: Batches, alignment: Alignment) -> Callable[[int], TimedRows]:
    """Training rows are placed as a running batch's are, so that the model knows the errors of that placing."""
    batches = with_step_numbers(batches, alignment.steps)
    small = sum(batches.lengths) * len(batches.variables) < _VALUES_KEPT
    kept: dict[int, TimedRows] = {}

    def load(index: int) -> TimedRows:
        if small and index in kept:
            return kept[index]
        batch = batches.load(index)
        if index in kept:
            return kept[index]._replace(values=batch.values)
        ticks, samples = alignment.follow()(batch)
        rows = TimedRows(np.ascontiguousarray(batch.values) if small else batch.values, samples, ticks)
        if small or alignment.tracker.slow:
            kept[index] = rows if small else rows._replace(values=np.empty(0))
        return rows

    return load


def _with_progress(training: Training) -> Callable[[int], TimedRows]:
    loaded = itertools.count(1)

    def load(index: int) -> TimedRows:
        advance("Modelling the phases", min(next(loaded) / (2 * len(training.indices)), 1.0))
        return training.load(index)

    return load


def _cautions(batches: Batches, calibration: Calibration, settings: MonitorSettings) -> list[Note]:
    notes = []
    if calibration.batches < (needed := ceil(1 / settings.alarm_share - 1)):
        message = (
            f"{calibration.batches} batches are too few to promise that only {100 * settings.alarm_share:g}% of normal "
            "batches alarm: the thresholds are extrapolated, and the measured rates are rough."
        )
        notes.append(Note("few-batches", "found", message, f"Fit on {needed} or more."))
    rate = max(calibration.rates[name] for name in STATISTICS)
    if rate > 1.5 * (1 - settings.confidence):
        message = (
            f"The limits do not hold at {100 * settings.confidence:g}%: {rate:.1%} of held-out samples passed one."
        )
        remedy = "Use --limits calibrated." if settings.limits == "theory" else "Fit on more batches."
        notes.append(Note("loose-limits", "found", message, remedy))
    if calibration.abnormal:
        names = listing(f"{batches.names[a.batch]} ({batches.variables[a.variable]})" for a in calibration.abnormal)
        remedy = (
            "They were not set aside, and blunt the monitor: if they were not normal, name them in --exclude-batches."
        )
        notes.append(Note("abnormal-batches", "found", f"Training batches that look abnormal: {names}.", remedy))
    return notes


def _allowances(batches: Batches, training: Training) -> list[Note]:
    notes = []
    if len(sizes := np.bincount(training.groups)) > 1:
        message = (
            f"The batches fall into groups of {listing(sizes)}. A new one is compared with the group that it fits."
        )
        notes.append(Note("groups", "found", message))
    if training.drift is not None:
        names = listing(np.array(batches.variables)[training.drift.any(axis=0)])
        notes.append(Note("drift-allowed", "found", f"The limits allow for the drift in {names} to go on."))
    return notes


def _record(aligned: Aligned, baseline: Baseline, found: Calibration, settings: MonitorSettings) -> dict[str, Any]:
    batches, ends = aligned.batches, baseline.ends.tolist()
    phases = [
        {"phase": phase + 1, "start": start + 1, "end": end, "components": int(baseline.components[phase])}
        | {f"{name}_limit": limit for name, limit in zip(STATISTICS, found.limits[phase].tolist(), strict=True)}
        for phase, (start, end) in enumerate(spans(ends))
    ]
    return {
        "dlspp": __version__,
        "shape": {"batches": len(batches), "variables": len(batches.variables), "samples": ends[-1]},
        "variables": list(batches.variables),
        "alignment": aligned.method,
        "settings": {"phases": len(ends), "lags": baseline.lags, **asdict(settings)},
        "boundaries": ends,
        "phases": phases,
        "steps": [{"step": step, "end": end} for step, end in zip(aligned.recipe, aligned.step_ends, strict=False)],
        "held_out": {"batches": found.batches, "folds": found.folds},
        "false_alarms": found.rates,
        "groups": len(baseline.scalings),
        "latest": {"batches": len(found.latest), "alarms": sum(found.latest)} if found.latest else None,
        "abnormal_batches": [
            a._asdict() | {"batch": batches.names[a.batch], "variable": batches.variables[a.variable]}
            for a in found.abnormal
        ],
    }
