"""Numbers that loggers write in place of a missing value, where --missing does not name them."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

_NINES = (999, 999.9, 999.99, 999.25, 9999, 9999.9, 9999.99, 99999, 999999, 9999999)
_CODES = np.array([*_NINES, 32767, 32768, 65535, 2**31 - 1, 2**31, 2**32 - 1])
_HUGE = 1e20
#: A variable with more different values that might be codes is simply on that scale.
_MOST_CODES = 3


def may_be_code(values: Floats) -> Mask:
    """Whether each value is a well-known code, of either sign, and perhaps in single precision."""
    sizes = np.abs(values)
    found = sizes >= _HUGE
    for code in _CODES[np.fmax.reduce(sizes, axis=None, initial=0) >= 0.999 * _CODES]:
        found |= (sizes == code) | (sizes == float(np.float32(code)))
    return found


def code_notes(batches: Batches, suspects: Collection[str] | None) -> Iterator[Note]:
    """A note for each variable that holds a code far from its other values.

    Only `suspects` are searched: the variables whose least or greatest value may be a code. None if that is not known.
    """
    if suspects is None:
        parts = batches.cube.chunks() if batches.cube else (batch.values.T[None] for batch in batches)
        edges = np.array([edge.reduce(part, axis=(0, 2)) for part in parts for edge in (np.fmin, np.fmax)])
        suspects = {batches.variables[column] for column in np.flatnonzero(may_be_code(edges).any(axis=0))}
    searches = {column: _Search() for column, name in enumerate(batches.variables) if name in suspects}
    for batch in batches if searches else ():
        for column, search in searches.items():
            search.add(batch.name, batch.values[:, column])
    for column, search in searches.items():
        if codes := search.far_codes():
            count, (name, row) = sum(search.counts[code] for code in codes), search.firsts[codes[0]]
            message = (
                f"{batches.variables[column]} holds {listing(f'{code:g}' for code in codes)} in "
                f"{counted(count, 'row')}, first in row {row + 1:,} of {name}, far from its other values "
                f"({search.low:g} to {search.high:g})."
            )
            option = ",".join(repr(code).removesuffix(".0") for code in codes)
            remedy = f"If that stands for a missing value, add --missing={option}; if it is a reading, --missing=none."
            yield Note("code", "found", message, remedy)


def is_far_code(values: Floats) -> Mask:
    """Whether each of one column's values is a code that lies far from the rest."""
    search = _Search()
    search.add("", values)
    return np.isin(values, search.far_codes())


def refuse_codes(batches: Batches) -> None:
    """One such value would outweigh all the rest. It is not guessed away, as a model must know its codes."""
    if note := next((note for note in batches.notes if note.kind == "code"), None):
        raise DlsppError(note.message, note.remedy)


def split_off_codes(batches: Batches) -> tuple[Batches, list[Note]]:
    """The batches without what `refuse_codes` goes by, and those notes."""
    others = tuple(note for note in batches.notes if note.kind != "code")
    return replace(batches, notes=others), [note for note in batches.notes if note.kind == "code"]


class _Search:
    """One variable's possible codes, and the range of its other values."""

    def __init__(self) -> None:
        self.low, self.high = np.inf, -np.inf
        self.counts: dict[float, int] = {}
        self.firsts: dict[float, tuple[str, int]] = {}

    def add(self, batch: str, values: Floats) -> None:
        coded = may_be_code(values)
        self.low = float(np.fmin.reduce(values[~coded], initial=self.low))
        self.high = float(np.fmax.reduce(values[~coded], initial=self.high))
        if len(self.counts) <= 2 * len(_CODES):
            for code in np.unique(values[coded])[: 2 * len(_CODES)].tolist():
                self.counts[code] = self.counts.get(code, 0) + int((values == code).sum())
                self.firsts.setdefault(code, (batch, int((values == code).argmax())))

    def far_codes(self) -> list[float]:
        codes = [code for code in self.counts if self.low <= self.high and self._is_far(code)]
        return codes if len(codes) <= _MOST_CODES else []

    def _is_far(self, code: float) -> bool:
        distance = max(self.low - code, code - self.high)
        wrong_sign = code < 0 and self.low > code / 10
        return distance > abs(code) / 2 and (distance > self.high - self.low or wrong_sign)
