"""One batch's rows as they came → one row for each time, in order."""

from collections import Counter, defaultdict

import numpy as np

from dlspp_cli.data.batches import Roles, clock_text
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.read.spelling.clock import complete_clock, past_midnight, refuse_repeated_hour, skipped_hour
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

#: More rows than both of these that repeat a time, in one batch, are not a hiccup of the logger.
FEW_REPEATS, FEW_REPEATS_SHARE = 3, 0.05

_FINDINGS = {
    "unordered": ("changed", "Sorted by time, as rows were out of order in {batches}.", "--time names another clock."),
    "repeats": (
        "changed",
        "Averaged {rows} with another of the same time, in {batches}.",
        "--exclude-batches leaves them out.",
    ),
    "copies": ("changed", "Left out {rows} that only repeated an earlier one, in {batches}.", ""),
    "late-repeats": ("changed", "Left out {rows} with the time of an earlier one, in {batches}.", ""),
    "clock-gaps": ("changed", "Gave {rows} with no time a place between their neighbours, in {batches}.", ""),
    "no-time": ("changed", "Left out {rows} with no readable time, in {batches}.", "Mend their times to keep them."),
    "own-clocks": ("changed", "The tags have their own times: each is read at those of the busiest one.", ""),
    "skipped-hour": (
        "assumed",
        "An hour is missing in {batches}: rows may be lost, or the clocks may have gone forward.",
        "If they did, export the times in UTC, or leave out the time column with --ignore.",
    ),
}


