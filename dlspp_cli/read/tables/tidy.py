"""One batch's rows as they came → one row for each time, in order."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dlspp_cli.data.batches import Roles, clock_text
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.read.convert.timeline import Timeline, dial
from dlspp_cli.read.spelling.clock import complete_clock, on_one_turn, refuse_repeated_hour, skipped_hour
from dlspp_cli.read.steps import level_columns
from dlspp_cli.read.tables.tall import occurrences, widened
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

#: More rows than both of these that repeat a time, in one batch, are not a hiccup of the logger.
FEW_REPEATS, FEW_REPEATS_SHARE = 3, 0.05

_FINDINGS = {
    "unordered": (
        "changed",
        "Sorted by time, as rows were out of order in {batches}.",
        "If another column is the clock, give it as --time.",
    ),
    "repeats": (
        "changed",
        "Averaged {rows} with another of the same time, in {batches}.",
        "To leave those batches out, name them in --exclude-batches.",
    ),
    "copies": ("changed", "Left out {rows} that only repeated an earlier one, in {batches}.", ""),
    "late-repeats": ("changed", "Left out {rows} with the time of an earlier one, in {batches}.", ""),
    "clock-gaps": ("changed", "Gave {rows} with no time a place between their neighbours, in {batches}.", ""),
    "no-time": (
        "changed",
        "Left out {rows} with no readable time, in {batches}.",
        "To say how the times are written, give --time-format.",
    ),
    "own-clocks": ("changed", "The tags have their own times: each is read at those of the busiest one.", ""),
    "skipped-hour": (
        "assumed",
        "An hour is missing in {batches}: rows may be lost, or the clocks may have gone forward.",
        "If they did, name the zone with --timezone.",
    ),
}


class Tidier:
    """Keeps count of what it changes. `steps` are the columns that are never averaged, the last `labels` among them.

    If `causal`, no row is mended with the help of a later one: as on a stream, such rows are left out. A clock that
    is `trusted` may put the rows in any order.
    """

    def __init__(
        self, roles: Roles, columns: Sequence[str], steps: Sequence[str], labels: int, causal: bool, trusted: bool
    ) -> None:
        self._roles, self._causal, self._trusted = roles, causal, trusted
        self._tags = len(columns) - labels if roles.tag else 0
        self._steps = [columns.index(name) for name in steps]
        self._step = columns.index(roles.step) if roles.step in columns and not roles.tag else None
        self._found: defaultdict[str, Counter[str]] = defaultdict(Counter)

    @property
    def untimed(self) -> int:
        return self._found["no-time"].total() if "no-time" in self._found else 0

    def tidy(self, name: str, time: Floats | None, rows: Floats) -> tuple[Floats | None, Floats]:
        """The times and their rows. The first column of a tall table's rows is the tag."""
        if self._roles.tag:
            known = np.isfinite(rows[:, 0])
            time, rows = None if time is None else time[known], rows[known]
        if time is None:
            return None, self._spread(occurrences(rows[:, 0]), rows, name)[1] if self._tags and len(rows) else rows
        time, rows = self._timed(name, *self._running_on(time, rows, name))
        if not len(time):
            return time, rows
        local = self._roles.timestamps and self._roles.utc_offset is None and not self._roles.timezone
        if local:
            refuse_repeated_hour(time[rows[:, 0] == rows[0, 0]] if self._tags else time, name, self._roles)
        time, rows = self._spread(time, rows, name) if self._tags else self._sorted(time, rows, name, self._steps)
        if local and (jump := skipped_hour(time)) is not None:
            self._found["skipped-hour"][f"{name} (after {clock_text(self._roles, jump)})"] += 1
        return time, rows

    def _running_on(self, readings: Floats, rows: Floats, name: str) -> tuple[Floats, Floats]:
        """Times from a clock that starts again or is changed, which only the order of the rows can tell."""
        roles = self._roles
        if not (roles.time_of_day or roles.step_interval or roles.timezone):
            return readings, rows
        if np.sum(np.diff(readings) < 0) > 2 * np.sum(np.diff(readings) > 0) + 1:  # the newest row comes first
            readings, rows = readings[::-1], rows[::-1]
            self._found["unordered"][name] += 1
        time, timed = readings.copy(), np.isfinite(readings)
        by_tag = self._tags and np.count_nonzero(np.diff(rows[:, 0])) < self._tags
        for own in [timed & (rows[:, 0] == tag) for tag in np.unique(rows[:, 0])] if by_tag else [timed]:
            turned = None
            if roles.time_of_day and not roles.step_interval:
                keys = np.column_stack([readings, rows[:, 0]]) if self._tags else readings[:, None]
                repeats = (np.diff(readings[own]) < 0).any() and own.sum() - len(np.unique(keys[own], axis=0))
                turned = on_one_turn(readings[own], dial(roles), repeats == len(_copies(readings[own], rows[own])))
            if turned is None and own.any():
                steps = None if self._step is None else rows[own, self._step]
                turned = Timeline(roles).follow(readings[own], steps)[0]
            time[own] = turned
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

    def _sorted(self, time: Floats, rows: Floats, name: str, steps: Sequence[int]) -> tuple[Floats, Floats]:
        if (np.diff(time) > 0).all():
            return time, rows
        if len(copies := _copies(time, rows)):
            self._found["copies"][name] += len(copies)
            time, rows = np.delete(time, copies), np.delete(rows, copies, axis=0)
        order, falls = np.argsort(time, kind="stable"), np.flatnonzero(np.diff(time) < 0)
        fallen = time[falls + 1]
        time, rows = time[order], rows[order]
        starts = np.flatnonzero(np.diff(time, prepend=-np.inf))
        if len(falls):
            self._found["unordered"][name] += 1
        if len(starts) < len(time):
            time, rows = time[starts], self._merged(time, rows, starts, name, steps)
        # A few long runs that sorting would deal into each other like cards are no rows out of order.
        if 0 < len(falls) < len(order) / 5 and np.mean(np.diff(order) != 1) > 0.5 and not self._trusted:
            raise DlsppError(
                f"In {name}, {self._roles.time} starts again {counted(len(falls), 'time')}, first at "
                f"{clock_text(self._roles, fallen[0])}, so sorting by it would shuffle most rows.",
                "Name the column at whose changes it starts again with --batch or --step, or take the rows in their "
                f"order with --ignore '{self._roles.time}'. To sort them anyway, add --time '{self._roles.time}'.",
            )
        return time, rows

    def _merged(self, time: Floats, rows: Floats, starts: Ints, name: str, steps: Sequence[int]) -> Floats:
        """One row for each time. A logger may write two where the step changes, and the later step then holds."""
        lasts = np.append(starts[1:], len(time)) - 1
        steps = [*steps, *level_columns(np.where(np.isfinite(rows), rows, np.nan))]
        changing = (np.abs(np.nan_to_num(rows[lasts][:, steps]) - np.nan_to_num(rows[starts][:, steps])) > 0).any(
            axis=1
        )
        self._count_repeats(
            name, time, len(time) - len(starts), int(changing.sum()) * bool(2 * changing.sum() < len(starts))
        )
        if self._causal:
            return rows[starts]
        known = np.isfinite(rows)
        sums, counts = np.add.reduceat(np.where(known, rows, 0.0), starts), np.add.reduceat(known, starts, dtype=int)
        merged = np.divide(sums, counts, out=np.fmax.reduceat(rows, starts), where=counts > 0)
        merged[:, steps] = np.where(known[lasts][:, steps], rows[lasts][:, steps], rows[starts][:, steps])
        return merged

    def _count_repeats(self, name: str, time: Floats, repeats: int, explained: int) -> None:
        roles, others = self._roles, repeats - explained
        if others > max(FEW_REPEATS, FEW_REPEATS_SHARE * len(time)) or 2 * others >= len(time) > 2:
            first = clock_text(roles, time[1:][np.diff(time) == 0][0])
            raise DlsppError(
                f"In {name}, {repeats:,} of {counted(len(time), 'row')} repeat a time in {roles.time}, "
                f"first at {first}.",
                "Name the column that tells them apart: with --batch if it names batches, and with --tag if it names "
                "variables. If the clock is too coarse, name another with --time, or take the rows in their order "
                f"with --ignore '{roles.time}'.",
            )
        self._found["late-repeats" if self._causal else "repeats"][name] += repeats

    def _spread(self, time: Floats, rows: Floats, name: str) -> tuple[Floats, Floats]:
        """From a row for each reading to a column for each tag."""
        order = np.argsort(rows[:, 0], kind="stable")
        series = {}
        for own in np.split(order, np.flatnonzero(np.diff(rows[order, 0])) + 1):
            tag = int(rows[own[0], 0])
            steps = [0] * (tag in self._steps) + list(range(1, rows.shape[1] - 1))
            series[tag] = self._sorted(time[own], rows[own, 1:], name, steps)
        clock, wide, apart = widened(series, self._tags)
        if apart:
            self._found["own-clocks"][name] += 1
        return clock, wide


def _copies(time: Floats, rows: Floats) -> Ints:
    """The rows that repeat an earlier one in every column, as where exports overlap."""
    if np.diff(np.sort(time)).all():
        return np.empty(0, np.intp)
    whole = np.column_stack([time, rows])
    whole[np.isnan(whole)] = -np.inf  # equal to itself, unlike NaN
    return np.delete(np.arange(len(time)), np.unique(whole, axis=0, return_index=True)[1])
