"""The page of `monitor`: a table of the batches, the worst first, that opens any of them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.report.batches.course import Band, middles
from dlspp_cli.report.batches.library import Library
from dlspp_cli.report.batches.watched import Watched
from dlspp_cli.report.blocks import (
    Bullets,
    Chart,
    Gallery,
    Hint,
    PickedBatch,
    Section,
    Table,
    Terms,
    against_limit,
)
from dlspp_cli.report.page import Page
from dlspp_cli.report.pages.monitor_batch import Monitored, alarm_causes, alarm_times, batch_entry
from dlspp_cli.report.terms import meanings
from dlspp_cli.report.time_axis import TimeAxis
from dlspp_cli.report.trajectories import trajectories
from dlspp_cli.runtime.notes import Note, listing
from dlspp_cli.write import monitor as write
from dlspp_cli.write.forecasts import forecast_brief, latest_forecasts
from dlspp_cli.write.text import ColumnLists

_STATUSES = ("alarm", "unwatched", "unfinished", "normal")
#: In the order of the scores that `Watched` keeps.
_SCORES = ("Alarm level", "T²", "Q", "Combined index")
_TABLE = (
    "Click a batch to open it, or a heading to sort by it. The times, the cause and the kind are of the first alarm."
)
_CONTROL = "Single samples over a limit are expected, and raise no alarm."


def monitor_page(
    model: Model, runs: Sequence[RunningBatch], watched: Mapping[int, Watched], notes: Sequence[Note], source: str
) -> str:
    axis, batches = _axis(model, runs, watched), _worst_first(runs, watched)
    bands = [Band.normal(scaling.mean.T, scaling.scale.T) for scaling in model.baseline.scalings]
    entries = [batch_entry(model, batch, axis) for batch in batches]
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


def _axis(model: Model, runs: Sequence[RunningBatch], watched: Mapping[int, Watched]) -> TimeAxis:
    """It gives the unit and the wording. Each batch is drawn on its own clock."""
    roles = model.expected.roles if any(run.log.first_time is not None for run in runs) else Roles()
    paces = (np.ptp(one.clock) / (len(one.clock) - 1) for one in watched.values() if len(one.clock) > 1)
    times = np.arange(model.baseline.ends[-1]) * (model.alignment.clock.interval or next(paces, 1.0))
    return TimeAxis.of(roles, times, len(model.baseline.ends))


def _worst_first(runs: Sequence[RunningBatch], watched: Mapping[int, Watched]) -> list[Monitored]:
    batches, seen = [], Counter[str]()
    for place, run in enumerate(runs):
        seen[run.name] += 1
        batches.append(Monitored(run.name + f" ({seen[run.name]})" * (seen[run.name] > 1), run, watched.get(place)))
    return sorted(batches, key=lambda batch: (_STATUSES.index(batch.run.status), -batch.run.highest))


def _shared_notes(runs: Sequence[RunningBatch]) -> list[Note]:
    """A batch's own notes are on its card, and these point to them."""
    known = [run.name for run in runs if any(note.kind == "trained-on" for note in run.notes)]
    noted = [run.name for run in runs if any(note.kind != "trained-on" for note in run.notes)]
    trained = f"The model was trained on these batches, so they look more normal than new ones: {listing(known)}."
    odd = f"The data has gaps or other oddities, which opening the batch shows, in {listing(noted)}."
    return [Note("trained-on", "found", trained)] * bool(known) + [Note("odd-data", "found", odd)] * bool(noted)


def _worst_sentence(model: Model, batch: Monitored, axis: TimeAxis) -> str:
    alarm = batch.run.alarms[0]
    onset = alarm_times(batch, alarm, axis)[0].text.replace("\n", " ")
    return f"The worst is {batch.name}, from {onset}: {alarm_causes(model, alarm, axis)[0]}."


def _table(model: Model, batches: Sequence[Monitored], axis: TimeAxis) -> ColumnLists:
    table: ColumnLists = {
        "batch": [batch.name for batch in batches],
        "status": [batch.run.status for batch in batches],
        "severity": [against_limit(batch.run.highest) for batch in batches],
    }
    firsts = [batch.run.alarms[0] if batch.run.alarms else None for batch in batches]
    if any(firsts):
        times = [
            alarm_times(batch, first, axis) if first else (None, None)
            for batch, first in zip(batches, firsts, strict=True)
        ]
        table["onset"], table["alarm at"] = map(list, zip(*times, strict=True))
        table["likeliest cause"] = [first and alarm_causes(model, first, axis)[0] for first in firsts]
        table["kind"] = [first and first.kind for first in firsts]
        table["alarms"] = [len(batch.run.alarms) or None for batch in batches]
    if model.forecaster:
        table["latest forecast"] = [
            tuple(forecast_brief(model, one) for one in latest_forecasts(batch.run)) for batch in batches
        ]
    if any(batch.run.unscored for batch in batches):
        table["rows unscored"] = [batch.run.unscored or None for batch in batches]
    return table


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
