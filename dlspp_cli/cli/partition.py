"""`dlspp partition`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dlspp_cli.cli.folder import Folder
from dlspp_cli.cli.messages import tell_notes
from dlspp_cli.cli.options import PHASE_OPTIONS, PHASES, Option, whole
from dlspp_cli.cli.output import emit, grid
from dlspp_cli.settings import AlignSettings, ReadSettings, SearchSettings

if TYPE_CHECKING:
    from rich.console import RenderableType

    from dlspp_cli.explain.stability import Stability
    from dlspp_cli.pipeline.partition import Partition

EXAMPLES = [
    "dlspp partition sample_data/fermenter.csv -o out",
    "dlspp partition sample_data/fermenter.npz -C 4 -A 2 -d 1 --method exact",
    "dlspp partition sample_data/export.csv --bootstrap 50",
    "dlspp partition sample_data/export.csv --cost line -C 4",
]
_FILES = ("boundaries.csv", "boundaries.json", "batch_phases.csv", "elbow.csv", "report.html")
_BOOTSTRAP = Option("--bootstrap", "N", PHASES, "Resample the batches N times, for each boundary's interval.", whole)
_SEED = Option("--seed", "N", PHASES, "The seed of the resampling.", whole)


def partition(
    data: list[str],
    search: Annotated[SearchSettings, *PHASE_OPTIONS, "threshold", "max_phases"],
    reading: ReadSettings,
    aligning: AlignSettings,
    bootstrap: Annotated[int | None, _BOOTSTRAP] = None,
    seed: Annotated[int, _SEED] = 0,
    output: Path | None = None,
    format: str | None = None,
) -> None:
    """Use the default cost, q, to find where the variables change how they move together, which is what a monitor
    needs. Use mean or line to find recipe-like steps in the mean trajectory; they need neither A nor d.
    """
    from dlspp_cli.pipeline.elbow import Trial
    from dlspp_cli.pipeline.partition import find_phases, load_aligned, resample_boundaries
    from dlspp_cli.write.command import command_line
    from dlspp_cli.write.records import partition_record
    from dlspp_cli.write.summary import partition_reasons
    from dlspp_cli.write.tables import curve_table, phase_table
    from dlspp_cli.write.text import csv_text, json_text

    folder = output and Folder(output, data, *_FILES)
    found = find_phases(load_aligned(data, reading, aligning), search)
    tell_notes(found.notes)
    stability = resample_boundaries(found, bootstrap, seed) if bootstrap else None
    # Resamples follow an auto C's way of placing boundaries, so C stays as it was given.
    again = replace(found.settings, phases=search.phases, refine=search.refine) if stability else found.settings
    resampling = {"bootstrap": bootstrap, "seed": seed} if stability else {}
    command = command_line("partition", data, again, reading, aligning, **resampling)
    if folder:
        from dlspp_cli.prepare.align.rows import batch_phases
        from dlspp_cli.report.pages import partition_page

        folder.write(
            csv_text(phase_table(found.split, stability)),
            json_text(partition_record(found, stability, command)),
            csv_text(batch_phases(found.aligned, found.ends)),
            csv_text(curve_table([Trial.of(found.split, found.components)])),
            partition_page(found, stability, folder.source, command),
        )
    emit(
        format,
        table=lambda: _view(found, stability),
        csv=lambda: phase_table(found.split, stability),
        json=lambda: partition_record(found, stability, command),
        reasons=partition_reasons(found),
    )


def _view(found: "Partition", stability: "Stability | None") -> Iterator["RenderableType"]:
    from dlspp_cli.write import summary

    yield from (summary.partition_headline(found), "", grid(summary.phase_summary(found)))
    if len(found.ends) > 1:
        yield from ("", grid(summary.boundary_summary(found.explanation, stability, most=1)))
    if steps := summary.step_summary(found):
        yield from ("", grid(steps), summary.STEPS_DIFFER)
