"""Which notes change the meaning of an answer, and so belong beside it."""

from collections.abc import Sequence

from dlspp_cli.runtime.notes import Note

#: Tidying that leaves every batch and variable in the answer, and what a monitor already allows for.
_ROUTINE = {
    "unordered",
    "repeats",
    "copies",
    "late-repeats",
    "clock-gaps",
    "resampled",
    "aligned",
    "footer",
    "pickle",
    "groups",
    "drift-allowed",
}
_WEIGHTY_ASSUMPTIONS = {"few-batches", "one-phase", "partial-batch"}
_FIRST = ("process-moved", "set-aside", "cut-short", "missing-batch", "endless", "excluded", "unclear", "thinned")


def cautions(notes: Sequence[Note]) -> list[Note]:
    """What was left out comes first."""
    weighty = [
        note
        for note in notes
        if note.kind in _WEIGHTY_ASSUMPTIONS or (note.level != "assumed" and note.kind not in _ROUTINE)
    ]
    return sorted(weighty, key=lambda note: _FIRST.index(note.kind) if note.kind in _FIRST else len(_FIRST))
