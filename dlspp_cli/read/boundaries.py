"""Phases from a boundaries file, as `dlspp partition` wrote it or as a user edited it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.sources import Source, find_sources
from dlspp_cli.read.spelling.names import match
from dlspp_cli.read.spelling.numbers import parse_number
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

_GIVE = "Give a boundaries.csv or boundaries.json from dlspp partition."


class Boundaries(NamedTuple):
    """`name` says where they came from."""

    name: str
    ends: Ends
    lags: int | None = None
    notes: tuple[Note, ...] = ()

    def tiling(self, samples: int) -> Ends:
        """The ends, which must reach the last of the aligned batches' `samples`."""
        if self.ends[-1] != samples:
            raise DlsppError(
                f"In {self.name}, the last phase ends at {self.ends[-1]}, but the batches align to {samples} samples.",
                f"End it at {samples}, or partition the same batches with the same --align.",
            )
        return self.ends


def read_boundaries(given: Path | Sequence[int]) -> Boundaries:
    """The phases in a file or a list of ends."""
    if not isinstance(given, Path):
        return Boundaries("boundaries", _checked(given, None, "boundaries"))
    source, *others = find_sources([given])
    if others or source.format != "text":
        raise DlsppError(f"{given} is not one CSV or JSON file.", _GIVE)
    with source.open() as stream:
        start = stream.read(64)
        if given.suffix.lower() == ".json" or start.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
            return _from_json(start + stream.read(), source.name)
    return Boundaries(source.name, _from_table(source))


def _from_table(source: Source) -> Ends:
    from dlspp_cli.read.text.delimited import read_text

    table = read_text(source, Given())[0]
    blocks = list(table.blocks())

    def column(wanted: str) -> list[Any] | None:
        name = match(wanted, table.names)
        return (name and [cell for block in blocks for cell in block[table.names.index(name)].to_pylist()]) or None

    if (ends := column("end")) is None or match("batch", table.names):
        raise DlsppError(
            f"{source.name} is no table of phases with a column 'end': it has {listing(table.names)}.", _GIVE
        )
    return _checked(ends, column("start"), source.name)


def _from_json(text: bytes, name: str) -> Boundaries:
    try:
        held = json.loads(text)
        held = held if isinstance(held, dict) else {"boundaries": held}
        phases, lags = held.get("phases", []), held.get("settings", {}).get("lags")
        listed = [phase["end"] for phase in phases]
        starts = [phase["start"] for phase in phases if "start" in phase]
        ends = list(held.get("boundaries", listed))
        unedited = all(
            phase.get("length") == float(phase["end"]) - float(phase.get("start", 0)) + 1 for phase in phases
        )
    except json.JSONDecodeError as error:
        raise DlsppError(f"{name} is not valid JSON: line {error.lineno}: {error.msg}.", "Mend that line.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DlsppError(f"{name} does not hold a list of boundaries.", _GIVE) from error
    lags = None if lags in (None, "auto") else _whole(lags, "settings.lags", name, least=0)
    if ends == listed or not phases:
        return Boundaries(name, _checked(ends, starts if len(starts) == len(ends) else None, name), lags)
    disagreement = f"In {name}, boundaries ({listing(ends)}) and phases ({listing(listed)}) disagree"
    if not unedited:
        raise DlsppError(f"{disagreement}.", "Make them agree, or delete one of the two.")
    note = Note("boundaries", "changed", f"{disagreement}: took the boundaries.", "Delete them to use the phases.")
    return Boundaries(name, _checked(ends, None, name), lags, (note,))


def _checked(ends: Sequence[Any], starts: Sequence[Any] | None, name: str) -> Ends:
    whole = [_whole(end, "an end", name) for end in ends]
    if not whole:
        raise DlsppError(f"{name} lists no phases.", _GIVE)
    firsts = None
    if starts:  # a spreadsheet may have sorted the rows by another column
        firsts, whole = map(
            list, zip(*sorted(zip([_whole(s, "a start", name) for s in starts], whole, strict=True)), strict=True)
        )
    for phase, (before, end) in enumerate(spans(whole), 1):
        if firsts and firsts[phase - 1] != before + 1:
            raise DlsppError(
                f"In {name}, phase {phase} starts at {firsts[phase - 1]}, where sample {before + 1} comes next.",
                "Start each phase one sample after the last one's end, or delete the starts.",
            )
        if end <= before:
            raise DlsppError(f"In {name}, phase {phase} ends at {end}, not after {before}.", "Make the ends rise.")
    return tuple(whole)


def _whole(value: Any, what: str, name: str, least: int = 1) -> int:
    number = parse_number(str(value))
    if not number.is_integer() or number < least:
        raise DlsppError(f"In {name}, {what} is '{value or ''}'.", f"Give a whole number from {least} up.")
    return int(number)
