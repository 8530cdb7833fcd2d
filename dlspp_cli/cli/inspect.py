"""`dlspp inspect`."""

import typer

from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.read.settings import ReadSettings

EXAMPLES = ["dlspp inspect sample_data/export.csv", "dlspp inspect sample_data/fermenter.npz --format json"]


def inspect(
    context: typer.Context,
    data: reading.Data,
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
    """Show what was read, and what is wrong with it.

    Lists the role of each column, the batches' lengths and sampling, and each problem with the option that deals
    with it. Run it first on a new export. With -o it writes layout.toml, which you can edit and give to --layout.
    """
    from dlspp_cli.pipeline.inspect import inspect_batches
    from dlspp_cli.read.load import read_batches
    from dlspp_cli.results.base import Origin
    from dlspp_cli.results.inspect import InspectResult

    read, aligning = settings_from(context, ReadSettings), settings_from(context, AlignSettings)
    InspectResult.require_writable(output, data)
    deliver(InspectResult(inspect_batches(read_batches(data, read), aligning), Origin(data)), format, output)
