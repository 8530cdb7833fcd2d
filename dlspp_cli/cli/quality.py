"""`dlspp quality`."""

import typer

from dlspp_cli.cli.options import outcomes as known
from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import history_settings, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.search.settings import SearchSettings

EXAMPLES = [
    "dlspp quality sample_data/fermenter.csv --outcomes sample_data/outcomes.csv",
    "dlspp quality sample_data/log.csv --outcomes sample_data/lab.csv --conditions medium -o out",
]


def quality(
    context: typer.Context,
    data: reading.Data,
    outcomes: known.Outcomes = None,
    targets: known.Targets = None,
    conditions: known.Conditions = None,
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
    """Find the phases and variables that an outcome goes with.

    For each target it says how well batches that were held out are predicted, from which phase on, and by what.
    Columns of DATA that are constant within each batch can be targets or conditions too.
    """
    from dlspp_cli.pipeline.history import load_history
    from dlspp_cli.pipeline.outcomes import load_outcomes
    from dlspp_cli.pipeline.partition import needed_search
    from dlspp_cli.results.base import Origin

    preparing, searching = history_settings(context), settings_from(context, SearchSettings)
    asked, origin = settings_from(context, QualitySettings), Origin(data, preparing)
    results = load_outcomes(data, preparing[0], outcomes, asked)
    # Only now, as scikit-learn is slow to import, and bad input should be refused at once.
    from dlspp_cli.pipeline.quality import explain_quality
    from dlspp_cli.results.quality import QualityResult

    QualityResult.require_writable(output, [*data, outcomes] if outcomes else data)
    found = explain_quality(
        load_history(results.batches, *preparing, search=needed_search(searching)), results, searching
    )
    deliver(
        QualityResult(found, origin, origin.command("quality", asked, searching, outcomes=outcomes)), format, output
    )
