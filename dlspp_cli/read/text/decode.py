"""Bytes → text, in whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice

from dlspp_cli.read.sources import Source, readable
from dlspp_cli.read.tables.table import Dialect
from dlspp_cli.runtime.errors import DlsppError

#: Stands where bytes do not decode, until their line is refused. No decoder gives it for good text.
UNDECODED = "\udcff"
NAME_IT = "If it is text, name its encoding with --encoding, such as cp1252, cp1251, gb18030, cp949 or big5."

# Among all encodings, the guesses for a file of numbers are little better than chance.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "cp932"]
_LONGEST_LINE = 2**26

codecs.register_error("dlspp", lambda error: (UNDECODED, getattr(error, "end", 0)))


class Decoder:
    """Takes bytes as they come. Unless `dialect` has an encoding, the first that are not plain ASCII settle it."""

    def __init__(self, dialect: Dialect, name: str) -> None:
        self._dialect, self._name, self._unfinished = dialect, name, ""
        self._newlines = io.IncrementalNewlineDecoder(None, True)
        self._decoder = self._for(dialect.encoding or "ascii")

    def lines(self, chunk: bytes) -> str:
        """The lines that `chunk` completes. No bytes mean the end."""
        if not self._dialect.encoding and (not chunk.isascii() or b"\0" in chunk):
            self._decoder = self._for(_detect(chunk))
        try:
            text = self._newlines.decode(self._decoder.decode(chunk, not chunk), not chunk)
        except UnicodeError as error:
            raise DlsppError(f"{self._name} is not {self._dialect.encoding}.", NAME_IT) from error
        if self._dialect.encoding:  # plain ASCII has neither a byte-order mark, nor the zeros that loggers write ahead
            text = text.replace("\ufeff", "").replace("\0", "") if "\0" in text or "\ufeff" in text else text
        text = self._unfinished + text
        end = text.rfind("\n") + 1 if chunk else len(text)
        text, self._unfinished = text[:end], text[end:]
        if len(self._unfinished) > _LONGEST_LINE:
            raise DlsppError(f"{self._name} has a line of more than 64 MB.", "Give a table with a row for each sample.")
        return text

    def _for(self, encoding: str) -> codecs.IncrementalDecoder:
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            raise DlsppError(f"There is no encoding named '{encoding}'.", NAME_IT) from None
        if encoding != "ascii" or self._dialect.encoding:
            self._dialect.encoding = codecs.lookup(encoding).name
        return codecs.getincrementaldecoder(encoding)("dlspp")


def text_blocks(source: Source, dialect: Dialect, size: int) -> Iterator[str]:
    """A file's text, about `size` bytes at a time."""
    for number, text in enumerate(_decoded(source, dialect, size)):
        if UNDECODED in text:
            above = sum(block.count("\n") for block in islice(_decoded(source, dialect, size), number))
            line = above + text.count("\n", 0, text.index(UNDECODED)) + 1
            raise DlsppError(f"Line {line:,} of {source.name} is not {dialect.encoding}.", NAME_IT)
        yield text


def _decoded(source: Source, dialect: Dialect, size: int) -> Iterator[str]:
    decoder = Decoder(dialect, source.name)
    with readable(source), source.open() as stream:
        while chunk := stream.read(size):
            # Ending with a line spares copying the text, and gives the detection whole characters.
            yield from filter(None, [decoder.lines(chunk + stream.readline(size))])
        yield from filter(None, [decoder.lines(b"")])


def _detect(chunk: bytes) -> str:
    import chardet

    first = re.search(rb"[^\x01-\x7f]", chunk)
    block = chunk[chunk.rfind(b"\n", 0, first.start() if first else 0) + 1 :]
    return chardet.detect(block, include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"] or "utf-8"
