"""The lines of standard input, as soon as they arrive."""

import codecs
import io
import sys
from collections.abc import Iterator
from typing import cast

from dlspp_cli.read.text.dialect import find_encoding
from dlspp_cli.runtime.errors import DlsppError

_CHUNK_BYTES = 2**18
_LONGEST_LINE = 2**24
_OPENING_LINES = 8


def standard_input() -> io.BufferedReader:
    return cast(io.BufferedReader, sys.stdin.buffer)


def opening(start: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The encoding of a stream that begins with `start`, and its first lines."""
    whole = b"\n".join(start.split(b"\n", _OPENING_LINES)[:-1]) or start
    whole = whole[: len(whole) // 2 * 2] if whole.count(0) > len(whole) / 8 else whole  # UTF-16 has bytes in pairs
    encoding = find_encoding(whole, encoding, "Standard input")
    return encoding, whole.decode(encoding, "replace").splitlines()


def arriving_lines(encoding: str | None) -> Iterator[list[str]]:
    """Whatever whole lines there are, without waiting for more. Bytes that are no text spoil only their own cell."""
    stream = standard_input()
    chunk = stream.read1(_CHUNK_BYTES)
    while chunk and b"\n" not in chunk and b"\r" not in chunk and len(chunk) < _LONGEST_LINE:
        chunk += (more := stream.read1(_CHUNK_BYTES))
        if not more:
            break
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(opening(chunk, encoding)[0])("replace"), True)
    unfinished = ""
    while chunk:
        *lines, unfinished = (unfinished + decoder.decode(chunk)).replace("\ufeff", "").split("\n")
        if len(unfinished) > _LONGEST_LINE:
            raise DlsppError("Standard input has a line of more than 16 MB.", "Send a line for each sample.")
        yield lines
        chunk = stream.read1(_CHUNK_BYTES)
    yield (unfinished + decoder.decode(b"", final=True)).split("\n")
