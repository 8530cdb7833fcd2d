"""The reading options. Nothing heavy is imported here, so that the help screens are quick."""

import os
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any, Self

from dlspp_cli.runtime.checks import choice, refuse, settle, text, texts, whole
from dlspp_cli.runtime.errors import DlsppError

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy", "ymd")
SPARSE = ("hold", "interpolate", "missing")
#: Clocks that are numbers: the seconds of one unit, and the number of the first moment of 1970.
EPOCHS = {"unix": (1.0, 0.0), "unix-ms": (0.001, 0.0), "excel": (86_400.0, 25_569.0)}
#: A space stands for any run of blanks.
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "blanks": " ", "space": " ", "comma": ",", "semicolon": ";"}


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
    layout: str | None = None
    separator: str | None = None
    header_row: int | str | None = None
    tag: str | None = None
    value: str | None = None
    time_format: str | None = None
    timezone: str | None = None
    good: tuple[str, ...] = ()
    sparse: str | None = None
    batch_when: str | None = None
    batch_pause: str | None = None

    def __post_init__(self) -> None:
        for name in ("batch", "time", "step", "encoding", "decimal", "sheet", "key", "axes", "tag", "value"):
            settle(self, **{name: text(name, getattr(self, name))})
        for name in ("variables", "ignore", "exclude_batches", "missing", "good"):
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
        if self.sparse is not None:
            settle(self, sparse=choice("sparse", self.sparse, SPARSE))
        self._settle_table()
        self._settle_clock()
        if self.batch_when is not None or self.batch_pause is not None:
            self._settle_cut()

    def _settle_table(self) -> None:
        layout: Any = self.layout
        settle(self, layout=text("layout", os.fspath(layout) if isinstance(layout, os.PathLike) else layout))
        if (separator := text("separator", self.separator)) is not None:
            mark = SEPARATOR_NAMES.get(separator.lower(), separator)
            if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
                refuse("separator", separator, "one ASCII sign, or tab or blanks")
            settle(self, separator=mark)
        if self.header_row is not None:
            none = str(self.header_row).lower() == "none"
            settle(self, header_row="none" if none else whole("header_row", self.header_row, 1, ", or none"))

    def _settle_cut(self) -> None:
        from dlspp_cli.read.logs.condition import parse_condition, parse_duration

        pause: Any = self.batch_pause
        if pause is not None:
            settle(self, batch_pause=f"{pause.total_seconds():f}s" if isinstance(pause, timedelta) else str(pause))
            parse_duration(self.batch_pause or "")
        parse_condition(text("batch_when", self.batch_when))

    def _settle_clock(self) -> None:
        if (form := text("time_format", self.time_format)) is not None and form not in EPOCHS:
            try:
                datetime.strptime(datetime.fromisoformat("2000-01-02T03:04Z").strftime(form), form * ("%" in form))
            except Exception:  # a directive that comes twice is an error of the `re` module
                refuse("time_format", form, f"a format such as '%d.%m.%Y %H:%M' or '%M:%S', or {', '.join(EPOCHS)}")
        if (zone := text("timezone", self.timezone)) is not None:
            from zoneinfo import ZoneInfo

            try:
                ZoneInfo(zone)
            except (LookupError, ValueError, OSError):
                refuse("timezone", zone, "the name of a zone, such as Europe/Berlin or America/Chicago")

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        """From a Python caller's keyword arguments."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in options if name not in known]:
            raise DlsppError(f"There is no reading option named {unknown[0]}.", f"There are: {', '.join(known)}.")
        return cls(**options)
