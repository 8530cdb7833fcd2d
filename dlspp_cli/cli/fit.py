"""`dlspp fit`."""

from pathlib import Path
from typing import Annotated

from dlspp_cli.cli.messages import tell, tell_notes
from dlspp_cli.cli.options import OUTPUT, PHASE_OPTIONS, PHASES, Option
from dlspp_cli.cli.output import emit, grid
from dlspp_cli.errors import DlsppError
from dlspp_cli.settings import AlignSettings, MonitorSettings, ReadSettings, SearchSettings

EXAMPLES = [
    "dlspp fit sample_data/fermenter.csv -o fermenter.model",
    "dlspp fit sample_data/export.csv -C 4 --alarm-share 0.1 -o export.model",
]
_MODEL = Option("-o --output", "MODEL", OUTPUT, "Name the model file to write with -o.", Path)
_BOUNDARIES = Option("--boundaries", "FILE", PHASES, "Take the phases from a boundaries.csv or boundaries.json.", Path)


def fit(
    data: list[str],
    output: Annotated[Path, _MODEL],
    search: Annotated[SearchSettings, *PHASE_OPTIONS],
    monitoring: MonitorSettings,
    reading: ReadSettings,
    aligning: AlignSettings,
    boundaries: Annotated[Path | None, _BOUNDARIES] = None,
    format: str | None = None,
) -> None:
    """Give it normal batches only. It finds their phases, models each phase, and sets the limits and the alarm rule
    from batches that it held out.
    """
    from dlspp_cli.monitor.store import is_model, model_text
    from dlspp_cli.notes import Note
    from dlspp_cli.pipeline.fit import fit_model
    from dlspp_cli.pipeline.partition import load_aligned
    from dlspp_cli.read.sources import EXTENSIONS
    from dlspp_cli.write.files import require_writable, write_files
    from dlspp_cli.write.monitor import fit_findings, fit_headline, limit_table

    require_writable([output], [*data, *([boundaries] if boundaries else [])])
    if output.suffix.lower() in EXTENSIONS and output.exists() and not is_model(output):
        raise DlsppError(f"Writing the model would replace the data in {output}.", "Give -o another name.")
    model = fit_model(load_aligned(data, reading, aligning), search, monitoring, boundaries, reading.missing)
    record = model.record
    tell_notes(Note(**note) for note in record["notes"])
    write_files({output: model_text(model)})
    emit(
        format,
        table=lambda: [fit_headline(record), "", grid(limit_table(record))],
        csv=lambda: limit_table(record),
        json=lambda: record,
        reasons=fit_findings(record),
    )
    tell(f"Wrote the model to {output}.")
