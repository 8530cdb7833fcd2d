"""The plant's time at each sample, and the phases and recipe steps along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Self

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.batches import Batches, Roles, clock_text
from dlspp_cli.data.phases import even_windows, spans
from dlspp_cli.maths.arrays import Floats, median
from dlspp_cli.write.descriptions import rounded
from dlspp_cli.write.text import Record, duration_unit

#: Of more batches than these, an even choice gives the usual times.
_MOST_BATCHES = 200


@dataclass(frozen=True)
class TimeAxis:
    """`times` has each sample's time in `unit`, which is `size` of the clock's own. Without a clock they count from 1.

    A `dated` axis has the seconds since 1970 that the plant's wall clock shows.
    """

    roles: Roles
    times: Floats
    size: float = 1.0
    unit: str = ""
    dated: bool = False

    @classmethod
    def of(cls, roles: Roles, times: Floats, phases: int = 1) -> Self:
        """From `times` in the clock's own unit. The unit suits the length of a phase, as that of the tables does."""
        if not roles.time:
            return cls(roles, np.arange(1.0, len(times) + 1))
        size, unit = duration_unit(roles, float(np.ptp(times)) / phases)
        return cls(roles, times / size, size, "" if unit == f"in {roles.time}" else unit)

    @classmethod
    def of_aligned(cls, aligned: Aligned, phases: int = 1) -> Self:
        """How long after its start the median batch comes to each sample."""
        some = even_windows(len(aligned.batches), _MOST_BATCHES)[0].tolist()
        times = np.array([clock_at(aligned.batches, index, aligned.positions.batch(index)[0]) for index in some])
        return cls.of(aligned.batches.roles, np.maximum.accumulate(median(times - times[:, :1])), phases)

    @classmethod
    def of_series(cls, series: Batches) -> Self:
        """The readings of its own clock."""
        roles, time = series.roles, clock_at(series, 0, np.arange(series.lengths[0], dtype=np.float64))
        if not roles.timestamps:
            return cls.of(roles, time)
        offsets = [wall_clock(roles, moment)[0] - moment for moment in (time if roles.timezone else time[:1]).tolist()]
        return cls(roles, time + offsets, dated=True)

    @property
    def label(self) -> str:
        """What a table's heading has in brackets."""
        return self.unit or self.roles.time or "sample"

    @property
    def title(self) -> str:
        return "date and time" if self.dated else f"time [{self.unit}]" if self.unit else self.label

    @cached_property
    def edges(self) -> Floats:
        """Where each sample starts, and then where the last one ends."""
        if self.roles.time:
            return np.append(self.times, self.times[-1])
        return np.append(self.times - 0.5, self.times[-1] + 0.5)

    @cached_property
    def tick(self) -> float:
        """The usual time from one sample to the next."""
        return float(np.ptp(self.times)) / max(len(self.times) - 1, 1) or 1.0

    def number(self, time: float) -> str:
        if self.dated:
            return f"{datetime.fromtimestamp(round(time), UTC):%Y-%m-%d %H:%M:%S}"
        return rounded(time, self.tick)

    def worded(self, numbers: str) -> str:
        """'18 h' or, where the unit is not known, 'Time 18' or 'sample 18'."""
        return numbers if self.dated else f"{numbers} {self.unit}" if self.unit else f"{self.label} {numbers}"

    def text(self, time: float) -> str:
        return self.worded(self.number(time))

    def start_of(self, sample: int) -> float:
        """Of a 0-based sample, and so of the boundary after that many."""
        return float(self.times[min(sample, len(self.times) - 1)])

    def span_text(self, start: int, end: int) -> str:
        """Of the 0-based samples [start, end)."""
        last = self.start_of(end if self.roles.time else end - 1)
        return self.worded(f"{self.number(self.start_of(start))} to {self.number(last)}")

    def stretches(self, ends: Sequence[int], names: Sequence[str] = ()) -> list[Record]:
        """Phases or recipe steps, as the page's script draws them. Those without `names` are numbered."""
        named = zip(names or map(str, range(1, len(ends) + 1)), spans(ends) if ends else [], strict=True)
        return [{"name": name, "from": self.edges[start], "to": self.edges[end]} for name, (start, end) in named]

    def record(self) -> Record:
        clock = "stamp" if self.roles.timestamps else "day" if self.roles.time_of_day else "number"
        return {
            "title": self.title,
            "wording": self.worded("\0").split("\0"),
            "size": self.size,
            "tick": self.tick,
            "dated": self.dated,
            "clock": clock if self.roles.time else None,
            "range": self.edges[[0, -1]].tolist(),
        }


def clock_at(batches: Batches, index: int, rows: Floats) -> Floats:
    """One batch's clock at some fractional 0-based rows. Without a clock, the rows' numbers."""
    time = batches.load(index).time if batches.roles.time else None
    return rows + 1 if time is None else np.interp(rows, np.arange(len(time)), time)


def wall_clock(roles: Roles, reading: float) -> tuple[float, str]:
    """A reading of the clock as the plant sees it, and the offset from UTC that a timestamp states, if any."""
    if not roles.timestamps:
        return reading, ""
    moment = datetime.fromisoformat(str(clock_text(roles, reading)))
    return moment.replace(tzinfo=UTC).timestamp(), f"{moment:%z}"


def marks(
    axis: TimeAxis, ends: Sequence[int], step_ends: Sequence[int] = (), recipe: Sequence[str] = (), word: str = "phase"
) -> Record:
    """What every chart over time shows behind its lines."""
    return {
        "word": word,
        "phases": axis.stretches(ends),
        "steps": axis.stretches(step_ends, recipe if step_ends else ()),
    }
