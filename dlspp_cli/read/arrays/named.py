"""Files that hold several named arrays: which is the data, and which name its variables, batches and times."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from dlspp_cli.read.spelling.labels import number_label
from dlspp_cli.read.spelling.names import require
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing


class Entry(NamedTuple):
    """An array that is not loaded yet. "text" loads as strings.

    A "cell" loads as a list of matrices or, if it has two axes, as a grid of vectors. MATLAB's own objects are
    "matlab", and a field of another length than the rest of its batch is "unfit".
    """

    kind: Literal["numbers", "text", "cell", "records", "objects", "matlab", "unfit"]
    shape: tuple[int, ...]
    load: Callable[[], Any]


@dataclass(frozen=True)
class NamedArray:
    """The data, with what its file says of it. `label` names it if it is one batch."""

    source: str
    label: str
    data: Entry
    variables: Sequence[str] | None = None
    batches: Sequence[str] | None = None
    time: Any = None
    notes: tuple[Note, ...] = ()
    units: Sequence[str] | None = None


_VARIABLES = r"(?i)(.*\.)?({key}_?)?((var|variable|tag|col|column|feature|signal)s?(_?(names?|labels?))?|names)"
_BATCHES = r"(?i)(.*\.)?((batch|run|lot)(e?s|_?(names?|ids?|labels?))|{key}_?names)"
_UNITS = r"(?i)(.*\.)?((var|variable|tag)_?)?units?"
_TIME = r"(?i)(.*\.)?(times?|t|timestamps?)"


def choose_array(source: str, label: str, entries: Mapping[str, Entry], key: str | None) -> NamedArray:
    """The array that `key` names, or the only one that can be the data."""
    times = [name for name, entry in entries.items() if re.fullmatch(_TIME, name) and entry.kind in ("numbers", "cell")]
    times = [name for name in times if name != "T" and name != key] if len(entries) > 1 else []
    others = {name: entry for name, entry in entries.items() if name not in times}
    if not key and _is_an_array_a_batch(others):
        names = [name for name, entry in others.items() if entry.kind == "numbers"]
        cell = Entry("cell", (len(names),), lambda: [others[name].load() for name in names])
        return NamedArray(source, label, cell, _texts(entries, _VARIABLES.format(key="")), names)
    name = require(key, list(entries), "array", "--key") if key else _evident(source, others)
    data = entries[name]
    if data.kind == "matlab":
        raise _matlab_objects(source)
    if data.kind in ("objects", "text", "unfit"):
        raise not_numbers(f"{name} in {source}", data.kind == "objects")
    own = re.escape(name.rpartition(".")[2])
    variables, batches = _texts(entries, _VARIABLES.format(key=own)), _texts(entries, _BATCHES.format(key=own), True)
    units = _texts(entries, _UNITS) or _texts(entries, _VARIABLES.format(key=own), column=1)
    if data.kind != "cell" and batches == variables:
        batches = _texts(entries, _BATCHES.format(key="batch"), True)
    notes = (
        []
        if key or name == "X" or len(entries) == 1
        else [Note("key", "assumed", f"The data is {name}.", "To read another array, give its name as --key.")]
    )
    if pickled := [other for other, entry in entries.items() if entry.kind == "objects"]:
        message = f"Did not load the Python objects in {listing(pickled)}, as that could run code."
        notes.append(Note("pickle", "changed", message, "Save names as np.array(names, dtype=str)."))
    if unread := [other for other, entry in entries.items() if entry.kind in ("matlab", "unfit")]:
        message = f"Left out MATLAB's own objects, and fields of another length than their batch: {listing(unread)}."
        notes.append(Note("unread-arrays", "changed", message.replace("None", "unnamed ones")))
    time = entries[times[0]].load() if times else None
    return NamedArray(source, label, data, variables, batches, time, tuple(notes), units)


def _matlab_objects(source: str) -> DlsppError:
    return DlsppError(
        f"{source} holds MATLAB tables or other objects, which only MATLAB can read.",
        "Save a table with writetable, or its numbers with table2array.",
    )


def not_numbers(what: str, pickled: bool) -> DlsppError:
    if pickled:
        return DlsppError(
            f"{what} holds Python objects, which need pickle; that could run code, so they are not loaded.",
            "Save an array of numbers: pad uneven batches with NaN, or save each as an array of its own.",
        )
    return DlsppError(f"{what} does not hold real numbers.", "Save the measurements as an array of floats.")


def _evident(source: str, entries: Mapping[str, Entry]) -> str:
    def extent(entry: Entry) -> int:
        return 3 if entry.kind in ("cell", "records") else sum(size > 1 for size in entry.shape)

    usable = {name: entry for name, entry in entries.items() if entry.kind in ("numbers", "cell", "records")}
    most = max((min(extent(entry), 3) for entry in usable.values()), default=0)
    for name, entry in entries.items():
        beside_y = name[-1] in "Xx" and name[:-1] + "Yy"["Xx".index(name[-1])] in entries and extent(entry) == most
        if (name == "X" and (len(entry.shape) == 3 or entry.kind in ("cell", "objects"))) or beside_y:
            return name
    if most < 2 and any(entry.kind == "matlab" for entry in entries.values()):
        raise _matlab_objects(source)
    best = [name for name, entry in usable.items() if min(extent(entry), 3) == most]
    pickled = [name for name, entry in entries.items() if entry.kind == "objects"]
    if len(entries) == 1 or (pickled and most < 2):
        return next(iter(pickled or entries))
    if not best:
        raise DlsppError(f"{source} holds no array of numbers.", "Save a plain numeric array.")
    if len(best) > 1:
        shapes = (f"{name} ({' × '.join(map(str, usable[name].shape))})" for name in best)
        raise DlsppError(
            f"Several arrays in {source} could be the data: {listing(shapes, 12)}.", "Name one with --key."
        )
    return best[0]


def _is_an_array_a_batch(entries: Mapping[str, Entry]) -> bool:
    """Matrices with one width, under names that differ only in their numbers: batch1, batch2 and so on."""
    shapes = {name: entry.shape for name, entry in entries.items() if entry.kind == "numbers"}
    alike = len({re.sub(r"\d+", "", name) for name in shapes}) == 1
    if len(shapes) < 2 or not alike or any(len(shape) != 2 for shape in shapes.values()):
        return False
    return any(len({shape[axis] for shape in shapes.values()}) == 1 for axis in (0, 1))


def _texts(entries: Mapping[str, Entry], pattern: str, numbers: bool = False, column: int = 0) -> list[str] | None:
    """The first list of names whose key matches; the longest key is the most particular one.

    Names may have their units beside them, as `column` 1.
    """
    for name in sorted(entries, key=len, reverse=True):
        entry = entries[name]
        listed = sum(size > 1 for size in entry.shape) <= 1
        if re.fullmatch(pattern, name) and (entry.kind == "text" or (numbers and listed and entry.kind == "numbers")):
            texts = np.asarray(entry.load())
            table = texts.reshape(-1, 1) if listed else texts.T if len(texts) == 2 != texts.shape[1] else texts
            return [_text(item) for item in table[:, column].tolist()] if column < table.shape[1] else None
    return None


def _text(item: object) -> str:
    if isinstance(item, bytes):
        return item.decode(errors="backslashreplace").strip()
    return number_label(item) if isinstance(item, float) else str(item).strip()
