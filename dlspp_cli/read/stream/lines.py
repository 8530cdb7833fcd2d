"""The lines of standard input, as soon as they arrive."""

import io
import sys
from collections.abc import Iterator
from typing import cast

from dlspp_cli.read.tables.table import Dialect
from dlspp_cli.read.text.decode import Decoder

_CHUNK_BYTES = 2**18


def standard_input() -> io.BufferedReader:
    return cast(io.BufferedReader, sys.stdin.buffer)


def opening_lines(start: bytes, encoding: str | None) -> list[str]:
    """Those of a stream that begins with `start`."""
    return Decoder(Dialect(encoding), "Standard input").lines(start).splitlines()


def arriving_lines(encoding: str | None) -> Iterator[list[str]]:
    """Whatever whole lines there are, without waiting for more."""
    stream, decoder = standard_input(), Decoder(dialect := Dialect(encoding), "Standard input")
    unfinished = b""
    while chunk := stream.read1(_CHUNK_BYTES):
        # While the encoding is open, a block is a line, so that it does not depend on how the bytes arrive.
        blocks, unfinished = [chunk] if dialect.encoding else (unfinished + chunk).splitlines(keepends=True), b""
        if not dialect.encoding and not blocks[-1].endswith((b"\n", b"\r")) and len(blocks[-1]) < _CHUNK_BYTES:
            unfinished = blocks.pop()
        if (whole := b"".join(blocks)).isascii() and b"\0" not in whole:  # no line of it could settle the encoding
            blocks = [whole] * bool(whole)
        text = "".join(map(decoder.lines, blocks))
        if dialect.encoding and unfinished:
            text, unfinished = text + decoder.lines(unfinished), b""
        yield text.split("\n")[:-1]
    yield ((decoder.lines(unfinished) if unfinished else "") + decoder.lines(b"")).split("\n")
