"""`dlspp segment`."""

from typing import Annotated

import typer

from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import one_of, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.costs import SCORES, SERIES_COSTS
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.search import METHODS
from dlspp_cli.search.settings import SegmentSettings

EXAMPLES = [
    "dlspp segment sample_data/flow.csv -o out",
    "dlspp segment sample_data/flow.csv -C 6 --cost interpolate",
    "seq 100 | dlspp segment - -C 2",
]

Series = Annotated[
    str, typer.Argument(metavar="SERIES", help="A table or bare numbers, in a file or - for standard input.")
]
Method = Annotated[
    str | None, search.phase_option(**one_of("The search", METHODS), show_default=SegmentSettings.method)
]
Cost = Annotated[
    str | None, search.phase_option(**one_of("What a segment costs", SERIES_COSTS), show_default=SegmentSettings.cost)
]
Score = Annotated[
    str | None,
    search.phase_option(
        **one_of("Sum each segment's errors, or take their mean", SCORES), show_default=SegmentSettings.score
    ),
]


def segment(
    context: typer.Context,
    series: Series,
    phases: search.Phases = None,
    min_length: search.MinLength = None,
    method: Method = None,
    cost: Cost = None,
    score: Score = None,
    refine: search.Refine = False,
    threshold: search.Threshold = None,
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
    output: Folder = None,
    format: Format = None,
) -> None:
    """Cut one series into optimal segments.

    The cost mean finds steps in level, line finds changes in level or slope, and interpolate finds the corners of a
    connected line. A time column labels the boundaries, and several columns are put on a common scale.
    """
    from dlspp_cli.pipeline.segment import find_segments
    from dlspp_cli.read.load import read_series
    from dlspp_cli.results.base import Origin
    from dlspp_cli.results.segment import SegmentResult

    read, searching = settings_from(context, ReadSettings), settings_from(context, SegmentSettings)
    SegmentResult.require_writable(output, [series])
    found = find_segments(read_series(series, read), searching)
    deliver(SegmentResult(found, Origin([series], [read])), format, output)
