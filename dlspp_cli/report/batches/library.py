"""Every batch of a page: what is said of it, and its values for the trajectory charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.report.batches.course import MOST_POINTS, Band, Course, middles
from dlspp_cli.report.batches.room import COARSE, FEWEST_POINTS, FULL, Share, Wish
from dlspp_cli.report.blocks import Block
from dlspp_cli.report.packing import as_bytes, packed, script_json
from dlspp_cli.report.time_axis import TimeAxis, wall_clock
from dlspp_cli.write.text import Record

#: The bands of all groups and variables have about this many points between them.
_BAND_POINTS = 300_000


@dataclass(frozen=True)
class Entry:
    """One batch. `load` gives its course, which has `rows` rows of the plant; without any it has no charts.

    `card` is shown when the reader picks the batch, and the variables in `suspects` then come first. `events` are
    marked on its charts: each has `from` and `to`, and may have `raised`, or the `variable` that it is about.
    A batch with an `origin` is drawn on its own clock, counted from that reading, and may have `marks` of its own.
    `detail` goes to the page's script where there is room for it.
    """

    name: str
    verdict: str = ""
    abnormal: bool = False
    rows: int = 0
    load: Callable[[], Course] | None = None
    group: int = 0
    card: Sequence[Block] = ()
    suspects: Sequence[int] = ()
    events: Sequence[Record] = ()
    origin: float | None = None
    marks: Record | None = None
    detail: Record = field(default_factory=dict)


@dataclass(frozen=True)
class Library:
    """`entries` come worst first, which is the order in which they get room. There is a band for each group.

    `scores` counts the rows that each course has besides its variables.
    """

    axis: TimeAxis
    variables: Sequence[str]
    units: Sequence[str]
    bands: Sequence[Band]
    entries: Sequence[Entry]
    scores: int = 0

    @cached_property
    def points(self) -> int:
        """Of a band."""
        affordable = max(_BAND_POINTS // (len(self.variables) * len(self.bands)), FEWEST_POINTS)
        return min(len(self.axis.times), MOST_POINTS, affordable)

    @cached_property
    def wishes(self) -> list[Wish]:
        rows = len(self.variables) + self.scores
        most = MOST_POINTS if self.points == len(self.axis.times) else self.points
        return [
            Wish(rows, min(entry.rows, most), len(script_json(entry.detail)), entry.abnormal) for entry in self.entries
        ]

    @cached_property
    def record(self) -> Record:
        """All but the courses."""
        fields = ("name", "verdict", "abnormal", "rows", "group", "suspects", "events", "marks")
        return {
            "variables": self.variables,
            "units": self.units,
            "times": self.axis.times[middles(len(self.axis.times), self.points)],
            "bands": [_band_record(band.thinned(self.points)) for band in self.bands],
            "batches": [{name: getattr(entry, name) for name in fields} for entry in self.entries],
        }

    def courses(self, shares: Sequence[Share]) -> list[Record | None]:
        return [
            self._course_record(entry, entry.load(), share) if entry.load and share.points else None
            for entry, share in zip(self.entries, shares, strict=True)
        ]

    def _course_record(self, entry: Entry, whole: Course, share: Share) -> Record:
        course, width = whole.thinned(share.points), FULL if share.full else COARSE
        first = float(course.clock[0])
        start, zone = wall_clock(self.axis.roles, first)
        places = even_windows(len(self.axis.times), self.points)[1].searchsorted(course.samples, "right")
        return {
            "start": start,
            "zone": zone,
            "shift": None if entry.origin is None else first - entry.origin,
            "elapsed": as_bytes(course.clock - first, "f4"),
            "places": as_bytes(places, "u2"),
            "away": packed(course.away, width),
            "scores": None if course.scores is None else packed(np.log10(course.scores), width),
            "detail": entry.detail if share.full else {},
        }


def _band_record(band: Band) -> Record:
    return {
        "name": band.name,
        "mean": packed(band.mean, 4),
        "edges": [packed(edge, 2) for edge in (band.below, band.above)],
        "owners": band.owners and [as_bytes(owners, "u4") for owners in band.owners],
    }
