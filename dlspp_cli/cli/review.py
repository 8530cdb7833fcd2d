"""`dlspp review`."""

import typer

from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import history_settings, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.search.settings import SearchSettings

EXAMPLES = [
    "dlspp review sample_data/export.csv",
    "dlspp review sample_data/fermenter.csv sample_data/faulty.csv -o out",
]


def review(
    context: typer.Context,
    data: reading.Data,
    phases: search.Phases = None,
    cost: search.Cost = None,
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
    align: search.Align = None,
    indicator: search.Indicator = None,
    output: Folder = None,
    format: Format = None,
) -> None:
    """Find the abnormal batches of a history, and say why.

    It needs no labels, and holds up with a fifth of the batches bad. The phases serve only to say where a batch is
    abnormal, and change no verdict.
    """
    from dlspp_cli.pipeline.history import load_history
    from dlspp_cli.pipeline.partition import needed_search
    from dlspp_cli.pipeline.review import review_history
    from dlspp_cli.results.base import Origin
    from dlspp_cli.results.review import ReviewResult

    preparing, searching = history_settings(context), settings_from(context, SearchSettings)
    ReviewResult.require_writable(output, data)
    found = review_history(load_history(data, *preparing, search=needed_search(searching)), searching)
    deliver(ReviewResult(found, searching, Origin(data, preparing)), format, output)
