"""`dlspp inspect`."""

from collections.abc import Iterator
from dataclasses import asdict
from statistics import median
from typing import TYPE_CHECKING, Any

from dlspp_cli.cli.output import emit, grid
from dlspp_cli.notes import counted, listing, sized
from dlspp_cli.settings import AlignSettings, ReadSettings
from dlspp_cli.write.text import Columns, as_records

if TYPE_CHECKING:
    from rich.console import RenderableType

    from dlspp_cli.inspection import Inspection

EXAMPLES = ["dlspp inspect sample_data/export.csv", "dlspp inspect sample_data/fermenter.npz --format json"]


def inspect(data: list[str], reading: ReadSettings, aligning: AlignSettings, format: str | None = None) -> None:
    """Lists the role of each column, the batches' lengths and sampling, and each problem with the option that deals
    with it. Run it first on a new export.
    """
    from dlspp_cli.inspection import inspect_batches
    from dlspp_cli.read import read_batches

    seen = inspect_batches(read_batches(data, reading), aligning)
    emit(format, table=lambda: _view(seen), csv=lambda: _lines(seen), json=lambda: _record(seen))


def _record(seen: "Inspection") -> dict[str, Any]:
    from dlspp_cli.write.records import data_record

    batches, aligned = seen.batches, seen.aligned
    return data_record(batches, max(batches.lengths)) | {
        "layout": batches.layout,
        "columns": as_records(seen.columns),
        "batches": as_records({"batch": batches.names, "samples": batches.lengths}),
        "steps": batches.steps,
        "sampling": seen.interval and {"interval": seen.interval, "even": seen.even},
        "aligned": aligned
        and {"alignment": aligned.method, "shape": data_record(aligned.batches, aligned.cube.samples)["shape"]},
        "problems": [asdict(note) for note in seen.problems],
        "notes": [asdict(note) for note in seen.notes],
    }


def _facts(seen: "Inspection") -> Iterator[tuple[str, str]]:
    batches, aligned, lengths = seen.batches, seen.aligned, seen.batches.lengths
    yield "layout", batches.layout
    yield "batches", f"{len(batches):,}: {listing(batches.names, 4)}"
    yield "variables", f"{len(batches.variables):,}"
    spread = f"{min(lengths):,} to {max(lengths):,}, median {median(lengths):,g}"
    yield "samples", spread if min(lengths) < max(lengths) else f"{lengths[0]:,}"
    if seen.interval:
        yield "sampling", f"{'even' if seen.even else 'uneven'}, every {batches.roles.interval_text(seen.interval)}"
    if batches.steps:
        yield "steps", listing(batches.steps, 20)
    if aligned:
        cube = aligned.cube
        yield "modelled", f"{sized(cube.batches, cube.variables, cube.samples)}, with --align {aligned.method}"


def _assumptions(seen: "Inspection") -> list[str]:
    """Those that the table of columns does not show."""
    shown = ("roles", "unused-columns", "tokens")
    return [note.message for note in seen.notes if note.level == "assumed" and note.kind not in shown]


def _view(seen: "Inspection") -> Iterator["RenderableType"]:
    yield from (f"{name.capitalize():<10} {text}" for name, text in _facts(seen))
    yield from _assumptions(seen)
    columns = {name: cells for name, cells in seen.columns.items() if name != "unit" or any(cells)}
    yield from (
        "",
        grid(columns),
        "",
        f"{counted(len(seen.problems), 'problem')}:" if seen.problems else "No problems.",
    )
    for note in seen.problems:
        yield f"- {note.message}"
        yield from [f"  {note.remedy}"] * bool(note.remedy)


def _lines(seen: "Inspection") -> Columns:
    """Everything in one table, to be filtered by its first column."""
    rows = [("data", name, text, "") for name, text in _facts(seen)]
    rows += [("data", "assumed", text, "") for text in _assumptions(seen)]
    rows += [("column", column["column"], column["role"], "") for column in as_records(seen.columns)]
    rows += [("problem", note.kind, note.message, note.remedy) for note in seen.problems]
    return dict(zip(("section", "name", "finding", "remedy"), zip(*rows, strict=True), strict=True))
