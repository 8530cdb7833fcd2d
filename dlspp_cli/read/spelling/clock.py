"""What is doubtful about a batch's times: midnight, daylight saving, and missing readings."""

from datetime import date, timedelta

import numpy as np

from dlspp_cli.data.batches import Roles, clock_text
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.spelling.stamps import DAY
from dlspp_cli.runtime.errors import DlsppError

_HOUR = 3600.0


def complete_clock(time: Floats) -> Floats:
    """Readings for the rows that lack one, if the others are in order and so show where those rows belong."""
    known = np.flatnonzero(np.isfinite(time))
    if len(known) == len(time) or len(known) < 2 or (np.diff(time[known]) < 0).any():
        return time
    rows = np.arange(len(time))
    pace = (time[known[-1]] - time[known[0]]) / (known[-1] - known[0])
    return np.asarray(np.interp(rows, known, time[known]) + pace * (rows - np.clip(rows, known[0], known[-1])))


def on_one_turn(readings: Floats, turn: float, harmless_repeats: bool) -> Floats | None:
    """Readings of a dial as times, if the rows are out of order: the batch began after the dial's longest pause.

    None if the rows are in order, and so show by themselves how often the dial has turned. A reading that comes
    again is a sign of that, unless repeats are harmless, as those of other tags or of copied rows are.
    """
    steps, dial = np.diff(readings), np.sort(readings)
    if len(dial) < 3 or dial[-1] >= turn or (steps >= 0).all():
        return readings
    pauses = np.diff(dial)
    wraps = pauses.max() > 1.5 * (turn - dial[-1] + dial[0])
    times = np.where(wraps & (readings <= dial[pauses.argmax()]), readings + turn, readings)
    pauses, usual = (
        np.diff(np.unique(times) if harmless_repeats else np.sort(times)),
        np.median(np.abs(steps[steps != 0])),
    )
    jumbled = np.mean(steps < 0) > 1 / 4 and np.mean(pauses == 0) < 1 / 4
    return times if jumbled or 0.6 * usual < pauses.min() <= pauses.max() < 3 * usual else None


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
                f"Name the zone, as in --timezone 'Europe/Berlin', or add --ignore '{roles.time}'.",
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
