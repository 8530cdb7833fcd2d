"""A monitor and its scores as lines, tables and records."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from typing import Any

from dlspp_cli.monitor.alarms import Alarm
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.watch import Scored, Watch
from dlspp_cli.notes import Note, counted, sized
from dlspp_cli.write.text import Columns, csv_lines, json_text

Record = dict[str, Any]

SAMPLE_COLUMNS = ("batch", "sample", "phase", "t2", "t2_limit", "q", "q_limit", "combined", "combined_limit", "alarm")
_NAME_WIDTH = 12
_CAUTIONS = ("few-batches", "loose-limits", "abnormal-batches")


def fit_headline(record: Record) -> str:
    shape, settings = record["shape"], record["settings"]
    return (
        f"A monitor of {counted(settings['phases'], 'phase')} and {counted(settings['lags'], 'lag')}, from "
        f"{sized(**shape)}."
    )


def limit_table(record: Record) -> Columns:
    return {name: [phase[name] for phase in record["phases"]] for name in record["phases"][0]}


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


class SampleLines:
    """A line a sample: as CSV, or, given a way to make names `printable`, in columns of fixed width for people."""

    def __init__(self, model: Model, printable: Callable[[str], str] | None = None) -> None:
        self._name: Callable[[str], str]
        if printable:
            self._name, self._marks = lambda name: printable(name).ljust(_NAME_WIDTH), ("", " ALARM")
            titles = "".join(f"{title:>8}" for title in ("T²", "limit", "Q", "limit", "comb.", "limit"))
            self.header = f"{'batch':{_NAME_WIDTH}} sample phase{titles}\n"
            number, layout = " %7.3g", "%%s%%7d%6d%s%s%s%s%s%s%%s\n"
        else:
            self._name, self._marks = lambda name: csv_lines([[name]])[:-1], ("0", "1")
            self.header = csv_lines([SAMPLE_COLUMNS])
            number, layout = ",%.9g", "%%s,%%d,%d%s%s%s%s%s%s,%%s\n"
        # Spelling numbers is most of the work, so each phase's limits are spelled once.
        self._templates = [
            layout % (phase, number, number % t2, number, number % q, number, number % combined)
            for phase, (t2, q, combined) in enumerate(model.limits.tolist(), 1)
        ]

    def text(self, pieces: Iterable[Scored], order: Sequence[int] = ()) -> str:
        lines = [line for scored in pieces for line in self._lines(scored)]
        return "".join([lines[place] for place in order] if order else lines)

    def _lines(self, scored: Scored) -> list[str]:
        readings, templates, name, marks = scored.readings, self._templates, self._name(scored.batch), self._marks
        columns = (each.tolist() for each in (readings.phases, readings.t2, readings.q, scored.combined, scored.alarm))
        return [
            templates[phase] % (name, sample, t2, q, combined, marks[alarm])
            for sample, (phase, t2, q, combined, alarm) in enumerate(zip(*columns, strict=True), scored.first)
        ]


def sample_table(model: Model, scored: Scored) -> dict[str, Any]:
    """The same as arrays."""
    readings = scored.readings
    t2, q, combined = model.limits[readings.phases].T
    samples = range(scored.first, scored.first + len(t2))
    columns = (samples, readings.phases + 1, readings.t2, t2, readings.q, q, scored.combined, combined, scored.alarm)
    return dict(zip(SAMPLE_COLUMNS, (scored.batch, *columns), strict=True))


def alarm_sentence(alarm: Alarm) -> str:
    return (
        f"Alarm in batch {alarm.batch} at sample {alarm.raised}, phase {alarm.phase} ({alarm.kind}, since sample "
        f"{alarm.onset}). Likeliest variables: {', '.join(alarm.variables)}."
    )


def alarm_table(watches: Iterable[Watch]) -> Columns:
    alarms = [vars(alarm) | {"variables": "; ".join(alarm.variables)} for watch in watches for alarm in watch.alarms]
    return {field.name: [alarm[field.name] for alarm in alarms] for field in fields(Alarm)}


def batch_record(watch: Watch) -> Record:
    first = watch.alarms[0] if watch.alarms else None
    return {
        "batch": watch.name,
        "samples": watch.samples,
        "without_data": watch.blind,
        "alarm": first is not None,
        "first_alarm": first and first.raised,
        "top_variables": first.variables if first else [],
        "over_limit": watch.over_limit,
        "alarms": [{name: value for name, value in vars(alarm).items() if name != "batch"} for alarm in watch.alarms],
        "notes": [vars(note) for note in watch.notes],
    }


def batch_summary(watches: Sequence[Watch]) -> Columns:
    """For people: each batch with its first alarm."""
    firsts = [watch.alarms[0] if watch.alarms else None for watch in watches]
    return {
        "batch": [watch.name for watch in watches],
        "samples": [watch.samples for watch in watches],
        **({"without data": [watch.blind for watch in watches]} if any(watch.blind for watch in watches) else {}),
        "over T²": [f"{watch.over_limit['t2'] / watch.samples:.0%}" for watch in watches],
        "over Q": [f"{watch.over_limit['q'] / watch.samples:.0%}" for watch in watches],
        "alarm at": [first and first.raised for first in firsts],
        "kind": [first.kind if first else "" for first in firsts],
        "severity": [max((round(alarm.severity, 1) for alarm in watch.alarms), default=None) for watch in watches],
        "likeliest cause": [first.variables[0] if first else "" for first in firsts],
    }


def monitor_headline(watches: Sequence[Watch]) -> str:
    alarms = f"Alarms in {sum(bool(watch.alarms) for watch in watches):,} of {counted(len(watches), 'batch')}."
    blind = sum(watch.blind for watch in watches)
    return alarms + (f" {counted(blind, 'row')} had no data and went unwatched." if blind else "")


class JsonDocument:
    """The JSON result in pieces, so that an endless stream need not keep its finished batches."""

    def __init__(self) -> None:
        self._before = '{\n  "batches": [\n'

    def add(self, watch: Watch) -> str:
        piece, self._before = self._before + textwrap.indent(json_text(batch_record(watch)), "    ").rstrip(), ",\n"
        return piece

    def close(self, notes: Iterable[Note]) -> str:
        opening = "" if self._before == ",\n" else self._before.rstrip()
        return opening + "\n  ]," + json_text({"notes": [vars(note) for note in notes]})[1:]
