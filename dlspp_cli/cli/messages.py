"""Standard error: notes, errors and progress. rich is imported only when a bar is drawn."""

import errno
import os
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

import typer

from dlspp_cli.runtime.notes import Note, counted
from dlspp_cli.runtime.progress import reporting_to

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_AFTER = 0.5
_ESTIMATE_AFTER = 2.0
_WORTH_ESTIMATING = 8.0

_CONTROLS = [*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: repr(chr(code))[1:-1] for code in _CONTROLS}


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer a terminal."""
    return text.translate(_VISIBLE)


def tell(message: str, colour: str | None = None) -> None:
    """One message on standard error."""
    _display.clear()
    text = printable(message)
    if sys.stderr is None:
        return
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        text = textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
        if not os.environ.get("NO_COLOR"):
            text = typer.style(text, fg=colour, dim=colour is None)
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError as error:
        give_up_on(sys.stderr, error)


def give_up_on(stream: TextIO, error: OSError) -> None:
    """A pipe or terminal that has closed is no failure. Any other error, such as a full disk, is."""
    if not isinstance(error, BrokenPipeError) and error.errno != errno.EIO:
        raise error
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python complains again as it shuts down


def tell_notes(notes: Iterable[Note]) -> None:
    """A line on what was assumed and one on what was changed. `dlspp inspect` lists the rest."""
    notes = list(notes)
    for level, colour in (("assumed", None), ("changed", "yellow")):
        if messages := [note.message for note in notes if note.level == level]:
            tell(" ".join(messages), colour)


class _Display:
    """Shows a bar on a terminal once work has lasted a moment, and says anywhere how long a long task will take."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._task, self._share, self._began, self._estimated = "", 0.0, 0.0, False

    def __call__(self, task: str, share: float) -> None:
        now = time.monotonic()
        if task != self._task or share < self._share:
            self.clear()
            self._task, self._began, self._estimated = task, now, False
        self._share, elapsed = share, now - self._began
        if elapsed > _ESTIMATE_AFTER and share > 0 and not self._estimated:
            self._estimated = True
            if (left := elapsed * (1 - share) / share) > _WORTH_ESTIMATING:
                tell(f"{task}: roughly {_duration(left)} to go.")
        if share >= 1:
            self.clear()
        elif elapsed > _BAR_AFTER and sys.stderr.isatty():
            self._draw(task, share)

    def _draw(self, task: str, share: float) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(task, total=1.0)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=share)

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(5 * round(seconds / 5), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else counted(round(seconds / 3600), "hour")


_display = _Display()
clear_progress = _display.clear


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the progress of the work inside."""
    try:
        with reporting_to(_display):
            yield
    finally:
        _display.clear()
