"""`dlspp monitor`."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dlspp_cli.cli.folder import Folder
from dlspp_cli.cli.messages import clear_progress, printable, tell, tell_notes
from dlspp_cli.cli.options import ARGUMENTS, LIMITS, Option
from dlspp_cli.cli.output import chosen_format, grid, show
from dlspp_cli.notes import Note
from dlspp_cli.settings import ReadSettings

if TYPE_CHECKING:
    from dlspp_cli.monitor.model import Model
    from dlspp_cli.monitor.watch import Watch
    from dlspp_cli.pipeline.monitor import Update

EXAMPLES = [
    "dlspp fit sample_data/fermenter.csv -o fermenter.model",
    "dlspp monitor fermenter.model sample_data/faulty.csv -o out",
    "dlspp monitor fermenter.model - < sample_data/faulty.csv",
]
_FILES = ("samples.csv", "alarms.csv", "batches.json", "report.html")
_MODEL = Option("", "MODEL", ARGUMENTS, "A model file from dlspp fit.", Path)
_FAIL = Option("--fail-on-alarm", "", LIMITS, "Exit with 3 if a batch alarms.", bool)
#: The model names the variables.
_READING = [field.name for field in fields(ReadSettings) if field.name != "variables"]
_ALARM_EXIT = 3
_NOTES_TOLD = 5


def monitor(
    model: Annotated[Path, _MODEL],
    data: list[str],
    reading: Annotated[ReadSettings, *_READING],
    fail_on_alarm: Annotated[bool, _FAIL] = False,
    output: Path | None = None,
    format: str | None = None,
) -> None:
    """With - as DATA, each row is answered as it arrives. To follow a growing file from its header on, run
    `tail -n +1 -f run.csv | dlspp monitor MODEL -`.
    """
    from dlspp_cli.monitor.store import read_model
    from dlspp_cli.pipeline.monitor import expected_by, watch_batches, watch_stream
    from dlspp_cli.read.stream.rows import is_line_stream
    from dlspp_cli.write.files import require_writable

    folder = output and Folder(output, data, *_FILES)
    require_writable([output / name for name in _FILES] if output else [], [model])
    fitted = read_model(model)
    live = list(map(str, data)) == ["-"] and is_line_stream(expected_by(fitted), reading)
    printer = _Printer(fitted, chosen_format(format), live)
    keeper = folder and _Keeper(fitted, folder)
    updates = watch_stream(fitted, reading) if live else watch_batches(fitted, data, reading)
    with _ending_input_on_interrupt(live) as interrupts:
        for update in updates:
            printer.add(update)
            if keeper:
                keeper.add(update)
    printer.close()
    if keeper:
        keeper.write(printer.notes)
    if fail_on_alarm and printer.alarmed:
        raise typer.Exit(_ALARM_EXIT)
    if interrupts:
        raise KeyboardInterrupt


@contextmanager
def _ending_input_on_interrupt(live: bool) -> Iterator[list[int]]:
    """Ctrl-C is how a live stream ends, so it must leave the JSON and the output folder complete."""
    interrupts: list[int] = []

    def end_input(number: int, _: object) -> None:
        interrupts.append(number)
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    usual = signal.signal(signal.SIGINT, end_input if live else signal.getsignal(signal.SIGINT))
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, usual)


class _Printer:
    """Prints results as they come. On a live stream it keeps nothing that grows."""

    def __init__(self, model: "Model", format: str, live: bool) -> None:
        from dlspp_cli.write import monitor as write

        self._write, self._format, self._live = write, format, live
        self._lines = write.SampleLines(model, printable if format == "table" else None)
        self._json, self._header = write.JsonDocument(), self._lines.header
        self._watches: list[Watch] = []
        self.notes: list[Note] = []
        self.alarmed = False

    def add(self, update: "Update") -> None:
        self.notes += update.notes
        tell_notes(update.notes)
        alarms = [alarm for scored in update.scored for alarm in scored.raised]
        self.alarmed |= bool(alarms)
        if self._format == "json":
            _print(map(self._json.add, update.closed))
        elif update.scored and (self._format == "csv" or self._live):
            _print([self._header, self._lines.text(update.scored, update.order)])
            self._header = ""
        if not self._live:
            self._watches += update.closed
            return
        for note in update.troubles:
            tell(note.message, "yellow")
        for alarm in alarms:
            tell(self._write.alarm_sentence(alarm), "red")

    def close(self) -> None:
        if self._format == "json":
            _print([self._json.close(self.notes)])
        if self._live:
            return
        troubles = [note.message for watch in self._watches for note in watch.notes]
        for message in troubles[:_NOTES_TOLD]:
            tell(message, "yellow")
        if len(troubles) > _NOTES_TOLD:
            tell(f"--format json lists {len(troubles) - _NOTES_TOLD:,} more such notes.", "yellow")
        headline = self._write.monitor_headline(self._watches)
        if self._format == "table":
            show([grid(self._write.batch_summary(self._watches)), "", headline])
        else:
            tell(headline)


class _Keeper:
    """Keeps what the output folder needs."""

    def __init__(self, model: "Model", folder: Folder) -> None:
        from dlspp_cli.report.monitor import Gallery
        from dlspp_cli.write.monitor import SampleLines

        self._model, self._folder = model, folder
        self._lines, self._gallery = SampleLines(model), Gallery()
        self._text = [self._lines.header]
        self._watches: list[Watch] = []

    def add(self, update: "Update") -> None:
        self._text.append(self._lines.text(update.scored, update.order))
        self._gallery.add(update.scored, update.closed)
        self._watches += update.closed

    def write(self, notes: list[Note]) -> None:
        from dlspp_cli.report.monitor import monitor_page
        from dlspp_cli.write.monitor import JsonDocument, alarm_table
        from dlspp_cli.write.text import csv_text

        document = JsonDocument()
        self._folder.write(
            "".join(self._text),
            csv_text(alarm_table(self._watches)),
            "".join(map(document.add, self._watches)) + document.close(notes),
            monitor_page(self._model, self._watches, self._gallery, notes, self._folder.source),
        )


def _print(pieces: Iterable[str]) -> None:
    if sys.stdout.isatty():
        clear_progress()
    sys.stdout.writelines(pieces)
    sys.stdout.flush()
