"""From paths, folders, archives and standard input to files of a known format."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory

#: What is read from a folder or a ZIP archive. A file that is named directly is told by its content alone.
_TEXT, _BOOKS = (".csv", ".tsv", ".txt", ".dat", ".gz"), (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
EXTENSIONS = (*_TEXT, *_BOOKS, ".parquet", ".pq", ".npy", ".npz", ".mat")

_SIGNATURES = {
    b"\x93NUMPY": "NPY",
    b"PK\x03\x04": "ZIP",
    b"PK\x05\x06": "ZIP",
    b"\x1f\x8b": "gzip",
    b"PAR1": "Parquet",
    b"\xd0\xcf\x11\xe0": "Excel",
    b"MATLAB 5.0 MAT": "MATLAB",
    b"MATLAB 7.3 MAT": "MATLAB 7.3",
    b"\x89HDF": "HDF5",
}
#: Formats that are not read, so that they are refused by name.
_OTHERS = {
    b"%PDF": "a PDF document",
    b"SQLite format": "an SQLite database",
    b"TDSm": "a TDMS file",
    b"ARROW1": "an Arrow or Feather file",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"\xfd7zXZ": "an xz archive",
    b"(\xb5/\xfd": "a Zstandard archive",
}
# MATLAB 4 has no signature, but starts with five small 32-bit integers and a name.
_MATLAB_4 = re.compile(  # in either byte order
    rb"(?s)([\0-\x34]\0\0\0.{8}[\0\1]\0\0\0.\0\0\0|\0\0[\3\4]..{8}\0\0\0[\0\1]\0\0\0.)[A-Za-z]"
)
_SPLIT = "Split it, or export fewer columns."


@dataclass(frozen=True)
class Source:
    """A file that can be opened again and again. `label` names its batch, if it does not name its own.

    `on_disk` means that `open` gives a real file with these very bytes. `listed` means that it was found in a
    folder, not named.
    """

    name: str
    label: str
    open: Callable[[], IO[bytes]]
    size: int
    path: Path | None = None
    on_disk: bool = False
    listed: bool = False
    format: str = "text"


@contextmanager
def readable(source: Source) -> Iterator[None]:
    """Around a library that reads `source`: each has its own exceptions for a damaged file."""
    try:
        yield
    except (DlsppError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust code is no Exception
        reason = " ".join(str(error).split())[:160].rstrip(".") or type(error).__name__
        raise DlsppError(
            f"{source.name} cannot be read as {source.format}: it is damaged or cut off ({reason}).",
            "Export or copy it again.",
        ) from error


def require_room(source: Source, unpacked: float) -> None:
    """Refuse a file that unpacks to more than memory holds."""
    require_memory(unpacked, f"Unpacking {source.name}", _SPLIT)


def find_sources(paths: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """Every file that `paths` stand for, unpacked."""
    return [inner for path in paths for source in _files(os.fspath(path)) for inner in _identified(source)]


def _files(name: str) -> list[Source]:
    if name == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise DlsppError("Nothing is piped to standard input.", "Pipe the data in, or name a file.")
        return [_spooled(sys.stdin.buffer, "standard input", "stdin")]
    path = Path(name).expanduser()
    try:
        if path.is_dir() and (parts := sorted(path.glob("*=*/**/*.parquet"))):
            size = sum(part.stat().st_size for part in parts)
            return [replace(_on_disk(parts[0]), name=name, label=path.name, size=size, path=path, format="Parquet")]
        if path.is_dir():
            inside = [file for file in path.iterdir() if file.is_file() and _is_data(file.name)]
            if not inside:
                raise DlsppError(f"The folder {name} holds no data files.", f"They end in {', '.join(EXTENSIONS)}.")
            return [replace(_on_disk(file), listed=True) for file in sorted(inside, key=_natural_order)]
        with path.open("rb") as stream:
            return [_on_disk(path) if path.is_file() else _spooled(stream, name, _stem(name))]
    except (OSError, ValueError) as error:
        if isinstance(error, DlsppError):
            raise
        reason = getattr(error, "strerror", error)
        raise DlsppError(f"{name} cannot be opened: {reason}.", "Check the path and its permissions.") from error


def _on_disk(path: Path) -> Source:
    return Source(str(path), _stem(path.name), lambda: path.open("rb"), path.stat().st_size, path, on_disk=True)


def _spooled(stream: IO[bytes], name: str, label: str) -> Source:
    """A pipe can be read only once, and may hold more than memory."""
    import shutil
    import tempfile
    import weakref

    spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the function that reopens it)
    shutil.copyfileobj(stream, spool)
    spool.flush()

    def reopen() -> IO[bytes]:
        os.lseek(spool.fileno(), 0, os.SEEK_SET)
        return os.fdopen(os.dup(spool.fileno()), "rb")

    weakref.finalize(reopen, spool.close)
    return Source(name, label, reopen, spool.tell(), on_disk=True)


def format_of(start: bytes) -> str:
    """What a file is, going by its first bytes."""
    found = next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), "text")
    return "MATLAB" if _MATLAB_4.match(start) else found


def _identified(source: Source, depth: int = 0) -> list[Source]:
    with readable(source), source.open() as stream:
        start = stream.read(32)
    if other := next((name for signature, name in _OTHERS.items() if start.startswith(signature)), None):
        raise DlsppError(
            f"{source.name} is {other}, which is not read.", "Export or unpack it as CSV, Excel or Parquet."
        )
    found = format_of(start)
    source = replace(source, format=found)
    if found not in ("gzip", "ZIP"):
        return [source]
    if depth > 2:
        raise DlsppError(f"{source.name} is an archive within archives.", "Unpack it first.")
    with readable(source):
        members = [_gunzipped(source)] if found == "gzip" else _unzipped(source)
    return [
        inner
        for member in members
        for inner in (_identified(member, depth + 1) if member.format == "text" else [member])
    ]


def _gunzipped(source: Source) -> Source:
    import gzip

    def reopen() -> IO[bytes]:
        return cast(IO[bytes], gzip.GzipFile(source.path or None, "rb", fileobj=None if source.path else source.open()))

    # The size that gzip records wraps around at 4 GB, so it is estimated from how well the start is packed.
    with source.open() as packed, gzip.GzipFile(fileobj=packed) as stream:
        size = len(stream.read(2**24)) * source.size // packed.tell()
    require_room(source, size)
    return Source(source.name, source.label, reopen, size, listed=source.listed)


def _unzipped(source: Source) -> list[Source]:
    """NPZ files and workbooks are ZIP archives too; any other is read like a folder."""
    import zipfile

    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sizes and all(name.endswith(".npy") for name in sizes):
        return [replace(source, format="NPZ")]
    require_room(source, sum(sizes.values()))
    if "[Content_Types].xml" in sizes or "content.xml" in sizes:
        return [replace(source, format="Excel")]

    def member(name: str) -> IO[bytes]:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            return io.BytesIO(archive.read(name))

    names = sorted((name for name in sizes if _is_data(Path(name).name)), key=_natural_order)
    if not names:
        raise DlsppError(f"The archive {source.name} holds no data files.", f"They end in {', '.join(EXTENSIONS)}.")
    return [
        Source(f"{source.name}/{name}", _stem(name), partial(member, name), sizes[name], listed=True) for name in names
    ]


def _is_data(name: str) -> bool:
    """Hidden files and Excel's lock files are not."""
    return name.lower().endswith(EXTENSIONS) and not name.startswith((".", "~$"))


def _stem(name: str) -> str:
    stem = re.sub(r"(?i)\.gz$", "", Path(name).name)
    return Path(stem).stem if stem.lower().endswith(EXTENSIONS) else stem


def _natural_order(name: object) -> list[str]:
    """run2 before run10."""
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))]
