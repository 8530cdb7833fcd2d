"""`dlspp segment`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dlspp_cli.cli.folder import Folder
from dlspp_cli.cli.messages import tell_notes
from dlspp_cli.cli.options import ARGUMENTS, OPTIONS, Option
from dlspp_cli.cli.output import emit, grid
from dlspp_cli.costs import SERIES_COSTS
from dlspp_cli.settings import ReadSettings, SegmentSettings

if TYPE_CHECKING:
    from rich.console import RenderableType

    from dlspp_cli.pipeline.segment import Segments

EXAMPLES = [
    "dlspp segment sample_data/flow.csv -o out",
    "dlspp segment sample_data/flow.csv -C 6 --cost interpolate",
    "seq 100 | dlspp segment - -C 2",
]
_FILES = ("boundaries.csv", "boundaries.json", "approximation.csv", "elbow.csv", "report.html")
_SERIES = Option("", "SERIES", ARGUMENTS, "A table or bare numbers, in a file or - for standard input.")
_COST = {
    "cost": OPTIONS["cost"]._replace(help=f"What a segment costs: {', '.join(SERIES_COSTS)}.", choices=SERIES_COSTS)
}
_SEARCH = ("phases", "min_length", "method", _COST, "score", "refine", "threshold", "max_phases")


def segment(
    series: Annotated[str, _SERIES],
    search: Annotated[SegmentSettings, *_SEARCH],
    reading: ReadSettings,
    output: Path | None = None,
    format: str | None = None,
) -> None:
    """The cost mean finds steps in level, line finds changes in level or slope, and interpolate finds the corners of a
    connected line. A time column labels the boundaries, and several columns are put on a common scale.
    """
    from dlspp_cli.pipeline.elbow import Trial
    from dlspp_cli.pipeline.segment import find_segments
    from dlspp_cli.read import read_series
    from dlspp_cli.write.command import command_line
    from dlspp_cli.write.records import segment_record
    from dlspp_cli.write.summary import reason_lines
    from dlspp_cli.write.tables import approximation_table, curve_table, segment_table
    from dlspp_cli.write.text import csv_text, json_text

    folder = output and Folder(output, [series], *_FILES)
    found = find_segments(read_series(series, reading), search)
    tell_notes(found.notes)
    command = command_line("segment", [series], found.split.settings, reading)
    if folder:
        from dlspp_cli.report.pages import segments_page

        folder.write(
            csv_text(segment_table(found)),
            json_text(segment_record(found, command)),
            csv_text(approximation_table(found)),
            csv_text(curve_table([Trial.of(found.split, None)])),
            segments_page(found, folder.source, command),
        )
    emit(
        format,
        table=lambda: _view(found),
        csv=lambda: segment_table(found),
        json=lambda: segment_record(found, command),
        reasons=reason_lines(found.split.reasons, phases=found.split.phases),
    )


def _view(found: "Segments") -> Iterator["RenderableType"]:
    from dlspp_cli.write.summary import boundary_summary, segments_headline
    from dlspp_cli.write.tables import segment_table

    yield from (segments_headline(found), "", grid(segment_table(found)))
    if len(found.split.ends) > 1:
        yield from ("", grid(boundary_summary(found.explanation)))
