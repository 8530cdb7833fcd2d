"""A model and data in, scores out: from files many batches at a time, and from a stream as the rows arrive."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Ints
from dlspp_cli.monitor.alarms import Alarm
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch, Scored
from dlspp_cli.monitor.runs import Runs, is_one_run
from dlspp_cli.monitor.stack import stackable
from dlspp_cli.monitor.staleness import RECENT, Move, common_move
from dlspp_cli.pipeline.conditions import Conditions
from dlspp_cli.quality.forecasts import Forecast
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.load import as_batches
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.stream.rows import Arrival, Stream, is_line_stream
from dlspp_cli.runtime.notes import Note
from dlspp_cli.runtime.progress import advance

#: A stream remembers this many batches. The one that has been silent longest makes room for a new one.
OPEN_BATCHES = 1000


class Update(NamedTuple):
    """New scores, and the batches that will get no more. `order` puts the rows of `scored` back as they came.

    `notes` are about the whole input, and `troubles` about a line or a batch of a stream. `raised` has the
    new alarms, and `move` what the latest batches' alarms have in common, when that is first seen. `forecasts` are a
    stream's new ones.
    """

    scored: Sequence[Scored] = ()
    closed: Sequence[RunningBatch] = ()
    order: Sequence[int] = ()
    notes: Sequence[Note] = ()
    troubles: Sequence[Note] = ()
    raised: Sequence[Alarm] = ()
    move: Move | None = None
    forecasts: Sequence[Forecast] = ()

    @property
    def all_notes(self) -> list[Note]:
        """Those about the input, and those of the closed batches."""
        return [*self.notes, *(note for run in self.closed for note in run.notes)]


def watch_batches(
    model: Model,
    source: Any,
    reading: ReadSettings,
    finished: bool = False,
    outcomes: Any = None,
    stopped: Callable[[], bool] = lambda: False,
) -> Iterator[Update]:
    """Score whatever `read_batches` takes or gives. Unless the batches are known to be `finished`, they may not be.

    `outcomes` is a table that holds the conditions for any forecasts. Once `stopped`, it takes up no more batches.
    """
    recorded = as_batches(source, reading, model.expected)
    batches, absent = read_as_trained(recorded, reading, model.expected)
    conditions = Conditions.of_monitor(model, outcomes, reading, recorded)
    yield Update(notes=(*batches.notes, *conditions.notes))
    recent: deque[RunningBatch] = deque(maxlen=RECENT)
    done = 0
    for members in stackable(batches, lambda batch: batch.values.size):
        scored, closed = _score_whole(model, members, absent, conditions, finished)
        last_pieces = {piece.batch: piece for piece in scored}
        for run in closed:
            if (level := run.final_level) is not None:
                last = last_pieces[run.name]
                last.levels[-1], last.alarm[-1] = max(last.levels[-1], level), last.alarm[-1] or level > 1
        recent += closed
        yield Update(scored, closed, raised=[alarm for run in closed for alarm in run.alarms])
        advance("Scoring", (done := done + len(members)) / len(batches))
        if stopped() and done < len(batches):
            message = f"Stopped after {done:,} of {len(batches):,} batches. The rest were not scored."
            yield Update(notes=[Note("stopped", "changed", message)])
            break
    yield Update(move=common_move(list(recent)))


def _score_whole(
    model: Model, batches: list[Batch], absent: list[int], conditions: Conditions, finished: bool
) -> tuple[list[Scored], list[RunningBatch]]:
    """Those with an orderly clock are scored together. Any other may hold several runs, and goes by itself."""
    orderly = {place: batch for place, batch in enumerate(batches) if is_one_run(model, batch)}
    runs = [RunningBatch(model, batch.name, absent, conditions.of(batch.name)) for batch in orderly.values()]
    together = zip(RunningBatch.score_whole(runs, list(orderly.values()), finished) if runs else (), runs, strict=True)
    scored, closed = [], []
    for place, batch in enumerate(batches):
        if place in orderly:
            piece, run = next(together)
            scored.append(piece)
            closed.append(run)
            continue
        own = Runs(model, batch.name, absent, conditions.of(batch.name), in_order=True)
        scored += [piece for piece, _ in own.take(batch, np.arange(len(batch.values)))]
        own.skip_waiting()
        closed += [*own.ended, own.run]
        for run in (*own.ended, own.run) if finished else ():
            run.finish()
    return scored, closed


def is_live(model: Model, sources: Sequence[str], reading: ReadSettings) -> bool:
    """Whether the input is rows on standard input, which can be answered as they come."""
    return list(sources) == ["-"] and is_line_stream(model.expected, reading)


def watch_stream(model: Model, reading: ReadSettings, finished: bool = False, outcomes: Any = None) -> Iterator[Update]:
    """Score the rows on standard input until it ends."""
    conditions = Conditions.of_monitor(model, outcomes, reading)
    yield Update(notes=conditions.notes)
    stream = Stream(model.expected, reading)
    open_batches = _OpenBatches(model, stream, conditions, finished)
    yield from map(open_batches.take, stream)
    yield open_batches.close()


class _OpenBatches:
    """The batches of a stream that may get more rows, in the order in which they began."""

    def __init__(self, model: Model, stream: Stream, conditions: Conditions, finished: bool) -> None:
        self._model, self._stream, self._conditions, self._finished = model, stream, conditions, finished
        self._names: dict[str, Runs] = {}
        self._last_line: dict[str, int] = {}
        self._recent: deque[RunningBatch] = deque(maxlen=RECENT)
        self._latest, self._early_skips = "", 0
        self._warned = self._moved = False

    def take(self, arrival: Arrival) -> Update:
        lines, names = np.array(arrival.lines, np.intp), [piece.name for piece in arrival.pieces]
        owners = np.repeat(np.arange(len(names)), [len(piece.values) for piece in arrival.pieces])
        scored: list[tuple[Scored, Ints]] = []
        closed: list[RunningBatch] = []
        troubles: list[Note] = []
        for place, piece in enumerate(arrival.pieces):
            runs, own = self._runs(piece.name), lines[owners == place]
            known, self._last_line[piece.name] = len(runs.run.notes), int(own[-1])
            scored += runs.take(piece, own)
            troubles += [note for run in (*runs.ended, runs.run) for note in run.notes][known:]
            self._recent += [*runs.ended, runs.run][1:]
            closed, runs.ended = closed + runs.ended, []
        troubles += self._count_skipped(arrival.skipped, lines, [names[owner] for owner in owners])
        closed += self._make_room(troubles)
        order = np.argsort(np.concatenate([own for _, own in scored])).tolist() if len(scored) > 1 else ()
        raised = [alarm for piece, _ in scored for alarm in piece.raised] + self._finish(closed)
        pieces = [piece for piece, _ in scored]
        news = _new_forecasts([*closed, *(self._names[name].run for name in names if name in self._names)])
        return Update(pieces, closed, order, arrival.notes, troubles, raised, self._move() if raised else None, news)

    def close(self) -> Update:
        troubles: list[Note] = []
        closed = [self._close(name, troubles) for name in list(self._names)]
        raised = self._finish(closed)
        return Update((), closed, troubles=troubles, raised=raised, move=self._move(), forecasts=_new_forecasts(closed))

    def _runs(self, name: str) -> Runs:
        if name not in self._names:
            self._names[name] = Runs(self._model, name, self._stream.absent, self._conditions.of(name), in_order=False)
            self._recent.append(run := self._names[name].run)
            run.skipped, self._early_skips = self._early_skips, 0
        return self._names[name]

    def _count_skipped(self, skipped: dict[int, str], lines: Ints, names: list[str]) -> list[Note]:
        """A line that cannot be read may not name its batch, so it counts for that of the line before."""
        order, notes = lines.argsort(), []
        in_turn = [self._latest, *(names[place] for place in order)]
        for line, why in sorted(skipped.items()):
            notes.append(Note("skipped-line", "found", f"Skipped line {line:,}: {why}."))
            if name := in_turn[lines.searchsorted(line, sorter=order)] or in_turn[min(1, len(order))]:
                self._names[name].run.skip(notes[-1].message)
            else:
                self._early_skips += 1
        self._latest = in_turn[-1]
        return notes

    def _make_room(self, troubles: list[Note]) -> list[RunningBatch]:
        if len(self._names) <= OPEN_BATCHES:
            return []
        if not self._warned:
            self._warned = True
            message = f"Only the last {OPEN_BATCHES:,} batches are remembered; an older one that goes on starts afresh."
            troubles.append(Note("forgotten", "changed", message))
        silent = sorted(self._last_line, key=self._last_line.__getitem__)[:-OPEN_BATCHES]
        return [self._close(name, troubles) for name in silent]

    def _close(self, name: str, troubles: list[Note]) -> RunningBatch:
        del self._last_line[name]
        self._stream.forget(name)
        runs = self._names.pop(name)
        known = len(runs.run.notes)
        runs.skip_waiting()
        troubles += runs.run.notes[known:]
        return runs.run

    def _finish(self, closed: list[RunningBatch]) -> list[Alarm]:
        return [alarm for run in closed for alarm in run.finish()] if self._finished else []

    def _move(self) -> Move | None:
        move = None if self._moved else common_move(list(self._recent))
        self._moved |= move is not None
        return move


def _new_forecasts(runs: Sequence[RunningBatch]) -> list[Forecast]:
    return [forecast for run in runs if run.forecasting for forecast in run.forecasting.news()]
