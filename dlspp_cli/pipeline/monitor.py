"""A model and data in, scores out: from files a batch at a time, and from a stream as the rows arrive."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch, Scored
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.stream.rows import Arrival, Stream, is_line_stream
from dlspp_cli.runtime.notes import Note
from dlspp_cli.runtime.progress import advance

#: A stream remembers this many batches. The one that has been silent longest makes room for a new one.
OPEN_BATCHES = 1000
#: A pause of this many normal batches' durations is taken for a wrong time.
_HORIZON = 10


class Update(NamedTuple):
    """New scores, and the batches that will get no more. `order` puts the rows of `scored` back as they came.

    `notes` are about the whole input, and `troubles` about a line or a batch of a stream.
    """

    scored: Sequence[Scored] = ()
    closed: Sequence[RunningBatch] = ()
    order: Sequence[int] = ()
    notes: Sequence[Note] = ()
    troubles: Sequence[Note] = ()

    @property
    def all_notes(self) -> list[Note]:
        """Those about the input, and those of the closed batches."""
        return [*self.notes, *(note for run in self.closed for note in run.notes)]


def watch_batches(model: Model, source: Any, reading: ReadSettings) -> Iterator[Update]:
    """Score whatever `read_batches` takes or gives. The batches may be unfinished."""
    batches, absent = read_as_trained(source, reading, model.expected)
    yield Update(notes=batches.notes)
    for done, batch in enumerate(batches, 1):
        run = RunningBatch(model, batch.name, absent)
        yield Update([run.score(batch)], [run])
        advance("Scoring", done / len(batches))


def is_live(model: Model, sources: Sequence[str], reading: ReadSettings) -> bool:
    """Whether the input is rows on standard input, which can be answered as they come."""
    return list(sources) == ["-"] and is_line_stream(model.expected, reading)


def watch_stream(model: Model, reading: ReadSettings) -> Iterator[Update]:
    """Score the rows on standard input until it ends."""
    alignment = model.alignment
    stream = Stream(model.expected, reading, _HORIZON * (alignment.longest + 1) * (alignment.clock.interval or inf))
    open_batches = _OpenBatches(model, stream)
    yield from map(open_batches.take, stream)
    yield Update(closed=list(open_batches.runs.values()))


class _OpenBatches:
    """The batches of a stream that may get more rows, in the order in which they began."""

    def __init__(self, model: Model, stream: Stream) -> None:
        self._model, self._stream = model, stream
        self.runs: dict[str, RunningBatch] = {}
        self._last_line: dict[str, int] = {}
        self._warned = False

    def take(self, arrival: Arrival) -> Update:
        scored, troubles, rows = [], list(arrival.skipped), 0
        for piece in arrival.pieces:
            if piece.name not in self.runs:
                self.runs[piece.name] = RunningBatch(self._model, piece.name, self._stream.absent)
            run, rows = self.runs[piece.name], rows + len(piece.values)
            known, self._last_line[piece.name] = len(run.notes), arrival.lines[rows - 1]
            scored.append(run.score(piece))
            troubles += run.notes[known:]
        closed = self._make_room()
        if closed and not self._warned:
            self._warned = True
            message = f"Only the last {OPEN_BATCHES:,} batches are remembered; an older one that goes on starts afresh."
            troubles.append(Note("forgotten", "changed", message))
        order = np.argsort(arrival.lines).tolist() if len(scored) > 1 else ()
        return Update(scored, closed, order, arrival.notes, troubles)

    def _make_room(self) -> list[RunningBatch]:
        if len(self.runs) <= OPEN_BATCHES:
            return []
        silent = sorted(self._last_line, key=self._last_line.__getitem__)[:-OPEN_BATCHES]
        for name in silent:
            del self._last_line[name]
            self._stream.forget(name)
        return [self.runs.pop(name) for name in silent]
