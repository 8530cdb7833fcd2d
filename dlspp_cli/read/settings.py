"""The reading options. Nothing heavy is imported here, so that the help screens are quick."""

from dataclasses import dataclass, fields
from typing import Any, Self

from dlspp_cli.runtime.checks import choice, refuse, settle, text, texts, whole
from dlspp_cli.runtime.errors import DlsppError

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadSettings:
    """How to understand the input, where it is not evident."""

    batch: str | None = None
    time: str | None = None
    step: str | None = None
    variables: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude_batches: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    key: str | None = None
    axes: str | None = None
    batch_length: int | None = None

    def __post_init__(self) -> None:
        for name in ("batch", "time", "step", "encoding", "decimal", "sheet", "key", "axes"):
            settle(self, **{name: text(name, getattr(self, name))})
        for name in ("variables", "ignore", "exclude_batches", "missing"):
            settle(self, **{name: texts(getattr(self, name))})
        if self.decimal is not None:
            named = {".": "point", ",": "comma"}.get(self.decimal, self.decimal)
            settle(self, decimal=choice("decimal", named, DECIMAL_MARKS))
        if self.date_order is not None:
            settle(self, date_order=choice("date_order", self.date_order, DATE_ORDERS))
        if self.axes is not None and "".join(sorted(self.axes.lower())) not in ("btv", "tv"):
            refuse("axes", self.axes, "each of the letters b (batch), v (variable) and t (time) once")
        if self.batch_length is not None:
            settle(self, batch_length=whole("batch_length", self.batch_length, 1))

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        """From a Python caller's keyword arguments."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in options if name not in known]:
            raise DlsppError(f"There is no reading option named {unknown[0]}.", f"There are: {', '.join(known)}.")
        return cls(**options)
