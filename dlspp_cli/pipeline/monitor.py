"""A model and data in, scores out: from files a batch at a time, and from a stream as the rows arrive."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from dlspp_cli.batches import Batch, Batches
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.timeline import Indicator
from dlspp_cli.monitor.watch import Scored, Watch
from dlspp_cli.notes import Note
from dlspp_cli.progress import advance
from dlspp_cli.read import read_batches
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.spelling.labels import step_numbers
from dlspp_cli.read.stream.rows import Arrival, Stream
from dlspp_cli.settings import ReadSettings

#: A stream remembers this many batches. The one that has been silent longest makes room for a new one.
OPEN_BATCHES = 1000
#: A pause of this many normal batches' durations is taken for a wrong time.
_HORIZON = 10


class Update(NamedTuple):
    """New scores, and the batches that will get no more. `order` puts the rows of `scored` back as they came.

    `notes` are about the whole input, and `troubles` about a line or a batch of a stream.
    """

    scored: Sequence[Scored] = ()
    closed: Sequence[Watch] = ()
    order: Sequence[int] = ()
    notes: Sequence[Note] = ()
    troubles: Sequence[Note] = ()

    @property
    def all_notes(self) -> list[Note]:
        """Those about the input, and those of the closed batches."""
        return [*self.notes, *(note for watch in self.closed for note in watch.notes)]


def expected_by(model: Model) -> Expected:
    guide = model.timeline.guide
    indicator = model.variables[guide.column] if isinstance(guide, Indicator) else None
    return Expected(model.roles, model.variables, model.units, model.missing, model.timeline.steps, indicator)


def watch_batches(model: Model, source: Any, reading: ReadSettings) -> Iterator[Update]:
    """Score whatever `read_batches` takes or gives. The batches may be unfinished."""
    expected = expected_by(model)
    batches = source if isinstance(source, Batches) else read_batches(source, reading, expected)
    unasked = [name for name, role in batches.roles.unused if role == "not asked for"]
    places, notes = expected.columns(batches.variables, batches.units, unasked)
    expected.require_steps(batches.roles.step)
    roles, steps = batches.roles, step_numbers(batches.steps, expected.steps)
    on_clock = expected.shares_clock(roles.time, roles.timestamps or roles.time_of_day)
    columns, absent = [place or 0 for place in places], [own for own, place in enumerate(places) if place is None]
    yield Update(notes=[*batches.notes, *notes])
    for done, batch in enumerate(batches, 1):
        values = batch.values.take(columns, axis=1)
        values[:, absent] = np.nan
        own_steps = steps[batch.steps] if expected.steps else None
        watch = Watch(model, batch.name, absent)
        yield Update([watch.score(Batch(batch.name, values, batch.time if on_clock else None, own_steps))], [watch])
        advance("Scoring", done / len(batches))


def watch_stream(model: Model, reading: ReadSettings) -> Iterator[Update]:
    """Score the rows on standard input until it ends."""
    timeline = model.timeline
    stream = Stream(expected_by(model), reading, _HORIZON * (timeline.longest + 1) * (timeline.clock.interval or inf))
    running = _Running(model, stream)
    yield from map(running.take, stream)
    yield Update(closed=list(running.watches.values()))


class _Running:
    """The batches of a stream that may get more rows, in the order in which they began."""

    def __init__(self, model: Model, stream: Stream) -> None:
        self._model, self._stream = model, stream
        self.watches: dict[str, Watch] = {}
        self._last_line: dict[str, int] = {}
        self._warned = False

    def take(self, arrival: Arrival) -> Update:
        scored, troubles, rows = [], list(arrival.skipped), 0
        for piece in arrival.pieces:
            if piece.name not in self.watches:
                self.watches[piece.name] = Watch(self._model, piece.name, self._stream.absent)
            watch, rows = self.watches[piece.name], rows + len(piece.values)
            known, self._last_line[piece.name] = len(watch.notes), arrival.lines[rows - 1]
            scored.append(watch.score(piece))
            troubles += watch.notes[known:]
        closed = self._make_room()
        if closed and not self._warned:
            self._warned = True
            message = f"Only the last {OPEN_BATCHES:,} batches are remembered; an older one that goes on starts afresh."
            troubles.append(Note("forgotten", "changed", message))
        order = np.argsort(arrival.lines).tolist() if len(scored) > 1 else ()
        return Update(scored, closed, order, arrival.notes, troubles)

    def _make_room(self) -> list[Watch]:
        if len(self.watches) <= OPEN_BATCHES:
            return []
        silent = sorted(self._last_line, key=self._last_line.__getitem__)[:-OPEN_BATCHES]
        for name in silent:
            del self._last_line[name]
            self._stream.forget(name)
        return [self.watches.pop(name) for name in silent]
