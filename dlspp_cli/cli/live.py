"""Printing the monitor's scores as they come."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dlspp_cli.cli.messages import printable, tell, tell_notes
from dlspp_cli.cli.output import chosen_format, print_text, show
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.pipeline.monitor import Update
from dlspp_cli.runtime.notes import Note, counted
from dlspp_cli.write.alarms import alarm_sentence
from dlspp_cli.write.forecasts import forecast_sentence
from dlspp_cli.write.monitor import JsonDocument, monitor_headline, monitor_summary, move_note
from dlspp_cli.write.samples import CsvLines, SampleScores, TerminalLines

_NOTES_TOLD = 5


@contextmanager
def ending_input_on_signals(live: bool, saving: bool) -> Iterator[list[int]]:
    """A service manager or a closed terminal ends the input, and must leave the JSON and the output folder complete.
    So does Ctrl-C on a live stream, which has no other end. Gives the signals that came.
    """
    caught: list[int] = []

    def end_input(number: int, _: object) -> None:
        caught.append(number)
        if sys.stdin:
            _end_input()

    names = ["SIGINT"] * live + ["SIGTERM", "SIGHUP"] * (live or saving)
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    # One that the user had ignored, as nohup does, stays so.
    usual = {
        number: signal.signal(number, end_input) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield caught
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _end_input() -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())


class ScorePrinter:
    """On a live stream it keeps nothing that grows. `failed` says whether a batch has alarmed or gone unwatched."""

    def __init__(self, model: Model, format: str | None, live: bool, model_file: str) -> None:
        self._model, self._model_file = model, model_file
        self._format, self._live = chosen_format(format), live
        self._lines = (
            TerminalLines(model.limits, printable, model.expected.roles.cuts)
            if self._format == "table"
            else CsvLines(model.limits)
        )
        self._json, self._header = JsonDocument(model), self._lines.header
        self._runs: list[RunningBatch] = []
        self._notes: list[Note] = []
        self.failed = False

    def add(self, update: Update) -> None:
        self._notes += update.notes
        tell_notes(update.notes)
        unwatched = [run for run in update.closed if run.status == "unwatched"]
        self.failed |= bool(update.raised or unwatched)
        if update.move:
            self._notes.append(move_note(self._model, update.move, self._model_file))
        if self._format == "json":
            self._print("".join(map(self._json.add, update.closed)))
        elif update.scored and (self._format == "csv" or self._live):
            self._print(self._header + self._lines.text(map(SampleScores.of, update.scored), update.order))
            self._header = ""
        if not self._live:
            self._runs += update.closed
            return
        for note in update.troubles:
            tell(note.message, "yellow")
        self._announce(update)
        for run in unwatched:
            tell(f"Batch {run.name} is unwatched: {counted(run.unscored, 'row')} went unscored.", "red")
        if update.move:
            self._tell_move()

    def close(self) -> None:
        if self._format == "json":
            self._print(self._json.close(self._notes))
        if self._live:
            return
        troubles = [note.message for run in self._runs for note in run.notes]
        for message in troubles[:_NOTES_TOLD]:
            tell(message, "yellow")
        if len(troubles) > _NOTES_TOLD:
            tell(f"--format json lists {len(troubles) - _NOTES_TOLD:,} more such notes.", "yellow")
        if self._format == "table":
            show(monitor_summary(self._model, self._runs))
        else:
            tell(monitor_headline(self._runs))
        self._tell_move()

    def _announce(self, update: Update) -> None:
        """Rows may come many at a time. Each batch's alarms and forecasts are told in the order of its rows."""
        model, places = self._model, {piece.batch: place for place, piece in enumerate(update.scored)}
        events: list[tuple[str, int, str, str | None]] = [
            *((one.batch, one.raised, alarm_sentence(model, one), "red") for one in update.raised),
            *(
                (one.batch, one.sample, forecast_sentence(model, one), "yellow" if one.doubt else None)
                for one in update.forecasts
            ),
        ]
        for *_, message, colour in sorted(events, key=lambda event: (places.get(event[0], -1), event[:2])):
            tell(message, colour)

    def _tell_move(self) -> None:
        for note in self._notes:
            if note.kind == "process-moved":
                tell(f"{note.message} {note.remedy}", "yellow")

    def _print(self, text: str) -> None:
        """A stream that nobody reads any more would never end."""
        if not print_text(text) and self._live:
            _end_input()
