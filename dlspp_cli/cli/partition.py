"""`dlspp partition`."""

from functools import partial
from typing import Annotated, Any

import typer

from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import history_settings, number, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.explain.settings import BootstrapSettings
from dlspp_cli.search.settings import SearchSettings

EXAMPLES = [
    "dlspp partition sample_data/fermenter.csv -o out",
    "dlspp partition sample_data/fermenter.npz -C 4 -A 2 -d 1 --method exact",
    "dlspp partition sample_data/export.csv --bootstrap 50",
    "dlspp partition sample_data/export.csv --cost line -C 4",
]

_count = partial(search.phase_option, metavar="N", parser=number)
Bootstrap = Annotated[Any, _count(help="Resample the batches N times, for each boundary's interval.")]
Seed = Annotated[Any, _count(help="The seed of the resampling.", show_default=str(BootstrapSettings.seed))]


def partition(
    context: typer.Context,
    data: reading.Data,
    phases: search.Phases = None,
    components: search.Components = None,
    lags: search.Lags = None,
    min_length: search.MinLength = None,
    method: search.Method = None,
    cost: search.Cost = None,
    refine: search.Refine = False,
    threshold: search.Threshold = None,
    max_phases: search.MaxPhases = None,
    bootstrap: Bootstrap = None,
    seed: Seed = None,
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
    """Split batches into phases.

    Use the default cost, q, to find where the variables change how they move together, which is what a monitor
    needs. Use mean or line to find recipe-like steps in the mean trajectory; they need neither A nor d.
    """
    from dlspp_cli.pipeline.history import load_history
    from dlspp_cli.pipeline.partition import find_phases
    from dlspp_cli.results.base import Origin
    from dlspp_cli.results.partition import PartitionResult

    preparing = history_settings(context)
    searching, resampling = settings_from(context, SearchSettings), settings_from(context, BootstrapSettings)
    PartitionResult.require_writable(output, data)
    history = load_history(data, *preparing, search=searching)
    found = find_phases(history.aligned, searching)
    deliver(PartitionResult(found, history, resampling, Origin(data, preparing)), format, output)
