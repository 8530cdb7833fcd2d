"""The result of `inspect`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from statistics import median

from dlspp_cli.pipeline.inspect import Inspection
from dlspp_cli.read.layout_file import layout_text
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import counted, listing, sized
from dlspp_cli.write.records import data_record
from dlspp_cli.write.text import Columns, Record, as_records


@dataclass(frozen=True)
class InspectResult(Result):
    FILES = ("layout.toml",)

    found: Inspection
    origin: Origin = field(default_factory=Origin)

    def table(self) -> Columns:
        """Everything in one table, to be filtered by its first column."""
        seen = self.found
        rows = [("data", name, text, "") for name, text in _facts(seen)]
        rows += [("data", "assumed", text, "") for text in _assumptions(seen)]
        rows += [("column", column["column"], column["role"], "") for column in as_records(seen.columns)]
        rows += [("problem", note.kind, note.message, note.remedy) for note in seen.problems]
        return dict(zip(("section", "name", "finding", "remedy"), zip(*rows, strict=True), strict=True))

    def record(self) -> Record:
        seen = self.found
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

    def _contents(self) -> dict[str, str]:
        return {"layout.toml": layout_text(self.found.batches)}

    def summary(self) -> Iterator[str | Columns]:
        seen = self.found
        yield from (f"{name.capitalize():<10} {text}" for name, text in _facts(seen))
        yield from _assumptions(seen)
        yield from ("", {name: cells for name, cells in seen.columns.items() if name != "unit" or any(cells)}, "")
        yield f"{counted(len(seen.problems), 'problem')}:" if seen.problems else "No problems."
        for note in seen.problems:
            yield f"- {note.message}"
            yield from [f"  {note.remedy}"] * bool(note.remedy)


def _facts(seen: Inspection) -> Iterator[tuple[str, str]]:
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


def _assumptions(seen: Inspection) -> list[str]:
    """Those that the table of columns does not show."""
    shown = ("roles", "unused-columns", "tokens")
    return [note.message for note in seen.notes if note.level == "assumed" and note.kind not in shown]
