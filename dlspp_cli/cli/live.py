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
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write.monitor import JsonDocument, alarm_sentence, batch_summary, monitor_headline
from dlspp_cli.write.samples import CsvLines, SampleScores, TerminalLines

_NOTES_TOLD = 5


@contextmanager
def ending_input_on_interrupt(live: bool) -> Iterator[list[int]]:
    """Ctrl-C is how a live stream ends, so it must leave the JSON and the output folder complete."""
    interrupts: list[int] = []

    def end_input(number: int, _: object) -> None:
        interrupts.append(number)
        _end_input()

    usual = signal.signal(signal.SIGINT, end_input if live else signal.getsignal(signal.SIGINT))
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, usual)


def _end_input() -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())


class ScorePrinter:
    """On a live stream it keeps nothing that grows."""

    def __init__(self, model: Model, format: str | None, live: bool) -> None:
        self._format, self._live = chosen_format(format), live
        self._lines = TerminalLines(model.limits, printable) if self._format == "table" else CsvLines(model.limits)
        self._json, self._header = JsonDocument(), self._lines.header
        self._runs: list[RunningBatch] = []
        self._notes: list[Note] = []
        self.alarmed = False

    def add(self, update: Update) -> None:
        self._notes += update.notes
        tell_notes(update.notes)
        alarms = [alarm for scored in update.scored for alarm in scored.raised]
        self.alarmed |= bool(alarms)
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
        for alarm in alarms:
            tell(alarm_sentence(alarm), "red")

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
            show([batch_summary(self._runs), "", monitor_headline(self._runs)])
        else:
            tell(monitor_headline(self._runs))

    def _print(self, text: str) -> None:
        """A stream that nobody reads any more would never end."""
        if not print_text(text) and self._live:
            _end_input()
