"""A look through a MATLAB 5 to 7 file before scipy reads it.

scipy trusts the file's tags, and a damaged one crashes the interpreter. Nor does it tell the size of a cell array.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import IO

from dlspp_cli.read.sources import Source, require_room

_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CHARACTERS, _SPARSE, _NUMBERS = 4, 5, range(6, 16)
_COMPLEX = 0x800


def check_structure(source: Source, stream: IO[bytes]) -> None:
    """Refuse a file that is too large once unpacked; raise ValueError if it is damaged."""
    require_room(source, source.size)
    content = memoryview(stream.read())
    stream.seek(0)
    if bytes(content[:6]) != b"MATLAB":
        return
    order = "<" if bytes(content[126:128]) == b"IM" else ">"
    variables = list(_elements(content[128:], order))
    packed = [body for kind, body in variables if kind == _COMPRESSED]
    sizes = [8 + struct.unpack(f"{order}II", zlib.decompressobj().decompress(body[:512], 8))[1] for body in packed]
    require_room(source, source.size + sum(sizes))
    for body, size in zip(packed, sizes, strict=True):
        unpacker = zlib.decompressobj()
        unpacker.decompress(body, size + 8)
        if not unpacker.eof:  # reaching the end is what verifies the checksum
            raise ValueError("a compressed variable is incomplete")
    for kind, body in variables:
        if kind != _COMPRESSED:
            _check_matrix(body, order)


def _check_matrix(body: memoryview, order: str) -> None:
    if not (parts := list(_elements(body, order))):
        return
    (flags,) = struct.unpack_from(f"{order}I", parts[0][1])
    array_class, inner = flags & 0xFF, [part for kind, part in parts if kind == _MATRIX]
    if array_class in (_CHARACTERS, _SPARSE, *_NUMBERS):
        needed = (6 if array_class == _SPARSE else 4) + bool(flags & _COMPLEX)
        if inner or len(parts) != needed or (array_class == _CHARACTERS and not parts[1][1]):
            raise ValueError("an array lacks one of its parts")
    for part in inner:
        _check_matrix(part, order)


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Each element's type and body. One of up to four bytes shares its tag, and most are padded to eight."""
    start = 0
    while start < len(content):
        kind, size = struct.unpack_from(f"{order}II", content, start)
        kind, size, body = (kind & 0xFFFF, kind >> 16, start + 4) if kind >> 16 else (kind, size, start + 8)
        if kind not in (_MATRIX, _COMPRESSED, *_PLAIN_TYPES) or body + size > len(content):
            raise ValueError("an element has a wrong type or size")
        yield kind, content[body : body + size]
        start = body + size + (0 if kind == _COMPRESSED else -(body + size - start) % 8)
