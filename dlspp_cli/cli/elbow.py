"""`dlspp elbow`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import history_settings, number, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.runtime.checks import choice, refuse
from dlspp_cli.search import METHODS
from dlspp_cli.search.settings import SearchSettings

if TYPE_CHECKING:
    from rich.console import RenderableType

    from dlspp_cli.pipeline.elbow import Survey

EXAMPLES = [
    "dlspp elbow sample_data/fermenter.csv -o out",
    "dlspp elbow sample_data/fermenter.npz -A 2 -d 1 --method bottom-up,top-down,sliding-window,exact",
]
_USUAL_COMPONENTS = "1-5"
_MOST_CURVES = 50

ComponentList = Annotated[
    str, search.phase_option("--components", "-A", metavar="LIST", help="The components to try: 2, 1,3 or 1-5.")
]
MethodList = Annotated[
    str, search.phase_option("--method", metavar="LIST", help=f"The searches to overlay: {', '.join(METHODS)}.")
]


def elbow(
    context: typer.Context,
    data: reading.Data,
    component_list: ComponentList = _USUAL_COMPONENTS,
    method_list: MethodList = SearchSettings.method,
    lags: search.Lags = None,
    min_length: search.MinLength = None,
    cost: search.Cost = None,
    max_phases: search.MaxPhases = None,
    batch: reading.Batch = None,
    time: reading.Time = None,
    step: reading.Step = None,
    variables: reading.Variables = None,
    ignore: reading.Ignore = None,
    exclude_batches: reading.ExcludeBatches = None,
    missing: reading.Missing = None,
    encoding: reading.Encoding = None,
    decimal: reading.Decimal = None,
    date_order: reading.DateOrder = None,
    sheet: reading.Sheet = None,
    layout: reading.Layout = None,
    separator: reading.Separator = None,
    header_row: reading.HeaderRow = None,
    tag: reading.Tag = None,
    value: reading.Value = None,
    time_format: reading.TimeFormat = None,
    timezone: reading.Timezone = None,
    good: reading.Good = None,
    sparse: reading.Sparse = None,
    batch_when: reading.BatchWhen = None,
    batch_pause: reading.BatchPause = None,
    key: reading.Key = None,
    axes: reading.Axes = None,
    batch_length: reading.BatchLength = None,
    keep_batches: search.KeepBatches = None,
    align: search.Align = None,
    indicator: search.Indicator = None,
    output: Folder = None,
    format: Format = None,
) -> None:
    """Show the evidence for choosing C, A and d.

    Draws the cost against the number of phases for each A, on the training batches and on held-out ones. It lines up
    the partitions at the elbows, and ends with the partition command for its suggestion.
    """
    from dlspp_cli.pipeline.elbow import survey
    from dlspp_cli.pipeline.history import load_history
    from dlspp_cli.results.base import Origin
    from dlspp_cli.results.elbow import ElbowResult

    preparing = history_settings(context)
    searching, components = settings_from(context, SearchSettings), _components(component_list)
    methods = list(dict.fromkeys(choice("method", part.strip(), METHODS) for part in method_list.split(",")))
    ElbowResult.require_writable(output, data)
    history = load_history(data, *preparing, search=searching)
    found = survey(history.aligned, searching, methods, components)
    deliver(ElbowResult(found, history, Origin(data, preparing)), format, output, partial(_charts, found))


def _components(text: str) -> list[int]:
    numbers: set[int] = set()
    for part in (_USUAL_COMPONENTS if text.lower() == "auto" else text).split(","):
        first, last = number(part.partition("-")[0]), number(part.split("-", 1)[-1])
        if not (isinstance(first, int) and isinstance(last, int) and 0 <= last - first < _MOST_CURVES):
            wanted = f"a number, a list such as 1,3 or a range such as 1-5, of at most {_MOST_CURVES} numbers"
            refuse("components", text, wanted)
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def _charts(found: "Survey") -> Iterator["RenderableType"]:
    from dlspp_cli.cli.plots import Curves, PartitionLines
    from dlspp_cli.write.summary import shape_text

    yield from (f"Cost against the number of phases, for {shape_text(found.aligned)}", "")
    yield from (Curves(found.labels, found.trials), "", PartitionLines(found.labels, found.trials), "")
