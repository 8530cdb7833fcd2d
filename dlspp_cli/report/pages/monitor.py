"""The page of `monitor`: a table of the batches, the worst first, that opens any of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import clock_text
from dlspp_cli.monitor.alarms import Alarm
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.report.batches.course import Band, middles
from dlspp_cli.report.batches.library import Entry, Library
from dlspp_cli.report.batches.watched import Watched
from dlspp_cli.report.blocks import Block, Bullets, Chart, Gallery, Hint, PickedBatch, Ranked, Section, Table, Terms
from dlspp_cli.report.packing import packed
from dlspp_cli.report.page import Page
from dlspp_cli.report.terms import meanings
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import trajectories
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.write import monitor as write
from dlspp_cli.write.alarms import reasons
from dlspp_cli.write.text import ColumnLists, Record

_STATUSES = ("alarm", "unwatched", "unfinished", "normal")
#: In the order of the scores that `Watched` keeps.
_SCORES = ("Alarm level", "T²", "Q", "Combined index")
_MOST_MARKED = 20
_TABLE = (
    "Click a batch to open it, or a heading to sort by it. The times, the cause and the kind are of the first alarm."
)
_CONTROL = "Single samples over a limit are expected, and raise no alarm."


class _Batch(NamedTuple):
    """`name` is the run's, unless an earlier run had that too."""

    name: str
    run: RunningBatch
    watched: Watched | None


def monitor_page(
    model: Model, runs: Sequence[RunningBatch], watched: Mapping[int, Watched], notes: Sequence[Note], source: str
) -> str:
    axis, batches = _axis(model), _worst_first(runs, watched)
    bands = [Band.normal(scaling.mean.T, scaling.scale.T) for scaling in model.baseline.scalings]
    entries = [_entry(model, batch, axis) for batch in batches]
    library = Library(axis, model.variables, model.expected.units, bands, entries, len(_SCORES))
    shown = min(max(sum(entry.abnormal for entry in entries), 10), 25)
    words = [run.status for run in runs] + [run.alarms[0].kind for run in runs if run.alarms]
    table = Table(_table(model, batches, axis), meanings(words), shown=shown, sortable=True)
    of_model = Section(
        "The model",
        write.fit_headline(model.record),
        Bullets(write.fit_rates(model.record)),
        Terms.of("T²", "Q", "combined index"),
    )
    return Page(
        f"Monitoring {source}",
        write.monitor_headline(runs),
        [Section("", Hint(_TABLE), table), *_batch_sections(model, runs, library), of_model] if runs else [of_model],
        [_worst_sentence(model, batch, axis) for batch in batches[:1] if batch.run.alarms],
        [*notes, *_shared_notes(runs), *write.fit_cautions(model.record)],
        axis=axis,
        library=library,
        picked=batches[0].name if batches else None,
    ).html()


def _axis(model: Model) -> TimeAxis:
    """It gives the unit and the wording. Each batch is drawn on its own clock."""
    times = np.arange(model.baseline.ends[-1]) * (model.alignment.clock.interval or 1.0)
    return TimeAxis.of(model.expected.roles, times, len(model.baseline.ends))


def _worst_first(runs: Sequence[RunningBatch], watched: Mapping[int, Watched]) -> list[_Batch]:
    batches, seen = [], Counter[str]()
    for place, run in enumerate(runs):
        seen[run.name] += 1
        batches.append(_Batch(run.name + f" ({seen[run.name]})" * (seen[run.name] > 1), run, watched.get(place)))
    return sorted(batches, key=lambda batch: (_STATUSES.index(batch.run.status), -batch.run.highest))


def _shared_notes(runs: Sequence[RunningBatch]) -> list[Note]:
    """A batch's own notes are on its card, and these point to them."""
    known = [run.name for run in runs if any(note.kind == "trained-on" for note in run.notes)]
    noted = [run.name for run in runs if any(note.kind != "trained-on" for note in run.notes)]
    trained = f"The model was trained on these batches, so they look more normal than new ones: {listing(known)}."
    odd = f"The data has gaps or other oddities, which opening the batch shows, in {listing(noted)}."
    return [Note("trained-on", "found", trained)] * bool(known) + [Note("odd-data", "found", odd)] * bool(noted)


def _moment(batch: _Batch, row: int, reading: float | None, axis: TimeAxis) -> Ranked:
    """A row, counted from 1, by the plant's clock. It sorts by how far into the batch it is."""
    first = batch.run.log.first_time
    if reading is None and batch.watched and first is not None:
        reading = float(batch.watched.clock[row - 1])
    if reading is None or first is None:
        return Ranked(f"sample {row:,}", row)
    if axis.roles.in_seconds:
        return Ranked(
            f"{axis.text((reading - first) / axis.size)}\n({clock_text(axis.roles, round(reading))})", reading - first
        )
    return Ranked(axis.text(reading), reading - first)


