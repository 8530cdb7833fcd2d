"""`dlspp elbow`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dlspp_cli.cli.folder import Folder
from dlspp_cli.cli.messages import tell_notes
from dlspp_cli.cli.options import OPTIONS, PHASES, Option, whole
from dlspp_cli.cli.output import emit, grid
from dlspp_cli.search import METHODS
from dlspp_cli.settings import AlignSettings, ReadSettings, SearchSettings

if TYPE_CHECKING:
    from rich.console import RenderableType

    from dlspp_cli.pipeline.elbow import Survey

EXAMPLES = [
    "dlspp elbow sample_data/fermenter.csv -o out",
    "dlspp elbow sample_data/fermenter.npz -A 2 -d 1 --method bottom-up,top-down,sliding-window,exact",
]
_USUAL_COMPONENTS = (1, 2, 3, 4, 5)
_MOST_CURVES = 50


def _component_list(text: str) -> tuple[int, ...]:
    if text.lower() == "auto":
        return _USUAL_COMPONENTS
    wanted = ValueError(f"a number, a list such as 1,3 or a range such as 1-5, of at most {_MOST_CURVES} numbers")
    try:
        ranges = [(whole(part.partition("-")[0]), whole(part.split("-", 1)[-1])) for part in text.split(",")]
    except ValueError:
        raise wanted from None
    if any(not 0 <= last - first < _MOST_CURVES for first, last in ranges):
        raise wanted
    return tuple(sorted({number for first, last in ranges for number in range(first, last + 1)}))


def _method_list(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(OPTIONS["method"].convert(part.strip()) for part in text.split(",")))


_COMPONENTS = Option("-A --components", "LIST", PHASES, "The components to try: 2, 1,3 or 1-5.", _component_list)
_METHODS = Option("--method", "LIST", PHASES, f"The searches to overlay: {', '.join(METHODS)}.", _method_list)


def elbow(
    data: list[str],
    search: Annotated[SearchSettings, "lags", "min_length", "cost", "max_phases"],
    reading: ReadSettings,
    aligning: AlignSettings,
    component_list: Annotated[tuple[int, ...], _COMPONENTS] = _USUAL_COMPONENTS,
    methods: Annotated[tuple[str, ...], _METHODS] = ("bottom-up",),
    output: Path | None = None,
    format: str | None = None,
) -> None:
    """Draws the cost against the number of phases for each A, on the training batches and on held-out ones. It lines up
    the partitions at the elbows, and ends with the partition command for its suggestion.
    """
    from dlspp_cli.pipeline.elbow import survey
    from dlspp_cli.pipeline.partition import load_aligned
    from dlspp_cli.write.command import command_line
    from dlspp_cli.write.records import survey_record
    from dlspp_cli.write.summary import survey_reasons
    from dlspp_cli.write.tables import curve_table
    from dlspp_cli.write.text import csv_text

    folder = output and Folder(output, data, "elbow.csv", "report.html")
    found = survey(load_aligned(data, reading, aligning), search, methods, component_list)
    tell_notes(found.notes)
    command = command_line(
        "partition", data, replace(found.suggested.split.settings, max_phases=None), reading, aligning
    )
    if folder:
        from dlspp_cli.report.pages import survey_page

        folder.write(csv_text(curve_table(found.trials)), survey_page(found, folder.source, command))
    emit(
        format,
        table=lambda: _view(found),
        csv=lambda: curve_table(found.trials),
        json=lambda: survey_record(found, command),
        reasons=[*survey_reasons(found), f"Suggested: {command}"],
    )


def _view(found: "Survey") -> Iterator["RenderableType"]:
    from dlspp_cli.cli.plots import Curves, Timeline
    from dlspp_cli.write import summary

    yield from (f"Cost against the number of phases, for {summary.shape_text(found.aligned)}", "")
    yield from (Curves(found.labels, found.trials), "", grid(summary.drop_summary(found)), "")
    yield from (grid(summary.trial_summary(found)), "", Timeline(found.labels, found.trials))
    if lags := summary.lag_summary(found):
        yield from ("", grid(lags))
