"""A model as one JSON object, with a format version and a checksum."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dlspp_cli.model_file.migrations import MIGRATIONS
from dlspp_cli.model_file.schema import MODEL, VERSION
from dlspp_cli.monitor.model import Model
from dlspp_cli.read.sources import EXTENSIONS
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.write.files import require_writable, write_files

FORMAT = "dlspp-model"
_REFIT = "Restore it from a copy, or make it again with dlspp fit."


def require_model_writable(path: Path, inputs: Iterable[str | Path]) -> None:
    """Refuse, before any work is done, a place that will not do or that holds data."""
    require_writable([path], inputs)
    if path.suffix.lower() in EXTENSIONS and path.exists() and not _is_model(path):
        raise DlsppError(f"Writing the model would replace the data in {path}.", "Give the output another name.")


def write_model(model: Model, path: Path) -> None:
    content = MODEL.write(model)
    stored = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "model": content}
    write_files({path: json.dumps(stored) + "\n"})


def _is_model(path: Path) -> bool:
    """Whether a file starts as a model does."""
    with path.open("rb") as file:
        return FORMAT.encode() in file.read(200)


def read_model(path: Path) -> Model:
    """The model in a file, which must be whole and of a version that is known."""
    if not _is_model(path):
        raise DlsppError(f"{path} is not a dlspp model.", "Name the file that dlspp fit wrote, before the data.")
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise DlsppError(
                f"{path} has model format {stored['version']}, from a newer dlspp; this one reads up to {VERSION}.",
                "Upgrade dlspp, or fit the model again with this version.",
            )
        if (stored["format"], stored["sha256"]) != (FORMAT, _checksum(stored["model"])):
            raise DlsppError(f"The model {path} is damaged: its checksum does not match.", _REFIT)
        content = stored["model"]
        for version in range(stored["version"], VERSION):
            content = MIGRATIONS[version](content)
        model: Model = MODEL.read(content)
    except DlsppError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise DlsppError(f"The model {path} is damaged or cut short.", _REFIT) from error
    return model


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
