"""What the settings classes check with, so that the command line and Python refuse the same values."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any, NoReturn

from dlspp_cli.runtime.errors import DlsppError

_LARGEST_WHOLE = 10**18


def refuse(name: str, value: Any, wanted: str) -> NoReturn:
    """`wanted` completes 'Give …'."""
    raise DlsppError(f"--{name.replace('_', '-')} cannot be {value!r}.", f"Give {wanted}.")


def whole(name: str, value: Any, least: int, or_else: str = "") -> int:
    """A whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) < _LARGEST_WHOLE:
        refuse(name, value, f"a whole number from {least} up{or_else}")
    return int(value)


def whole_or_auto(name: str, value: Any, least: int) -> int | str:
    return "auto" if isinstance(value, str) and value.lower() == "auto" else whole(name, value, least, ", or auto")


def finite(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not abs(float(value)) < float("inf"):
        refuse(name, value, "a finite number, with a point before any decimals")
    return float(value)


def switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        refuse(name, value, "True or False")
    return bool(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    """One of a few words, in any letter case."""
    if not isinstance(value, str) or value.lower() not in choices:
        refuse(name, value, f"one of {', '.join(choices)}")
    return value.lower()


def text(name: str, value: Any) -> str | None:
    """The name of a column, a sheet or the like. In Python, such a name may be a whole number."""
    if value is not None and (isinstance(value, bool) or not isinstance(value, str | Integral)):
        refuse(name, value, "one name")
    return None if value is None else str(value)


def texts(value: Any) -> tuple[str, ...]:
    """Several names or codes, from any collection of them, or from one."""
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return () if value is None else tuple(map(str, several))


def settle(settings: object, **checked: Any) -> None:
    """Give frozen settings their checked values, as they are being made."""
    for name, value in checked.items():
        object.__setattr__(settings, name, value)
