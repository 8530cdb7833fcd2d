"""Conditions such as "running > 0 and mode == auto". They are parsed, and never run as code."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dlspp_cli.runtime.errors import DlsppError

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_TERM = r"""("[^"]*"|'[^']*'|`[^`]*`|[^"'`<>=!&|\s][^<>=!&|]*?)"""
_COMPARISON = re.compile(rf"(?i)\s*{_TERM}\s*({'|'.join(OPERATORS)})\s*{_TERM}\s*(?:(?<=\s)(and|or)\s|$)")
_UNITS = {"ms": 0.001, "s|secs?|seconds?": 1, "m|mins?|minutes?": 60, "h|hrs?|hours?": 3600, "d|days?": 86_400}


class Comparison(NamedTuple):
    column: str
    sign: str
    value: str


#: It holds if all the comparisons of any one list do.
Condition = list[list[Comparison]]


def parse_condition(text: str | None) -> Condition:
    """`and` binds more tightly than `or`."""
    condition: Condition = []
    start, joint = 0, "or" if text is not None else ""
    while joint:
        if not (found := _COMPARISON.match(text or "", start)):
            raise DlsppError(
                f"The condition '{text}' is not understood.",
                "Give --batch-when comparisons of a column with a number or a label, joined by and or or, as in "
                "--batch-when 'speed > 0 and mode == auto'.",
            )
        column, value = (term[1:-1] if term[0] in "\"'`" else term for term in (found[1], found[3]))
        condition += [[]] * (joint == "or")
        condition[-1].append(Comparison(column, found[2], value))
        start, joint = found.end(), (found[4] or "").lower()
    return condition


def comparisons(*texts: str | None) -> list[Comparison]:
    """Those of some conditions."""
    return [comparison for text in texts for group in parse_condition(text) for comparison in group]


def condition_text(column: str, sign: str, value: str) -> str:
    """What `parse_condition` reads as this comparison."""

    def term(text: str) -> str:
        quote = next((quote for quote in "\"'`" if quote not in text), "`")
        return text if re.fullmatch(r"[\w.+-]+", text) else f"{quote}{text}{quote}"

    return f"{term(column)} {sign} {term(value)}"


def unit_seconds(unit: str) -> float | None:
    return next((seconds for names, seconds in _UNITS.items() if re.fullmatch(names, unit.lower())), None)


def parse_duration(text: str) -> tuple[float, float | None]:
    """The number, and the seconds of its unit if it has one."""
    found = re.fullmatch(r"\s*(\d*[.,]?\d+)\s*([a-zA-Z]*)\s*", text)
    if not found or (found[2] and not unit_seconds(found[2])) or not (number := float(found[1].replace(",", "."))):
        raise DlsppError(f"--batch-pause cannot be '{text}'.", "Give a duration above zero, such as 90s, 10min or 2h.")
    return number, unit_seconds(found[2])