class Tidier:
    """Keeps count of what it changes. The last `labels` columns are codes, which must not be averaged.

    If `causal`, no row is mended with the help of a later one: as on a stream, such rows are left out.
    """

    def __init__(self, roles: Roles, labels: int, tags: int, causal: bool = False) -> None:
        self._roles, self._labels, self._tags, self._causal = roles, labels, tags, causal
        self._found: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def tidy(self, name: str, time: Floats | None, rows: Floats) -> tuple[Floats | None, Floats]:
        """The times and their rows. The first column of a tall table's rows is the tag."""
        if self._tags:
            known = np.isfinite(rows[:, 0])
            time, rows = None if time is None else time[known], rows[known]
        if time is None:
            return None, self._spread(_occurrences(rows[:, 0]), rows, name)[1] if self._tags and len(rows) else rows
        time, rows = self._timed(name, past_midnight(time) if self._roles.time_of_day else time, rows)
        if not len(time):
            return time, rows
        local = self._roles.timestamps and self._roles.utc_offset is None
        if local:
            refuse_repeated_hour(time[rows[:, 0] == rows[0, 0]] if self._tags else time, name, self._roles)
        time, rows = self._spread(time, rows, name) if self._tags else self._sorted(time, rows, name)
        if local and (jump := skipped_hour(time)) is not None:
            self._found["skipped-hour"][f"{name} (after {clock_text(self._roles, jump)})"] += 1
        return time, rows

    def notes(self) -> list[Note]:
        notes = []
        for kind, counts in self._found.items():
            level, message, remedy = _FINDINGS[kind]
            names = listing(counts, 3) if len(counts) <= 6 else counted(len(counts), "batch")
            text = message.format(rows=counted(counts.total(), "row"), batches=names)
            notes.append(Note(kind, "changed" if level == "changed" else "assumed", text, remedy))
        return notes

    def _timed(self, name: str, time: Floats, rows: Floats) -> tuple[Floats, Floats]:
        if not np.isnan(time).any():
            return time, rows
        used = np.isfinite(time) | np.isfinite(rows).any(axis=1)
        time, rows = time[used], rows[used]
        if lacking := int(np.isnan(time).sum()):
            time = time if self._tags or self._causal or 2 * lacking > len(time) else complete_clock(time)
            self._found["no-time" if np.isnan(time).any() else "clock-gaps"][name] += lacking
        return time[np.isfinite(time)], rows[np.isfinite(time)]

    def _sorted(self, time: Floats, rows: Floats, name: str) -> tuple[Floats, Floats]:
        if (np.diff(time) > 0).all():
            return time, rows
        if len(copies := _copies(time, rows)):
            self._found["copies"][name] += len(copies)
            time, rows = np.delete(time, copies), np.delete(rows, copies, axis=0)
        if (np.diff(time) < 0).any():
            self._found["unordered"][name] += 1
        order = np.argsort(time, kind="stable")
        time, rows = time[order], rows[order]
        starts = np.flatnonzero(np.diff(time, prepend=-np.inf))
        if len(starts) == len(time):
            return time, rows
        self._count_repeats(name, time, starts)
        if self._causal:
            return time[starts], rows[starts]
        known = np.isfinite(rows)
        sums, counts = np.add.reduceat(np.where(known, rows, 0.0), starts), np.add.reduceat(known, starts, dtype=int)
        merged = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
        if self._labels:
            merged[:, -self._labels :] = np.fmax.reduceat(rows[:, -self._labels :], starts)
        return time[starts], merged

    def _count_repeats(self, name: str, time: Floats, starts: Ints) -> None:
        repeats, roles = len(time) - len(starts), self._roles
        if repeats > max(FEW_REPEATS, FEW_REPEATS_SHARE * len(time)) or 2 * repeats >= len(time) > 2:
            first = clock_text(roles, time[1:][np.diff(time) == 0][0])
            raise DlsppError(
                f"In {name}, {repeats:,} of {counted(len(time), 'row')} repeat a time in {roles.time}, "
                f"first at {first}.",
                "If they belong to different batches, name the column that tells these apart with --batch. If the "
                "clock is too coarse, name another with --time, or take the rows in their order with "
                f"--ignore '{roles.time}'.",
            )
        self._found["late-repeats" if self._causal else "repeats"][name] += repeats

    def _spread(self, time: Floats, rows: Floats, name: str) -> tuple[Floats, Floats]:
        """From a row for each reading to a column for each tag."""
        order = np.argsort(rows[:, 0], kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(rows[order, 0])) + 1)
        series = {int(rows[own[0], 0]): self._sorted(time[own], rows[own, 1:], name) for own in groups}
        clock = np.unique(time)
        busiest = max((times for times, _ in series.values()), key=lambda times: (len(times), -times.sum()))
        apart = len(clock) > 1.5 * len(busiest)
        if apart:
            self._found["own-clocks"][name] += 1
            clock = busiest
        wide = np.full((len(clock), self._tags + self._labels), np.nan)
        for tag, (times, readings) in series.items():
            if apart:  # the last reading that is not nearer to the next row; a tag keeps its value until it is logged
                last = np.searchsorted(times, np.append((clock[:-1] + clock[1:]) / 2, np.inf)) - 1
                places, readings = np.flatnonzero(last >= 0), readings[last[last >= 0]]
            else:
                places = np.searchsorted(clock, times)
            wide[places, tag] = readings[:, 0]
            if not apart or times is busiest:
                wide[places, self._tags :] = np.fmax(wide[places, self._tags :], readings[:, 1:])
        return clock, wide


def _copies(time: Floats, rows: Floats) -> Ints:
    """The rows that repeat an earlier one in every column, as where exports overlap."""
    if np.diff(np.sort(time)).all():
        return np.empty(0, np.intp)
    whole = np.column_stack([time, rows])
    whole[np.isnan(whole)] = np.inf  # equal to itself, unlike NaN
    return np.delete(np.arange(len(time)), np.unique(whole, axis=0, return_index=True)[1])


def _occurrences(tags: Floats) -> Floats:
    """Without a time, a tag's first reading is sample 0, its second sample 1, and so on."""
    order = np.argsort(tags, kind="stable")
    counts = np.empty(len(tags))
    counts[order] = np.arange(len(tags)) - np.searchsorted(tags[order], tags[order])
    return counts