def _times(batch: _Batch, alarm: Alarm, axis: TimeAxis) -> tuple[Ranked, Ranked]:
    return _moment(batch, alarm.onset, alarm.onset_time, axis), _moment(batch, alarm.raised, alarm.raised_time, axis)


def _causes(model: Model, alarm: Alarm, axis: TimeAxis) -> list[str]:
    """With a delay in the clock's unit, wherever that is known."""
    interval = model.alignment.clock.interval
    if alarm.causes or not (alarm.ticks and interval and axis.unit):
        return reasons(model, alarm)
    delay = axis.text(abs(alarm.ticks) * interval / axis.size)
    return [f"{delay} {'longer' if alarm.ticks > 0 else 'shorter'} than normal"]


def _severity(level: float) -> Ranked:
    return Ranked(f"{level:,.1f}" if level >= 2 else f"{level:.2f}", level)


def _worst_sentence(model: Model, batch: _Batch, axis: TimeAxis) -> str:
    alarm = batch.run.alarms[0]
    onset = _times(batch, alarm, axis)[0].text.replace("\n", " ")
    return f"The worst is {batch.name}, from {onset}: {_causes(model, alarm, axis)[0]}."


def _table(model: Model, batches: Sequence[_Batch], axis: TimeAxis) -> ColumnLists:
    table: ColumnLists = {
        "batch": [batch.name for batch in batches],
        "status": [batch.run.status for batch in batches],
        "severity": [_severity(batch.run.highest) for batch in batches],
    }
    firsts = [batch.run.alarms[0] if batch.run.alarms else None for batch in batches]
    if any(firsts):
        times = [
            _times(batch, first, axis) if first else (None, None) for batch, first in zip(batches, firsts, strict=True)
        ]
        table["onset"], table["alarm at"] = map(list, zip(*times, strict=True))
        table["likeliest cause"] = [first and _causes(model, first, axis)[0] for first in firsts]
        table["kind"] = [first and first.kind for first in firsts]
        table["alarms"] = [len(batch.run.alarms) or None for batch in batches]
    if any(batch.run.unscored for batch in batches):
        table["rows unscored"] = [batch.run.unscored or None for batch in batches]
    return table


def _card(model: Model, batch: _Batch, axis: TimeAxis) -> list[Block]:
    alarms, notes = batch.run.alarms, [note.message for note in batch.run.notes]
    times = [_times(batch, alarm, axis) for alarm in alarms]
    table: ColumnLists = {
        "onset": [onset for onset, _ in times],
        "alarm at": [raised for _, raised in times],
        "until": [_moment(batch, alarm.end, batch.run.log.time_of(alarm.end), axis) for alarm in alarms],
        "causes": [tuple(_causes(model, alarm, axis)) for alarm in alarms],
        "kind": [alarm.kind for alarm in alarms],
        "severity": [_severity(alarm.severity) for alarm in alarms],
        "phase": [alarm.phase for alarm in alarms],
    }
    # The headings are explained once, below the card, and not in each of thousands.
    return [
        Table(table, explained=False) if alarms else None,
        Terms.of(*(alarm.kind for alarm in alarms)),
        Bullets(notes),
    ]


def _entry(model: Model, batch: _Batch, axis: TimeAxis) -> Entry:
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


def _batch_sections(model: Model, runs: Sequence[RunningBatch], library: Library) -> list[Section]:
    phases = model.baseline.phase_of[middles(len(library.axis.times), library.points)]
    limits = [np.ones(len(phases)), *model.limits[phases].T]
    level, *others = (
        Chart(title, {"kind": "score", "row": row, "limits": limits[row]}, 230) for row, title in enumerate(_SCORES)
    )
    of_alarms = ("onset", "alarm at", "severity") if any(run.alarms for run in runs) else ()
    return [
        Section("One batch", PickedBatch(), level, Terms.of("alarm level", *of_alarms)),
        Section("Its variables", Hint("The likeliest causes come first."), trajectories(library, shown=6)),
        Section(
            "Its control charts",
            Hint(_CONTROL),
            Chart("Contributions (the darker, the larger)", {"kind": "contributions"}),
            Gallery(others, "small", alike=True),
            Terms.of("contribution", "T²", "Q", "combined index"),
        ),
    ]
