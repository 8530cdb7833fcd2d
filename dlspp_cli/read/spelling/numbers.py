"""Numbers as people write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from dlspp_cli.runtime.errors import DlsppError

PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"

_STYLES = {
    mark: re.compile(rf"[+-]?({whole}(\{mark}\d*)?|\{mark}\d+)([eEdD][+-]?\d+)?", re.ASCII)
    for mark, whole in {
        ".": r"(\d+|[1-9]\d{0,2}([, '’]\d{3})+)",
        ",": r"(\d+|[1-9]\d{0,2}([. '’]\d{3})+)",
    }.items()
}
_ORDINARY = re.compile(r"-?[0-9]{1,99}([.,][0-9]+)?")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_WITH_UNIT = re.compile(r"(.*\d)(?: ([^\d\s]\S{0,9})|([%°]\S?))|(.*\d[.,]\d+)([a-zA-Zµ][a-zA-Z/]{0,4})")
_NO_VALUE = re.compile(r"(?i)[+-]?(nan|inf|infinity)|n/?a|null|none|bad.*|error|no data|#.+|[-?]+")
_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Spelling:
    """How the numbers of one column are written: the decimal `mark`, if anything shows it, and a `unit` in the cells.

    The mark is `certain` if the user named it. Otherwise 49.912 among decimal commas is taken for 49912 only if that
    lies within `reach`, going by the column's other values.
    """

    column: str
    mark: str | None = "."
    unit: str = ""
    certain: bool = False
    reach: float = math.inf

    def number(self, text: str) -> float:
        """NaN for what is no number. One that can be read in two ways is refused."""
        if "_" not in text and (self.mark != "," or "." not in text):
            try:
                return float(text.replace(",", ".") if self.mark == "," else text)
            except ValueError:
                pass
        text = text.strip().removesuffix(self.unit).strip()
        marks, value = _marks(text), parse_number(text, self.mark)
        if self.certain and len(marks) == 1 and marks != [self.mark]:
            given, other = ("comma", "point") if self.mark == "," else ("point", "comma")
            cause = f"In column {self.column}, '{text}' has a decimal {other}, against --decimal {given}."
            raise DlsppError(cause, f"Give --decimal {other}, or leave the option out.")
        if len(marks) == 2 and (("," in text and self.mark is None) or ("." in text and abs(value) > self.reach)):
            sign = "comma" if "," in text else "point"
            cause = f"In column {self.column}, the {sign} in '{text}' may be a decimal mark or may group thousands."
            raise DlsppError(cause, "Say which mark the decimals have, with --decimal comma or --decimal point.")
        return value


def parse_number(text: str, decimal: str | None = None) -> float:
    """The number in `text`, or NaN. `decimal` is the decimal mark, which only a text such as 1,234 needs."""
    text = _bare(text.strip())
    for mark in ",." if decimal == "," else ".,":
        if _STYLES[mark].fullmatch(text):
            grouping = "." if mark == "," else ","
            value = float(re.sub(f"[{grouping} '’]", "", text).replace(mark, ".").lower().replace("d", "e"))
            return value if math.isfinite(value) else math.nan
    return _TRUTHS.get(text.lower(), math.nan)


def is_number(text: str) -> bool:
    return bool(_ORDINARY.fullmatch(text)) or not math.isnan(parse_number(text))


def means_no_value(text: str) -> bool:
    """Whether a word is one that programs write in place of a number."""
    return bool(_NO_VALUE.fullmatch(text.strip()))


def given_mark(option: str | None) -> str | None:
    """The mark that --decimal names."""
    return {"point": ".", "comma": ","}.get(option or "")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells show beyond doubt, if any does."""
    shown = Counter(marks[0] for cell in cells if len(marks := _marks(cell)) == 1)
    return max(shown, key=shown.__getitem__, default=None)


def shared_unit(cells: Iterable[str]) -> str:
    """The unit that follows the number in most cells, as in '12.5 bar' or '40%'; else nothing."""
    found = [_WITH_UNIT.fullmatch(cell.strip()) for cell in cells if cell.strip()]
    units = Counter(hit[2] or hit[3] or hit[5] for hit in found if hit and is_number(hit[1] or hit[4]))
    return next((unit for unit, count in units.items() if 2 * count > len(found)), "")


def _marks(text: str) -> list[str]:
    bare = text if _ORDINARY.fullmatch(text) else _bare(text)
    return [mark for mark, style in _STYLES.items() if style.fullmatch(bare)]


def _bare(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip(' \t"')
    text = text[0] + text[1:].lstrip() if text.startswith(("+ ", "- ")) else text
    negative = _NEGATIVE.fullmatch(text)
    return f"-{negative[1] or negative[2]}" if negative else text
