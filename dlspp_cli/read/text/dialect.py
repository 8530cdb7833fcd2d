"""How a text file is written: its separator and its decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from dlspp_cli.read.spelling.numbers import decimal_mark, given_mark, is_number
from dlspp_cli.read.spelling.stamps import stamp_kind

#: Columns that are set apart by runs of blanks.
BLANKS = " "
SEPARATORS = "\t;|," + BLANKS

_JSON = re.compile(r"""\s*(\{\s*["}]|\[\s*([{\[]|"[^"]*"\s*,|-?[\d.]+\s*,))""")


def other_format(lines: Sequence[str]) -> str | None:
    """The name of a format that is text, but no table. A table may have a line of JSON or XML above it."""
    filled = [line for line in map(str.strip, lines) if line]
    start, last = "".join(line[:200] for line in filled[:9]), filled[-1] if filled else ""
    if _JSON.match(start) and (len(filled) == 1 or re.search(r'[\]},\[{]$|":', last)):
        return "JSON"
    if start.startswith("<") and last.endswith(">"):
        return "HTML" if re.search("(?i)<(!doctype )?html|<table", start) else "XML"
    return None


def find_decimal(rows: Sequence[Sequence[str]], separator: str | None, given: str | None) -> str | None:
    """The mark that some rows of data show. Where cells are parted by semicolons, a comma is the decimal mark."""
    cells = list(islice((cell for row in rows for cell in row), 400 + len(rows[0] if rows else ())))
    commas = separator == ";" and any(re.search(r"\d,\d", cell) for row in (cells, *rows[-1:]) for cell in row)
    return given_mark(given) or decimal_mark(cells) or ("," if commas else None)


def find_separator(lines: Sequence[str], decimal: str | None = None) -> str:
    """The separator of a file that begins with `lines`. A single column has a tab."""
    lines = [line.strip("\r\n") for line in lines if line.strip()]
    if declared := lines and re.fullmatch(r'(?i)"?sep=([\t -~])"?', lines[0]):
        return declared[1]
    body = lines[len(lines) // 2 :][-40:]  # titles may be written otherwise
    body = [re.sub(r"\t*([,;|])\t+|\t+([,;|])", r"\1\2", line) for line in body]  # such tabs only pad
    shares = {separator: _regularity(body, separator) for separator in SEPARATORS}
    if decimal == "comma" and '"' not in "".join(body):
        shares[","] = 0.0
    if all(is_number(word) for line in body for word in line.split()) and _has_decimal_commas(lines, body):
        shares[","] = 0.0
    if all(stamp_kind(line) or re.fullmatch(r"\s*\S+ [^\d\s]\S*\s*", line) for line in body):
        shares[BLANKS] = 0.0
    best = max(shares.values())
    if best >= 0.5:
        regular = [mark for mark, share in shares.items() if share >= min(best, 0.6)]
        heads = [line for line in lines[: len(lines) // 2 + 1] if not re.search(r"(^|[\t;|,])\W*\d", line)][:50]
        # A sign within the cells is as regular as the separator, but the names do not have it.
        named = (mark for mark in regular if mark != BLANKS and any(mark in line for line in heads))
        return next(named, regular[0]) if regular[0] == "|" else regular[0]
    return next(
        (mark for mark in "\t;|" if all(mark in line for line in body)),
        "," if "".join(body).count(",") > 2 * len(body) else "\t",
    )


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
