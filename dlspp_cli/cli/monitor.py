"""`dlspp monitor`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dlspp_cli.cli.options import outcomes as known
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Folder, Format
from dlspp_cli.cli.options.parsers import path, settings_from
from dlspp_cli.cli.output import save
from dlspp_cli.read.settings import ReadSettings

EXAMPLES = [
    "dlspp fit sample_data/fermenter.csv -o fermenter.model",
    "dlspp monitor fermenter.model sample_data/faulty.csv -o out",
    "dlspp monitor fermenter.model - < sample_data/faulty.csv",
]
_ALARM_EXIT, _SIGNAL_EXIT = 3, 128

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", parser=path, help="A model file from dlspp fit.")]
FailOnAlarm = Annotated[
    bool,
    typer.Option("--fail-on-alarm", help="Exit with 3 if a batch alarms or goes unwatched.", rich_help_panel="Alarms"),
]
Finished = Annotated[
    bool,
    typer.Option(
        "--finished", help="Every batch is complete, so one that stops early is a fault.", rich_help_panel="Alarms"
    ),
]


def monitor(
    context: typer.Context,
    model: ModelFile,
    data: reading.Data,
    finished: Finished = False,
    fail_on_alarm: FailOnAlarm = False,
    outcomes: known.KnownConditions = None,
    batch: reading.Batch = None,
    time: reading.Time = None,
    step: reading.Step = None,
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
    """Score finished or running batches.

    With - as DATA, each row is answered as it arrives. To follow a growing file from its header on, run
    `tail -n +1 -f run.csv | dlspp monitor MODEL -`.
    """
    from dlspp_cli.cli.live import ScorePrinter, ending_input_on_signals
    from dlspp_cli.model_file.file import read_model
    from dlspp_cli.pipeline.monitor import is_live, watch_batches, watch_stream
    from dlspp_cli.results.base import Origin
    from dlspp_cli.results.monitor import MonitorResult

    read = settings_from(context, ReadSettings)
    MonitorResult.require_writable(output, [*data, model, *filter(None, [outcomes])])
    fitted = read_model(model)
    live = is_live(fitted, data, read)
    printer, result = ScorePrinter(fitted, format, live, str(model)), MonitorResult(fitted, Origin(data), str(model))
    with ending_input_on_signals(live, bool(output)) as signals:
        watch = watch_stream if live else partial(watch_batches, source=data, stopped=lambda: bool(signals))
        for update in watch(fitted, reading=read, finished=finished, outcomes=outcomes):
            printer.add(update)
            if output:
                result.add(update)
        printer.close()
        if output:
            save(result, output)
    if fail_on_alarm and printer.failed:
        raise typer.Exit(_ALARM_EXIT)
    if signals:
        raise typer.Exit(_SIGNAL_EXIT + signals[0])
