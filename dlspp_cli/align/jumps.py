"""Long pauses within a batch. Rows may be lost there, but the clock may also have jumped, or a new run begun."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.sampling import HOLE, LOST_AT_ENDS, track
from dlspp_cli.data.batches import Batch, Batches, Roles, clock_text
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

#: A duration is unusual when it is this many median absolute deviations from the median.
_UNUSUAL = 5
_FEWEST_TO_REPEAT = 8

#: For each kind of note: what was done about the batches, and the remedy.
_FINDINGS = {
    "two-runs": ("Left out as two runs under one name: {}.", "Give each run a name of its own in the batch column."),
    "wild-time": (
        "Left out for a time that lies far from the rest of the batch: {}.",
        "Correct that time, or take the rows in their order with --ignore '{time}'.",
    ),
    "long-pause": (
        "Left out for a pause that is longer than the rest of the batch: {}.",
        "If it is two runs, give each a name of its own; if it was on hold, --ignore '{time}' takes the rows in turn.",
    ),
    "clock-jump": (
        "Took a pause for a hold or a jump of the clock, not for lost rows, as the batch is whole without it: {}.",
        "To leave a batch out, name it in --exclude-batches.",
    ),
}


class Pause(NamedTuple):
    """A batch's longest hole, which lies before `row` and lacks `lost` time. `dominant` if holes are most of it."""

    row: int
    start: float
    stop: float
    lost: float
    interval: float
    dominant: bool

    def text(self, name: str, roles: Roles) -> str:
        return f"{name} (from {clock_text(roles, self.start)} to {clock_text(roles, self.stop)})"


def longest_pause(batch: Batch) -> Pause | None:
    """Judged by the batch's own pace, so that a pause that all batches share is found too."""
    if batch.time is None:
        return None
    pauses = np.diff(batch.time)
    if not pauses.any() or pauses.max() < HOLE * pauses.min():
        return None
    interval = float(np.median(pauses[pauses > 0]))
    one = track(batch, interval)
    if not one.holes.any():
        return None
    row = int(one.holes.argmax()) + 1
    start, stop = batch.time[row - 1 : row + 1].tolist()
    return Pause(row, start, stop, stop - start - interval, interval, bool(2 * one.holes.sum() > one.length))


@dataclass(frozen=True)
class UsualDuration:
    """How long the training batches last, in the unit of their clock, and by how much one may differ from that."""

    median: float
    spread: float

    def mended(self, batches: Batches) -> Batches:
        """The batches, each without a pause that it is whole without."""
        return replace(batches, load=lambda index: self._mended(batches.load(index)))

    def _mended(self, batch: Batch) -> Batch:
        pause = longest_pause(batch)
        return _closed(batch, pause) if pause and _kind(batch, pause, self) == "clock-jump" else batch


def without_jumps(batches: Batches) -> tuple[Batches, dict[str, Floats], UsualDuration | None]:
    """The batches whose clocks can be trusted or mended, the recorded times of the mended, and what they went by."""
    if batches.roles.time is None:
        return batches, {}, None
    if batches.one_clock and longest_pause(first := batches[0]) is None:
        return batches, {}, UsualDuration(float(np.ptp(_time(first))), 0.0)
    found = [(longest_pause(batch), float(np.ptp(_time(batch)))) for batch in batches]
    pauses = {index: pause for index, (pause, _) in enumerate(found) if pause}
    durations = np.array([duration for pause, duration in found if not (pause and pause.dominant)])
    if 2 * len(durations) <= len(batches):
        return _all_pausing(batches, {index: pause for index, pause in pauses.items() if pause.dominant}), {}, None
    median = float(np.median(durations))
    usual = UsualDuration(median, _UNUSUAL * float(np.median(np.abs(durations - median))))
    kinds = {index: _kind(batches.load(index), pause, usual) for index, pause in pauses.items()}
    notes = [
        _note(kind, batches, {index: pauses[index] for index in kinds if kinds[index] == kind})
        for kind in _FINDINGS
        if kind in kinds.values()
    ]
    jumps = {index: pauses[index] for index in kinds if kinds[index] == "clock-jump"}
    kept = [index for index in range(len(batches)) if not kinds.get(index) or index in jumps]
    recorded = {batches.names[index]: _time(batches.load(index)) for index in jumps}

    def load(index: int) -> Batch:
        return _closed(batches.load(index), jumps[index]) if index in jumps else batches.load(index)

    return (replace(batches, load=load) if jumps else batches).select(kept).noting(*notes), recorded, usual


def _kind(batch: Batch, pause: Pause, usual: UsualDuration) -> str | None:
    """What a pause is; None if it is a plain hole."""
    time = _time(batch)
    before, after = pause.start - time[0], time[-1] - pause.stop
    # Rows that are missing within a batch of the usual duration, as where nobody samples at night, are a hole.
    if abs(time[-1] - time[0] - usual.median) < max(usual.spread, usual.median / 4) < pause.lost:
        return None
    if pause.dominant and min(pause.row, len(time) - pause.row) <= LOST_AT_ENDS:
        return "wild-time"
    if pause.dominant and (min(before, after) > 0.75 * usual.median or _starts_again(batch.values, pause.row)):
        return "two-runs"
    surplus = time[-1] - time[0] - usual.median
    if abs(surplus - pause.lost) < usual.spread + pause.interval / 2 < surplus:
        return "clock-jump"
    return "long-pause" if pause.dominant else None


def _all_pausing(batches: Batches, pauses: Mapping[int, Pause]) -> Batches:
    """Where most batches have such a pause, none shows what is usual. It may be part of the recipe."""
    twice = {index: pause for index, pause in pauses.items() if _starts_again(batches.load(index).values, pause.row)}
    if 2 * len(twice) > len(pauses):
        raise DlsppError(
            f"These batches start again after a long pause, like two runs under one name: {_places(batches, twice)}.",
            f"{_FINDINGS['two-runs'][1]} If each is one run, add --ignore '{batches.roles.time}'.",
        )
    message = f"Took each batch for one run, though these pause for most of their time: {_places(batches, pauses)}."
    return batches.noting(Note("long-pauses", "assumed", message, _FINDINGS["two-runs"][1]))


def _starts_again(values: Floats, row: int) -> bool:
    """Whether most variables repeat from `row` on what they did from the start.

    Unrelated values differ by twice their variance, in the mean square.
    """
    rows = min(row, len(values) - row)
    if rows < _FEWEST_TO_REPEAT:
        return False
    with np.errstate(all="ignore"):
        first, second = np.ma.masked_invalid(values[:rows]), np.ma.masked_invalid(values[row : row + rows])
        shares = (((first - second) ** 2).mean(axis=0) / np.ma.vstack([first, second]).var(axis=0)).compressed()
    return bool(2 * (shares < 1).sum() > len(shares))


def _closed(batch: Batch, jump: Pause) -> Batch:
    return replace(batch, time=_time(batch) - jump.lost * (np.arange(len(batch.values)) >= jump.row))


def _note(kind: str, batches: Batches, pauses: Mapping[int, Pause]) -> Note:
    message, remedy = _FINDINGS[kind]
    return Note(kind, "changed", message.format(_places(batches, pauses, 20)), remedy.format(time=batches.roles.time))


def _places(batches: Batches, pauses: Mapping[int, Pause], most: int = 2) -> str:
    return listing((pause.text(batches.names[index], batches.roles) for index, pause in pauses.items()), most)


def _time(batch: Batch) -> Floats:
    assert batch.time is not None
    return batch.time
