"""What is doubtful about a clock: the order of day and month, midnight, daylight saving, and missing readings."""

from collections.abc import Callable
from datetime import date, timedelta

import numpy as np

from dlspp_cli.data.batches import Roles, clock_text
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.spelling.stamps import DAY
from dlspp_cli.runtime.errors import DlsppError

_HOUR = 3600.0
_SAY_ORDER = "Say which with --date-order dmy or --date-order mdy."


class DateEvidence:
    """Collects, over the whole input, what tells whether the day or the month comes first."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._examples: dict[str, str] = {}

    def add(self, day_first: Floats, month_first: Floats, text_at: Callable[[int], str]) -> None:
        by_day, by_month = np.isfinite(day_first), np.isfinite(month_first)
        either = by_day & by_month & (day_first != month_first)
        for finding, rows in (("dmy", by_day & ~by_month), ("mdy", by_month & ~by_day), ("either", either)):
            if finding not in self._examples and rows.any():
                self._examples[finding] = text_at(int(rows.argmax()))

    def order(self) -> str | None:
        """'dmy' or 'mdy', or None if it makes no difference."""
        proven = [order for order in ("dmy", "mdy") if order in self._examples]
        if len(proven) == 2:
            raise DlsppError(
                "In {}, '{dmy}' has the day first and '{mdy}' the month.".format(self._column, **self._examples),
                "Export all the dates in one format.",
            )
        if not proven and "either" in self._examples:
            cause = f"In {self._column}, '{self._examples['either']}' may have the day or the month first."
            raise DlsppError(cause, _SAY_ORDER)
        return proven[0] if proven else None


def complete_clock(time: Floats) -> Floats:
    """Readings for the rows that lack one, if the others are in order and so show where those rows belong."""
    known = np.flatnonzero(np.isfinite(time))
    if len(known) == len(time) or len(known) < 2 or (np.diff(time[known]) < 0).any():
        return time
    rows = np.arange(len(time))
    pace = (time[known[-1]] - time[known[0]]) / (known[-1] - known[0])
    return np.asarray(np.interp(rows, known, time[known]) + pace * (rows - np.clip(rows, known[0], known[-1])))


def past_midnight(time: Floats) -> Floats:
    """Times of day with no date: the batch began after the longest pause on the dial."""
    dial = np.sort(time[np.isfinite(time)])
    if len(dial) < 2 or dial[-1] >= DAY:
        return time
    pauses = np.diff(dial)
    if pauses.max() <= 1.5 * (DAY - dial[-1] + dial[0]):
        return time
    return np.where(time <= dial[pauses.argmax()], time + DAY, time)


def refuse_repeated_hour(time: Floats, batch: str, roles: Roles) -> None:
    """Local times, in the order of the input, cannot be sorted through the night when the clocks go back."""
    steps = np.diff(time)
    if (steps > 0).all() or not steps.any():
        return
    ordered = np.sort(time)
    pauses = np.diff(ordered)
    usual = np.median(pauses[pauses > 0])
    jumps = time[1:][(steps < 0) & (np.abs(steps + _HOUR) <= 3 * usual)] if np.mean(steps < 0) < 0.05 else time[:0]
    hours, repeats = np.unique(ordered[1:][pauses == 0] // _HOUR, return_counts=True)
    doubled = hours[repeats >= 0.5 * _HOUR / usual] if len(hours) <= 1 + np.ptp(time) / (100 * DAY) else hours[:0]
    for hour in [*jumps // _HOUR, *doubled]:
        if _is_change_night(hour):
            raise DlsppError(
                f"In {batch}, the hour from {clock_text(roles, hour * _HOUR)} comes twice, as when the clocks go back.",
                f"Export the times in UTC or with offsets, or take the rows in turn with --ignore '{roles.time}'.",
            )


def skipped_hour(time: Floats) -> float | None:
    """The time after which sorted local times jump as they do when the clocks go forward, if they do."""
    steps = np.diff(time)
    if len(steps) < 3 or steps.max() <= _HOUR:
        return None
    usual = np.median(steps)
    jumps = np.flatnonzero(np.abs(steps - usual - _HOUR) < usual / 2)
    return next((float(time[row]) for row in jumps if _is_change_night(time[row + 1] // _HOUR - 1)), None)


def _is_change_night(hour: float) -> bool:
    day = date(1970, 1, 1) + timedelta(days=hour // 24)
    return day.weekday() == 6 and day.month in (3, 4, 9, 10, 11) and 1 <= hour % 24 <= 3
