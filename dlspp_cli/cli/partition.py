"""`dlspp partition`."""

from pathlib import Path
from typing import Annotated

from dlspp_cli.cli.messages import tell_notes
from dlspp_cli.cli.options import PHASE_OPTIONS
from dlspp_cli.cli.output import emit, grid
from dlspp_cli.settings import AlignSettings, ReadSettings, SearchSettings

EXAMPLES = ["dlspp partition sample_data/fermenter.csv"]


def partition(
    data: list[str],
    search: Annotated[SearchSettings, *PHASE_OPTIONS, "threshold", "max_phases"],
    reading: ReadSettings,
    aligning: AlignSettings,
    output: Path | None = None,
    format: str | None = None,
) -> None:
    """Use the default cost, q, to find where the correlations between variables change."""
    from dlspp_cli.pipeline.partition import find_phases, load_aligned

    found = find_phases(load_aligned(data, reading, aligning), search)
    tell_notes(found.notes)
    table = {"end": list(found.ends)}
    emit(format, lambda: [grid(table)], lambda: table, lambda: {"boundaries": found.ends, "cost": found.split.cost})
