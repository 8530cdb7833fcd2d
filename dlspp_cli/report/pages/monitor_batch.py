"""One batch on the page of `monitor`: its alarms in the plant's time, its card and its marks."""

from typing import NamedTuple

from dlspp_cli.data.batches import clock_text
from dlspp_cli.monitor.alarms import Alarm
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.report.batches.course import middles
from dlspp_cli.report.batches.library import Entry
from dlspp_cli.report.batches.watched import Watched
from dlspp_cli.report.blocks import (
    Block,
    Bullets,
    Ranked,
    Table,
    Terms,
    against_limit,
)
from dlspp_cli.report.packing import packed
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.runtime.notes import counted
from dlspp_cli.write.alarms import reasons
from dlspp_cli.write.forecasts import forecasts_in_words
from dlspp_cli.write.text import ColumnLists, Record

_MOST_MARKED = 100


class Monitored(NamedTuple):
    """`name` is the run's, unless an earlier run had that too."""

    name: str
    run: RunningBatch
    watched: Watched | None


def _moment(batch: Monitored, row: int, reading: float | None, axis: TimeAxis) -> Ranked:
    """A row, counted from 1, by the plant's clock. It sorts by how far into the batch it is."""
    first = batch.run.log.first_time
    if reading is None and batch.watched and first is not None:
        reading = float(batch.watched.clock[row - 1])
    if reading is None or first is None or not axis.roles.time:
        return Ranked(f"sample {row:,}", row)
    if axis.roles.in_seconds:
        return Ranked(
            f"{axis.text((reading - first) / axis.size)}\n({clock_text(axis.roles, round(reading))})", reading - first
        )
    return Ranked(axis.text(reading), reading - first)


def alarm_times(batch: Monitored, alarm: Alarm, axis: TimeAxis) -> tuple[Ranked, Ranked]:
    return _moment(batch, alarm.onset, alarm.onset_time, axis), _moment(batch, alarm.raised, alarm.raised_time, axis)


def alarm_causes(model: Model, alarm: Alarm, axis: TimeAxis) -> list[str]:
    """With a delay in the clock's unit, wherever that is known."""
    interval = model.alignment.clock.interval
    if alarm.causes or not (alarm.ticks and interval and axis.unit):
        return reasons(model, alarm)
    delay = axis.text(abs(alarm.ticks) * interval / axis.size)
    return [f"{delay} {'longer' if alarm.ticks > 0 else 'shorter'} than normal"]


def _card(model: Model, batch: Monitored, axis: TimeAxis) -> list[Block]:
    alarms, notes = batch.run.alarms, [note.message for note in batch.run.notes]
    times = [alarm_times(batch, alarm, axis) for alarm in alarms]
    table: ColumnLists = {
        "onset": [onset for onset, _ in times],
        "alarm at": [raised for _, raised in times],
        "until": [_moment(batch, alarm.end, batch.run.log.time_of(alarm.end), axis) for alarm in alarms],
        "causes": [tuple(alarm_causes(model, alarm, axis)) for alarm in alarms],
        "kind": [alarm.kind for alarm in alarms],
        "severity": [against_limit(alarm.severity) for alarm in alarms],
        "phase": [alarm.phase for alarm in alarms],
    }
    # The headings are explained once, below the card, and not in each of thousands.
    return [
        Table(table, explained=False) if alarms else None,
        Terms.of(*(alarm.kind for alarm in alarms)),
        Table(forecasts_in_words(model, batch.run.forecasts), explained=False) if batch.run.forecasts else None,
        Bullets(notes),
    ]


def batch_entry(model: Model, batch: Monitored, axis: TimeAxis) -> Entry:
    run, watched = batch.run, batch.watched
    verdict = counted(len(run.alarms), "alarm") if run.alarms else f"{run.status}, no alarm"
    said = batch.name, verdict, run.status != "normal"
    if not watched:
        return Entry(*said, card=_card(model, batch, axis))
    origin = float(watched.clock[0]) if axis.roles.in_seconds else 0.0
    own = TimeAxis(axis.roles, (watched.clock - origin) / axis.size)
    events = [
        {"from": own.times[alarm.onset - 1], "raised": own.times[alarm.raised - 1], "to": own.edges[alarm.end]}
        for alarm in run.alarms[:_MOST_MARKED]
    ]
    blame = {"times": own.times[middles(len(own.times), watched.blame.shape[1])], "parts": packed(watched.blame, 1)}
    return Entry(
        *said,
        rows=len(watched.clock),
        load=lambda: watched.course,
        group=watched.group,
        card=_card(model, batch, axis),
        suspects=watched.suspects,
        events=events,
        origin=origin,
        marks=_own_marks(model, watched, own),
        detail={"blame": blame},
    )


def _own_marks(model: Model, watched: Watched, own: TimeAxis) -> Record:
    """Each phase and step lasts up to the row from which the batch stayed past it."""
    steps = model.record.get("steps", [])  # older models have none
    ends = watched.reached.searchsorted(model.baseline.ends).tolist()
    step_ends = watched.reached.searchsorted([step["end"] for step in steps]).tolist()
    return marks(own, ends, step_ends, [step["step"] for step in steps])
