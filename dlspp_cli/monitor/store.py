"""The model file: JSON with a format version and a checksum. Arrays are little-endian bytes in base 64."""

import base64
import hashlib
import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dlspp_cli.batches import Roles
from dlspp_cli.errors import DlsppError
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.scaling import Scaling
from dlspp_cli.monitor.timeline import Clock, Indicator, Schedule, Timeline, Warp

FORMAT, VERSION = "dlspp-model", 1

#: The only types that a file can ask for. Their names and fields are part of the format.
_TYPES = {kind.__name__: kind for kind in (Model, Roles, Baseline, Scaling, Timeline, Clock, Schedule, Indicator, Warp)}
_REFIT = "Restore it from a copy, or make it again with dlspp fit."


def model_text(model: Model) -> str:
    """The content of a model file."""
    content = _encoded(model)
    return json.dumps({"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "model": content}) + "\n"


def is_model(path: Path) -> bool:
    """Whether a file starts as a model does."""
    with path.open("rb") as file:
        return FORMAT.encode() in file.read(200)


def read_model(path: Path) -> Model:
    """The model in a file, which must be whole and of a version that is known."""
    if not is_model(path):
        raise DlsppError(f"{path} is not a dlspp model.", "Name the file that dlspp fit wrote, before the data.")
    try:
        held = json.loads(path.read_bytes())
        if held["version"] > VERSION:
            raise DlsppError(
                f"{path} has model format {held['version']}, from a newer dlspp; this one reads up to {VERSION}.",
                "Upgrade dlspp, or fit the model again with this version.",
            )
        if (held["format"], held["version"], held["sha256"]) != (FORMAT, VERSION, _checksum(held["model"])):
            raise DlsppError(f"The model {path} is damaged: its checksum does not match.", _REFIT)
        model: Model = _decoded(held["model"])
    except DlsppError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise DlsppError(f"The model {path} is damaged or cut short.", _REFIT) from error
    return model


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _encoded(value: Any) -> Any:
    if is_dataclass(value):
        members = {field.name: _encoded(getattr(value, field.name)) for field in fields(value)}
        return {"type": type(value).__name__, **members}
    if isinstance(value, np.ndarray):
        dtype = "<f8" if value.dtype.kind == "f" else "<i8"
        return {"type": dtype, "shape": value.shape, "data": base64.b64encode(value.astype(dtype).tobytes()).decode()}
    return value


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decoded, value))
    if not isinstance(value, dict) or "type" not in value:
        return value
    if value["type"] in ("<f8", "<i8"):
        return np.frombuffer(base64.b64decode(value["data"]), value["type"]).reshape(value["shape"]).copy()
    return _TYPES[value["type"]](**{name: _decoded(member) for name, member in value.items() if name != "type"})
