"""How a text file is written: its encoding and its separator."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dlspp_cli.read.spelling.numbers import is_number
from dlspp_cli.read.spelling.stamps import stamp_kind
from dlspp_cli.runtime.errors import DlsppError

#: Columns that are set apart by runs of blanks.
BLANKS = " "

# Among all encodings, the guesses for a file of numbers are little better than chance.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "cp932"]
_NAME_IT = "If it is text, name its encoding with --encoding, such as cp1251, cp949 or big5."


def find_encoding(start: bytes, given: str | None, name: str) -> str:
    """The encoding of a file that begins with `start`, which must end between two characters."""
    from charset_normalizer import from_bytes

    if given:
        try:
            "".encode(given)
        except (LookupError, ValueError):
            raise DlsppError(f"There is no encoding named '{given}'.", _NAME_IT) from None
        return codecs.lookup(given).name
    guesses = from_bytes(start, cp_isolation=_ENCODINGS, threshold=2.0, preemptive_behaviour=False)
    best = next(filter(_is_evident, guesses), guesses.best())
    if best is None:
        raise DlsppError(f"{name} is neither text in a usual encoding nor a data format that is known.", _NAME_IT)
    return codecs.lookup(best.encoding).name


def find_separator(lines: Sequence[str], decimal: str | None = None) -> str:
    """The separator of a file that begins with `lines`. A single column has a tab."""
    lines = [line.strip("\r\n") for line in lines if line.strip()]
    if declared := lines and re.fullmatch(r'(?i)"?sep=([\t -~])"?', lines[0]):
        return declared[1]
    body = lines[len(lines) // 2 :][-40:]  # titles may be written otherwise
    shares = {separator: _regularity(body, separator) for separator in "\t;|," + BLANKS}
    if decimal == "," and '"' not in "".join(body):
        shares[","] = 0.0
    if all(is_number(word) for line in body for word in line.split()) and _has_decimal_commas(lines, body):
        shares[","] = 0.0
    if all(stamp_kind(line) or re.fullmatch(r"\s*\S+ [^\d\s]\S*\s*", line) for line in body):
        shares[BLANKS] = 0.0
    best = max(shares.values())
    return next(mark for mark, share in shares.items() if share >= min(best, 0.6)) if best >= 0.5 else "\t"


def split_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line on which it ends."""
    if separator == BLANKS:
        lines, separator = map(tabbed, lines), "\t"
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader)


def tabbed(text: str) -> str:
    """Text with a tab for each run of blanks between two cells."""
    trimmed = re.sub(r"(?m)^[ \t]+|(?<![ \t])[ \t]+$", "", text)
    if '"' not in text:
        return re.sub(r"[ \t]+", "\t", trimmed)
    return re.sub(r'("[^"\n]*")|[ \t]+', lambda found: found[1] or "\t", trimmed)


def _is_evident(guess: Any) -> bool:
    """The library judges by prose, and takes signs among numbers (−, °C, m³) for noise or for Chinese."""
    if guess.encoding == "utf_8":
        return bool(guess.multi_byte_usage)
    return guess.encoding == "cp1252" and bool(re.fullmatch(r"[\t-~°µ²³±äöüßéè]*", str(guess)))


def _regularity(lines: Sequence[str], separator: str) -> float:
    """The share of lines that `separator` splits into the usual number of cells."""
    widths = Counter(len(row) for _, row in split_rows(lines, separator))
    return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def _has_decimal_commas(lines: Sequence[str], body: Sequence[str]) -> bool:
    """Whether lines such as '1,5' are one number: they are, if a header or another line has no comma."""
    if any(len(line.split()) > 1 for line in body):
        return True
    last_words = [line for line in lines if not is_number(line)][-1:]
    numbers = [line for line in lines[:-1] if is_number(line)]
    return any("," not in line for line in last_words + numbers)
