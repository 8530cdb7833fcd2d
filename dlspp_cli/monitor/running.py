"""One running batch, from its rows to their scores, its alarms and what was odd about its data."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.monitor.alarms import Alarm, Alarms
from dlspp_cli.monitor.charts import Charts, Readings
from dlspp_cli.monitor.fingerprint import Fingerprint
from dlspp_cli.monitor.model import Model, combined_index
from dlspp_cli.prepare.scaling import PlacedRows
from dlspp_cli.runtime.notes import Note, listing

#: The pace of a batch's rows is judged at this row, and may differ from the normal batches' by this factor.
_PACE_ROW, _PACE_FACTOR = 10, 1.6
#: Ticks between two rows, beyond which the user is told.
_PAUSE = 10


class Scored(NamedTuple):
    """Consecutive rows of one batch, of which `first` is the first's number, from 1.

    `levels` is the highest alarm chart over its threshold, and `raised` are the alarms that began in these rows.
    """

    batch: str
    first: int
    rows: PlacedRows
    readings: Readings
    combined: Floats
    levels: Floats
    alarm: Mask
    raised: list[Alarm]


class RunningBatch:
    """Scores a batch's rows in time order, any number at a time. `notes` has each kind of trouble once.

    `blind` counts the rows that held no value. The user knows already that the columns `absent` are missing.
    """

    def __init__(self, model: Model, name: str, absent: Iterable[int] = ()) -> None:
        self._model, self.name = model, name
        self._follow = model.alignment.follow()
        self._charts = Charts(model.baseline, model.thresholds)
        self._alarms = Alarms(model, name, self._charts.detectors)
        self._fingerprint = Fingerprint()
        self._first_ticks: list[float] = []
        self._noted: set[object] = set(absent)
        self.samples, self.blind, self.highest = 0, 0, 0.0
        self._last_tick = 0.0
        self.over_limit = {"t2": 0, "q": 0, "either": 0}
        self.notes: list[Note] = []

    @property
    def alarms(self) -> list[Alarm]:
        return self._alarms.events

    def score(self, batch: Batch) -> Scored:
        """`batch` holds the next rows, with the model's variables and steps. Step -1 is one that it does not know."""
        ticks, samples = self._follow(batch)
        rows = PlacedRows(batch.values, samples)
        readings = self._charts.read(rows)
        self._check_values(batch, readings)
        limits = self._model.limits[readings.phases]
        before = len(self.alarms)
        levels, alarm = self._alarms.follow(readings, self.samples)
        self.highest = max(self.highest, float(levels.max()))
        over_t2, over_q = readings.t2 > limits[:, 0], readings.q > limits[:, 1]
        for name, over in (("t2", over_t2), ("q", over_q), ("either", over_t2 | over_q)):
            self.over_limit[name] += int(np.count_nonzero(over))
        self._check_clock(ticks)
        if self._fingerprint.add(batch.values) in self._model.fingerprints:
            message = f"Batch {self.name} is one that the model was trained on, so it looks more normal than a new one."
            self.notes.append(Note("trained-on", "found", message))
        first, self.samples = self.samples + 1, self.samples + len(ticks)
        combined = combined_index(readings.t2, readings.q, limits)
        return Scored(self.name, first, rows, readings, combined, levels, alarm, self.alarms[before:])

    def _check_values(self, batch: Batch, readings: Readings) -> None:
        if (missing := np.isnan(batch.values)).any():
            if (blind := missing.all(axis=1)).any():
                readings.t2[blind] = readings.q[blind] = np.nan  # a score would pass for a normal row
                self.blind += int(blind.sum())
                self._note_once("no-data", blind.argmax(), "no variable has a value, so such rows are not watched")
                missing[blind] = False
            firsts = missing.argmax(axis=0).tolist()
            new = [column for column in np.flatnonzero(missing.any(axis=0)).tolist() if column not in self._noted]
            self._noted.update(new)
            for row in sorted({firsts[column] for column in new}):
                names = listing(self._model.variables[column] for column in new if firsts[column] == row)
                self._note("missing", row, f"no value for {names}; such gaps are estimated from the other variables")
        if batch.steps is not None and batch.steps.min() < 0:
            known = listing(self._model.alignment.steps)
            self._note_once("unknown-step", batch.steps.argmin(), f"the step is none of {known}; the last one goes on")

    def _check_clock(self, ticks: Floats) -> None:
        pauses, self._last_tick = np.diff(ticks, prepend=self._last_tick), float(ticks[-1])
        if pauses.max() > _PAUSE:
            after = (pauses > _PAUSE).argmax()
            self._note_once(
                "pause", after, f"the clock jumps by {pauses[after]:,.0f} samples; rows are lost, or it was reset"
            )
        if ticks[-1] > (longest := self._model.alignment.longest + 0.5):
            self._note_once("overrun", (ticks > longest).argmax(), "it has run longer than any normal batch")
        if (row := _PACE_ROW - self.samples) < 0:
            return
        self._first_ticks += ticks[: row + 1].tolist()
        if row < len(ticks):
            pace = sorted(later - earlier for earlier, later in pairwise(self._first_ticks))[_PACE_ROW // 2]
            if not 1 / _PACE_FACTOR < pace < _PACE_FACTOR:
                self._note("pace", row, f"its rows are {pace:.3g} times as far apart as in training; check the clock")

    def _note_once(self, kind: str, row: np.intp, what: str) -> None:
        if kind not in self._noted:
            self._noted.add(kind)
            self._note(kind, int(row), what)

    def _note(self, kind: str, row: int, what: str) -> None:
        self.notes.append(Note(kind, "found", f"Batch {self.name}, sample {self.samples + row + 1}: {what}."))
