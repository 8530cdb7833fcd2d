"""NPY and NPZ files → their arrays. What lies on disk unpacked is mapped, not read."""

import math
import struct
from collections.abc import Callable
from functools import cache
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from dlspp_cli.read.arrays.named import Entry
from dlspp_cli.read.sources import Source, readable, require_room

_PIECE_BYTES = 2**20


def npy_entries(source: Source) -> dict[str, Entry]:
    with readable(source), source.open() as stream:
        return {"the array": _entry(source, stream, source.open, source.size, 0 if source.on_disk else None)}


def npz_entries(source: Source) -> dict[str, Entry]:
    import zipfile

    def entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo, file: IO[bytes]) -> Entry:
        def reopen() -> IO[bytes]:
            return zipfile.ZipFile(source.path or source.open()).open(member)

        with archive.open(member) as stream:
            start = None
            if source.on_disk and member.compress_type == zipfile.ZIP_STORED and member.file_size > _PIECE_BYTES:
                file.seek(member.header_offset + 26)  # the lengths of the two fields that end the member's header
                start = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
            return _entry(source, stream, reopen, member.file_size, start, checksum=True)

    with readable(source), source.open() as file, zipfile.ZipFile(file) as archive:
        return {member.filename.removesuffix(".npy"): entry(archive, member, file) for member in archive.infolist()}


def entry_kind(dtype: np.dtype[Any]) -> Any:
    if dtype.hasobject:
        return "objects"
    return "records" if dtype.names else "text" if dtype.kind in "US" else "numbers"


def _entry(
    source: Source,
    stream: IO[bytes],
    reopen: Callable[[], IO[bytes]],
    size: int,
    start: int | None,
    checksum: bool = False,
) -> Entry:
    """`stream` is at the array's header, which lies at `start` in the file if the array can be mapped."""
    version = npy.read_magic(stream)
    shape, fortran, dtype = (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(stream)
    if version > (2, 0):  # its fields are named in UTF-8, which only NumPy's reader of whole arrays decodes
        start = None
    header, needed = stream.tell(), math.prod(shape) * dtype.itemsize
    if start is None:
        require_room(source, math.prod(shape) * max(dtype.itemsize, 8))
    elif not dtype.hasobject and header + needed > size:
        raise EOFError(f"{header + needed - size:,} bytes are missing")

    @cache
    def read() -> Any:
        with readable(source), reopen() as whole:
            return npy.read_array(whole, allow_pickle=False)

    @cache
    def verify() -> None:
        with reopen() as whole:  # zipfile checks the sum as it reaches the end
            while whole.read(_PIECE_BYTES):
                pass

    def mapped() -> Any:
        with readable(source), source.open() as file:
            if checksum:
                verify()
            return np.memmap(file, dtype, "r", (start or 0) + header, shape, "F" if fortran else "C")

    return Entry(entry_kind(dtype), shape, mapped if start is not None and needed else read)
