"""A monitor and its scores as lines, tables and records."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import PhaseRows, RunningBatch
from dlspp_cli.monitor.staleness import Move
from dlspp_cli.runtime.notes import Note, counted, listing, sized
from dlspp_cli.runtime.shell import typed
from dlspp_cli.write.alarms import alarm_record, reasons, time_text, variables_of
from dlspp_cli.write.forecasts import forecast_findings, forecast_record, forecast_summary
from dlspp_cli.write.text import Columns, Record, as_columns, json_text

_CAUTIONS = ("few-batches", "loose-limits", "abnormal-batches", "groups", "drift-allowed", "updated", "far-outcome")


def fit_headline(record: Record) -> str:
    shape, settings = record["shape"], record["settings"]
    return (
        f"A monitor of {counted(settings['phases'], 'phase')} and {counted(settings['lags'], 'lag')}, from "
        f"{sized(**shape)}."
    )


def fit_findings(record: Record) -> list[str]:
    """The measured false-alarm rates, and what stands against trusting them."""
    return [*fit_rates(record), *(f"{note.message} {note.remedy}".strip() for note in fit_cautions(record))]


def fit_cautions(record: Record) -> list[Note]:
    return [Note(**note) for note in record["notes"] if note["kind"] in _CAUTIONS]


def fit_rates(record: Record) -> list[str]:
    rates, settings, held_out = record["false_alarms"], record["settings"], record["held_out"]["batches"]
    return [
        f"Held-out samples over the {settings['limits']} limits: T² {rates['t2']:.1%}, Q {rates['q']:.1%}, combined "
        f"{rates['combined']:.1%} (aim: {100 - 100 * settings['confidence']:.4g}% each).",
        f"Held-out batches that alarm: {round(rates['batches'] * held_out)} of {held_out}, or {rates['batches']:.1%} "
        f"(aim: {100 * settings['alarm_share']:.4g}%).",
        *_latest(record["latest"]),
        *forecast_findings(record),
    ]


def _latest(tested: Record | None) -> list[str]:
    if not tested:
        return []
    return [f"The latest batches that alarm with a model of the earlier: {tested['alarms']} of {tested['batches']}."]


def batch_record(model: Model, run: RunningBatch) -> Record:
    first = run.alarms[0] if run.alarms else None
    return {
        "batch": run.name,
        "samples": run.samples,
        "without_data": run.blind,
        "alarm": first is not None,
        "first_alarm": first and first.raised,
        "top_variables": variables_of(model, first) if first else [],
        "over_limit": run.over_limit,
        "alarms": [alarm_record(model, alarm) for alarm in run.alarms],
        "notes": [vars(note) for note in run.notes],
        "status": run.status,
        "skipped": run.skipped,
        "unscored": run.unscored,
        "phases": _phase_records(model, run),
        **({"forecasts": list(map(forecast_record, run.forecasts))} if model.forecaster else {}),
    }


def _phase_records(model: Model, run: RunningBatch) -> list[Record]:
    return [
        rows._asdict() | {"start_time": time_text(model, rows.start_time), "end_time": time_text(model, rows.end_time)}
        for rows in run.phases
    ]


def phase_table(model: Model, runs: Iterable[RunningBatch]) -> Columns:
    records = [record | {"batch": run.name} for run in runs for record in _phase_records(model, run)]
    return as_columns(records, ("batch", *PhaseRows._fields))


def status_table(runs: Sequence[RunningBatch]) -> Columns:
    counts = {name: [getattr(run, name) for run in runs] for name in ("status", "samples", "unscored", "skipped")}
    return {"batch": [run.name for run in runs], **counts, "alarms": [len(run.alarms) for run in runs]}


def batch_summary(model: Model, runs: Sequence[RunningBatch]) -> Columns:
    """For people: each batch with its first alarm."""
    firsts = [run.alarms[0] if run.alarms else None for run in runs]
    return {
        "batch": [run.name for run in runs],
        "status": [run.status for run in runs],
        "samples": [run.samples for run in runs],
        **({"unscored": [run.unscored for run in runs]} if any(run.unscored for run in runs) else {}),
        "onset": [first and first.onset for first in firsts],
        "alarm at": [first and first.raised for first in firsts],
        "kind": [first.kind if first else "" for first in firsts],
        "severity": [first and round(first.severity, 1) for first in firsts],
        "likeliest cause": [reasons(model, first)[0] if first else "" for first in firsts],
    }


def monitor_summary(model: Model, runs: Sequence[RunningBatch]) -> Iterator[str | Columns]:
    yield from (batch_summary(model, runs), "")
    if any(run.forecasts for run in runs):
        yield from (forecast_summary(model, runs), "")
    yield monitor_headline(runs)


def monitor_headline(runs: Sequence[RunningBatch]) -> str:
    sentences = [f"Alarms in {sum(bool(run.alarms) for run in runs):,} of {counted(len(runs), 'batch')}."]
    for status, words in (("unwatched", "Unwatched, as over a tenth went unscored"), ("unfinished", "Unfinished")):
        if names := [run.name for run in runs if run.status == status]:
            sentences.append(f"{words}: {listing(names)}.")
    return " ".join(sentences)


def move_note(model: Model, move: Move, model_file: str = "MODEL") -> Note:
    what = "take longer" if move.upward else "take less time"
    if move.variable is not None:
        what = f"have {model.variables[move.variable]} {'above' if move.upward else 'below'} normal"
    message = f"The process seems to have moved: {move.alike} of the last {move.recent} batches alarm and {what}."
    if model.usual_peaks is None:
        return Note("process-moved", "found", message, "If they are normal, add them to the history and fit again.")
    command = typed(["dlspp", "update", model_file, "NORMAL_BATCHES", "-o", "NEW_MODEL"])
    return Note("process-moved", "found", message, f"If they are normal, teach them to the model: {command}")


class JsonDocument:
    """The JSON result in pieces, so that an endless stream need not keep its finished batches."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._before = '{\n  "batches": [\n'

    def add(self, run: RunningBatch) -> str:
        text = textwrap.indent(json_text(batch_record(self._model, run)), "    ").rstrip()
        piece, self._before = self._before + text, ",\n"
        return piece

    def close(self, notes: Iterable[Note]) -> str:
        opening = "" if self._before == ",\n" else self._before.rstrip()
        return opening + "\n  ]," + json_text({"notes": [vars(note) for note in notes]})[1:]
