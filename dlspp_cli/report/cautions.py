"""Which notes change the meaning of an answer, and so belong beside it."""

from collections.abc import Sequence
from typing import NamedTuple

from dlspp_cli.runtime.notes import Note

#: These are always shown, and in this order: above all, whatever was left out.
_FOREMOST = (
    *("process-moved", "set-aside", "cut-short", "missing-batch", "endless", "two-runs", "wild-time", "long-pause"),
    *("excluded", "missing-variable", "absent-variables", "constant", "few-batches", "one-phase", "partial-batch"),
    *("far-outcome", "no-outcome", "no-value", "no-conditions", "constants", "namesakes"),
    *("unclear", "thinned"),
)
#: Tidying that keeps every batch and variable, details that another note sums up, and what a monitor allows for.
_ROUTINE = {
    *("unordered", "repeats", "copies", "late-repeats", "clock-gaps", "resampled", "aligned", "footer", "pickle"),
    *("gaps", "groups", "drift-allowed"),
}
_ENOUGH = 5


class Cautions(NamedTuple):
    """`more` are left to the notes at the end of the page."""

    shown: list[Note]
    more: int


def cautions(notes: Sequence[Note]) -> Cautions:
    foremost = [note for kind in _FOREMOST for note in notes if note.kind == kind]
    others = [note for note in notes if note.level != "assumed" and note.kind not in (*_FOREMOST, *_ROUTINE)]
    shown = foremost + others[: max(_ENOUGH - len(foremost), 0)]
    return Cautions(shown, len(foremost) + len(others) - len(shown))
