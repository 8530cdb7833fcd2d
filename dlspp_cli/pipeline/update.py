"""A model and new normal batches in, a model that knows them too out."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.monitor.extend import extended
from dlspp_cli.monitor.fingerprint import Fingerprint
from dlspp_cli.monitor.learn import Training
from dlspp_cli.monitor.model import Model
from dlspp_cli.pipeline.fit import placing
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

_FEWEST, _MOST = 3, 200
#: A batch that gets less far than this share of the samples is taken to be running.
_NEARLY_COMPLETE = 0.75


def updated_model(model: Model, source: Any, reading: ReadSettings) -> Model:
    """The user vouches for the batches, so none is set aside."""
    if model.usual_peaks is None:
        raise DlsppError("A model of format 1 cannot be updated.", "Fit it again, on the old and the new batches.")
    batches, absent = read_as_trained(source, reading, model.expected)
    prints = [Fingerprint().add(batch.values) for batch in batches]
    new = [index for index, own in enumerate(prints) if own not in model.fingerprints]
    if len(new) < _FEWEST:
        known = f"{counted(len(prints), 'batch')}, of which the model knows {len(prints) - len(new)}"
        raise DlsppError(f"The data has {known}.", f"Give at least {_FEWEST} new ones, or better 10.")
    batches = model.alignment.duration.mended(batches) if model.alignment.duration else batches
    chosen = np.array(new)[even_windows(len(new), _MOST)[0]]
    training = Training(placing(batches, model.alignment), chosen, np.zeros_like(chosen))
    _require_whole(model, training, batches.names, absent)
    learned, alarms = extended(model, training)
    longest = max(model.alignment.longest, *(float(rows.ticks[-1]) for rows in training))
    message = (
        f"Learned {counted(len(new), 'new batch')} as group {len(learned.baseline.scalings)}. "
        f"Held out in turn, {alarms} of {len(chosen)} alarm."
    )
    remedy = "If those are not normal, leave them out with --exclude-batches." if alarms else ""
    notes = [note for note in model.record["notes"] if note["level"] == "found"]
    notes += map(asdict, [*batches.notes, Note("updated", "found", message, remedy)])
    shape = model.record["shape"] | {"batches": model.record["shape"]["batches"] + len(new)}
    return replace(
        learned,
        alignment=replace(model.alignment, longest=longest),
        record=model.record | {"shape": shape, "groups": len(learned.baseline.scalings), "notes": notes},
        trained_on=(*model.trained_on, *(prints[index] for index in new)),
    )


def _require_whole(model: Model, training: Training, names: tuple[str, ...], absent: list[int]) -> None:
    [cells] = training.cells(model.alignment.samples)
    if empty := sorted({*absent, *np.flatnonzero(~np.any(cells.count, axis=0)).tolist()}):
        missing = listing(model.variables[variable] for variable in empty)
        raise DlsppError(f"The new batches have no values for {missing}.", "Give all of the model's variables.")
    assert model.baseline.timing is not None
    least = _NEARLY_COMPLETE * model.baseline.timing.finish
    reached = {names[index]: rows.samples.max() for index, rows in zip(training.indices, training, strict=True)}
    if short := [name for name, sample in reached.items() if sample < least]:
        remedy = "Leave them out with --exclude-batches or, if the recipe is now shorter, fit a new model."
        raise DlsppError(f"These batches stop well before the model's end: {listing(short)}.", remedy)
