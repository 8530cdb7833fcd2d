"""A monitor and its scores as lines, tables and records."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import fields

from dlspp_cli.monitor.alarms import Alarm
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.runtime.notes import Note, counted, sized
from dlspp_cli.write.text import Columns, Record, json_text

_CAUTIONS = ("few-batches", "loose-limits", "abnormal-batches")


def fit_headline(record: Record) -> str:
    shape, settings = record["shape"], record["settings"]
    return (
        f"A monitor of {counted(settings['phases'], 'phase')} and {counted(settings['lags'], 'lag')}, from "
        f"{sized(**shape)}."
    )


def fit_findings(record: Record) -> list[str]:
    """The measured false-alarm rates, and what stands against trusting them."""
    rates, settings, held_out = record["false_alarms"], record["settings"], record["held_out"]["batches"]
    return [
        f"Held-out samples over the {settings['limits']} limits: T² {rates['t2']:.1%}, Q {rates['q']:.1%}, combined "
        f"{rates['combined']:.1%} (aim: {100 - 100 * settings['confidence']:.4g}% each).",
        f"Held-out batches that alarm: {round(rates['batches'] * held_out)} of {held_out}, or {rates['batches']:.1%} "
        f"(aim: {100 * settings['alarm_share']:.4g}%).",
        *(f"{note['message']} {note['remedy']}" for note in record["notes"] if note["kind"] in _CAUTIONS),
    ]


def alarm_sentence(alarm: Alarm) -> str:
    return (
        f"Alarm in batch {alarm.batch} at sample {alarm.raised}, phase {alarm.phase} ({alarm.kind}, since sample "
        f"{alarm.onset}). Likeliest variables: {', '.join(alarm.variables)}."
    )


def alarm_table(runs: Iterable[RunningBatch]) -> Columns:
    alarms = [vars(alarm) | {"variables": "; ".join(alarm.variables)} for run in runs for alarm in run.alarms]
    return {field.name: [alarm[field.name] for alarm in alarms] for field in fields(Alarm)}


def batch_record(run: RunningBatch) -> Record:
    first = run.alarms[0] if run.alarms else None
    return {
        "batch": run.name,
        "samples": run.samples,
        "without_data": run.blind,
        "alarm": first is not None,
        "first_alarm": first and first.raised,
        "top_variables": first.variables if first else [],
        "over_limit": run.over_limit,
        "alarms": [{name: value for name, value in vars(alarm).items() if name != "batch"} for alarm in run.alarms],
        "notes": [vars(note) for note in run.notes],
    }


def batch_summary(runs: Sequence[RunningBatch]) -> Columns:
    """For people: each batch with its first alarm."""
    firsts = [run.alarms[0] if run.alarms else None for run in runs]
    return {
        "batch": [run.name for run in runs],
        "samples": [run.samples for run in runs],
        **({"without data": [run.blind for run in runs]} if any(run.blind for run in runs) else {}),
        "over T²": [f"{run.over_limit['t2'] / run.samples:.0%}" for run in runs],
        "over Q": [f"{run.over_limit['q'] / run.samples:.0%}" for run in runs],
        "alarm at": [first and first.raised for first in firsts],
        "kind": [first.kind if first else "" for first in firsts],
        "severity": [max((round(alarm.severity, 1) for alarm in run.alarms), default=None) for run in runs],
        "likeliest cause": [first.variables[0] if first else "" for first in firsts],
    }


def monitor_headline(runs: Sequence[RunningBatch]) -> str:
    alarms = f"Alarms in {sum(bool(run.alarms) for run in runs):,} of {counted(len(runs), 'batch')}."
    blind = sum(run.blind for run in runs)
    return alarms + (f" {counted(blind, 'row')} had no data and went unwatched." if blind else "")


class JsonDocument:
    """The JSON result in pieces, so that an endless stream need not keep its finished batches."""

    def __init__(self) -> None:
        self._before = '{\n  "batches": [\n'

    def add(self, run: RunningBatch) -> str:
        piece, self._before = self._before + textwrap.indent(json_text(batch_record(run)), "    ").rstrip(), ",\n"
        return piece

    def close(self, notes: Iterable[Note]) -> str:
        opening = "" if self._before == ",\n" else self._before.rstrip()
        return opening + "\n  ]," + json_text({"notes": [vars(note) for note in notes]})[1:]
