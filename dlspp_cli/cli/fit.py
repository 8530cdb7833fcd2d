"""`dlspp fit`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from dlspp_cli.cli.messages import tell
from dlspp_cli.cli.options import outcomes as known
from dlspp_cli.cli.options import phases as search
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Format, output_option
from dlspp_cli.cli.options.parsers import history_settings, number, one_of, path, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.monitor.settings import LIMIT_KINDS, MonitorSettings
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.search.settings import SearchSettings

EXAMPLES = [
    "dlspp fit sample_data/fermenter.csv -o fermenter.model",
    "dlspp fit sample_data/export.csv -C 4 --alarm-share 0.1 -o export.model",
    "dlspp fit sample_data/fermenter.csv --outcomes sample_data/outcomes.csv -o titre.model",
]

_limit = partial(typer.Option, rich_help_panel="Limits and alarms")
_share = partial(_limit, metavar="SHARE", parser=number)
ModelFile = Annotated[
    Path, output_option("--output", "-o", metavar="MODEL", parser=path, help="The model file to write.")
]
Boundaries = Annotated[
    Path | None,
    search.phase_option(metavar="FILE", parser=path, help="Take the phases from a boundaries.csv or boundaries.json."),
]
Limits = Annotated[
    str | None,
    _limit(
        **one_of("From held-out batches, or from the textbook formulas", LIMIT_KINDS),
        show_default=MonitorSettings.limits,
    ),
]
Confidence = Annotated[
    Any, _share(help="The share of normal samples under each limit.", show_default=str(MonitorSettings.confidence))
]
AlarmShare = Annotated[
    Any, _share(help="The share of normal batches that may alarm.", show_default=str(MonitorSettings.alarm_share))
]


def fit(
    context: typer.Context,
    data: reading.Data,
    output: ModelFile,
    phases: search.Phases = None,
    components: search.Components = None,
    lags: search.Lags = None,
    min_length: search.MinLength = None,
    method: search.Method = None,
    cost: search.Cost = None,
    refine: search.Refine = False,
    boundaries: Boundaries = None,
    outcomes: known.Outcomes = None,
    targets: known.Targets = None,
    conditions: known.Conditions = None,
    limits: Limits = None,
    confidence: Confidence = None,
    alarm_share: AlarmShare = None,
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
    format: Format = None,
) -> None:
    """Build a monitor from a history.

    It sets the abnormal batches aside, finds the phases of the rest, models each phase, and sets the limits and the
    alarm rule from batches that it held out. With --outcomes, the monitor also forecasts them as each phase ends.
    """
    from dlspp_cli.model_file.file import require_model_writable, write_model
    from dlspp_cli.pipeline.train import train
    from dlspp_cli.read.boundaries import read_boundaries
    from dlspp_cli.results.fit import FitResult

    preparing = history_settings(context)
    searching, monitoring = settings_from(context, SearchSettings), settings_from(context, MonitorSettings)
    require_model_writable(output, [*data, *filter(None, [boundaries, outcomes])])
    given = read_boundaries(boundaries) if boundaries else None
    model = train(data, preparing, searching, monitoring, given, outcomes, settings_from(context, QualitySettings))
    write_model(model, output)
    deliver(FitResult(model), format)
    tell(f"Wrote the model to {output}.")
