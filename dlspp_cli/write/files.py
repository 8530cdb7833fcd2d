"""Files that appear whole or not at all, and never replace an input."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from dlspp_cli.runtime.errors import DlsppError


def require_writable(targets: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Refuse, before any work is done, outputs that would replace an input or have nowhere to go."""
    inputs = list(inputs)
    sources = [status for source in inputs for status in _files_of(source)]
    folders = {Path(source).resolve() for source in inputs if Path(source).is_dir()}
    for target in targets:
        folder = next(parent for parent in target.absolute().parents if parent.exists())
        if not folder.is_dir():
            raise DlsppError(
                f"Cannot write {target}: {folder} is a file, not a folder.", "Give the output another name."
            )
        _probe(target, folder)
        if target.is_dir():
            raise DlsppError(f"Cannot write {target}: it is a folder.", "Give the output another name.")
        if target.exists() and any(os.path.samestat(target.stat(), source) for source in sources):
            raise DlsppError(f"Writing {target} would replace an input.", "Give the output another place.")
        if target.suffix == ".csv" and target.parent.resolve() in folders:
            raise DlsppError(f"{target} would be written among the inputs.", "Give the output a folder of its own.")


def _probe(target: Path, folder: Path) -> None:
    """Permissions do not tell of every folder that takes no files, so one is made."""
    probe = folder / f".dlspp.{os.getpid()}.part"
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _refusal(target, error) from error
    finally:
        _discard([probe])  # Ctrl-C can come between the two


def _files_of(source: str | Path) -> list[os.stat_result]:
    with suppress(OSError, ValueError):  # what is wrong with an input is for the reader to say
        if str(source) == "-":
            return [os.fstat(sys.stdin.fileno())]
        return [Path(source).stat()]
    return []


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write all under temporary names, then rename them, so that a failure leaves the old files as they were."""
    drafts = {target: target.with_name(f".{target.name}.{os.getpid()}.part") for target in contents}
    try:
        for target, content in contents.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target].write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise _refusal(target, error) from error
    finally:
        _discard(drafts.values())


def _refusal(target: Path, error: OSError) -> DlsppError:
    return DlsppError(f"Cannot write {target}: {error.strerror}.", "Give the output another place.")


def _discard(drafts: Iterable[Path]) -> None:
    for draft in drafts:
        with suppress(OSError):
            draft.unlink()
