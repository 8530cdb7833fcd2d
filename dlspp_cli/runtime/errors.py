"""The error that users are meant to read, on the command line or in Python."""

import re

#: A word after an option is its value where it is quoted, follows "=", is a number, or is one of the fixed choices.
_OPTION = re.compile(r"(?<![\w'\"-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?:(?P<joint>[ =])(?P<value>'[^']*'|[^\s,;]*\w))?")
_CHOICE = re.compile(
    r"none|all|auto|linear|step|indicator|dtw|exact|bottom-up|top-down|sliding-window|q|mean|line|calibrated|"
    r"dmy|mdy|ymd|point|comma|[bvt]{2,3}|hold|interpolate|missing|opc-da|opc-ua"
)
_NUMBER = re.compile(r"-?[\d.]+(e[+-]?\d+)?")


class DlsppError(ValueError):
    """Bad input or an impossible setting: what is wrong and where, then what to do about it.

    Both are given with the options as they are typed, and stay so in `as_typed`. `cause` and `remedy` name the
    Python parameters instead.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.as_typed = cause, remedy
        self.cause, self.remedy = _OPTION.sub(_as_parameter, cause), _OPTION.sub(_as_parameter, remedy)

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


def _as_parameter(option: re.Match[str]) -> str:
    name, value = option["name"].replace("-", "_"), option["value"]
    if value is None:
        return name
    if value.startswith("'") or _NUMBER.fullmatch(value):
        return f"{name}={value}"
    if option["joint"] == "=" or _CHOICE.fullmatch(value):
        return f"{name}='{value}'"
    return f"{name} {value}"
