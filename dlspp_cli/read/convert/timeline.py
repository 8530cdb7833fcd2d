"""Readings of a clock that starts again, or is changed for the summer → times that run on."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Self

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.spelling.stamps import DAY, MINUTES
from dlspp_cli.read.steps import carry_forward

#: A dial that steps back by less than this share of a turn has a row out of order, or was set back an hour.
_SETBACK = 1 / 20
_QUARTER_HOUR = 900


@dataclass(frozen=True)
class Timeline:
    """Where one batch's clock stands: its last reading, what is added to it, and the step. No later row counts."""

    roles: Roles
    reading: float = np.nan
    shift: float = 0.0
    step: float = np.nan

    def follow(self, readings: Floats, steps: Floats | None) -> tuple[Floats, Self]:
        """The times of the next rows, which all have a reading, and the timeline after them."""
        roles = self.roles
        if roles.timezone and roles.timestamps and roles.utc_offset is None:
            times = self._universal(readings, roles.timezone)
            return times, replace(self, reading=float(np.fmax(self.reading, times.max())))
        before, step = np.append(self.reading, readings[:-1]), self.step
        if roles.step_interval and steps is not None:
            steps = carry_forward(np.append(self.step, steps))
            restarts, step = (np.abs(np.diff(steps)) > 0) & (readings <= before), float(steps[-1])
            shifts = np.where(restarts, before - readings + roles.step_interval, 0.0)
        elif roles.time_of_day:
            turn = dial(roles)
            turns = -np.floor((readings - before) / turn + _SETBACK)
            shifts = np.where((readings < turn) & (before < turn), turn * turns, 0.0)
        else:
            return readings, self
        shifts = self.shift + np.cumsum(shifts)
        return readings + shifts, replace(self, reading=float(readings[-1]), shift=float(shifts[-1]), step=step)

    def _universal(self, local: Floats, zone: str) -> Floats:
        """In the hour that comes twice, a time that has been passed already is the second one."""
        quarters, places = np.unique(local // _QUARTER_HOUR, return_inverse=True)
        first, second = (local[:, None] - np.array([_offsets(one, zone) for one in quarters.tolist()])[places]).T
        for row in np.flatnonzero(first < second).tolist():
            latest = first[row - 1] if row else self.reading
            hourly = first[row] == latest and row != 1 and (not row or latest - first[row - 2] >= second[row] - latest)
            if first[row] < latest <= second[row] or (hourly and not self.roles.tag):
                first[row] = second[row]
        return np.asarray(first)


def dial(roles: Roles) -> float:
    """The seconds after which a clock with no date starts again."""
    return 3600.0 if roles.time_format == MINUTES else DAY


@lru_cache(4096)
def _offsets(quarter: float, zone: str) -> tuple[float, ...]:
    """From UTC, at the first and the second time that the clocks show this quarter of an hour."""
    from zoneinfo import ZoneInfo

    moment = datetime(1970, 1, 1, tzinfo=ZoneInfo(zone)) + timedelta(seconds=quarter * _QUARTER_HOUR)
    return tuple((moment.replace(fold=fold).utcoffset() or timedelta()).total_seconds() for fold in (0, 1))
