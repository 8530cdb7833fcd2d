"""`dlspp update`."""

from pathlib import Path
from typing import Annotated

import typer

from dlspp_cli.cli.messages import tell
from dlspp_cli.cli.monitor import ModelFile
from dlspp_cli.cli.options import reading
from dlspp_cli.cli.options.output import Format, output_option
from dlspp_cli.cli.options.parsers import path, settings_from
from dlspp_cli.cli.output import deliver
from dlspp_cli.read.settings import ReadSettings

EXAMPLES = [
    "dlspp fit sample_data/fermenter.csv --exclude-batches F038,F039,F040 -o earlier.model",
    "dlspp update earlier.model sample_data/fermenter.csv -o current.model",
]

NewModel = Annotated[
    Path, output_option("--output", "-o", metavar="NEW_MODEL", parser=path, help="The model file to write.")
]


def update(
    context: typer.Context,
    model: ModelFile,
    data: reading.Data,
    output: NewModel,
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
    format: Format = None,
) -> None:
    """Teach a monitor new normal batches: a new campaign, or the next stretch of a drift.

    You vouch for them, so none is set aside. The old batches are not needed, and the old model stays as it is.
    """
    from dlspp_cli.model_file.file import read_model, require_model_writable, write_model
    from dlspp_cli.pipeline.update import updated_model
    from dlspp_cli.results.fit import FitResult

    read = settings_from(context, ReadSettings)
    require_model_writable(output, [*data, model])
    updated = updated_model(read_model(model), data, read)
    write_model(updated, output)
    deliver(FitResult(updated), format)
    tell(f"Wrote the model to {output}.")
