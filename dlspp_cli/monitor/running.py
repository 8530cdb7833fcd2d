"""One running batch, from its rows to their scores, its alarms and what was odd about its data."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.monitor.alarms import LOOK_BACK, Alarm, Alarms
from dlspp_cli.monitor.charts import Readings
from dlspp_cli.monitor.cohort import Cohort, Judged, Tally
from dlspp_cli.monitor.fingerprint import Fingerprint
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.placing import Placing
from dlspp_cli.monitor.progress import Standing
from dlspp_cli.monitor.row_log import RowLog
from dlspp_cli.monitor.rows import TimedRows, pauses_before
from dlspp_cli.quality.forecasts import Forecast, Forecasting
from dlspp_cli.runtime.notes import Note, listing

#: The pace of a batch's rows is judged at this row, and may differ from the normal batches' by this factor.
_PACE_ROW, _PACE_FACTOR = 10, 1.6
#: Ticks between two rows, beyond which the user is told.
PAUSE = 10
#: A batch is unwatched if more than this share of its rows went unscored.
_UNSCORED = 0.1
#: A batch's notes tell of this many skipped rows, and the rest are only counted.
_SKIPS_NOTED = 20
#: A model of format 1 does not know where batches end, and takes this share of its samples for it.
_NEARLY_ALL = 0.95


class Scored(NamedTuple):
    """Consecutive rows of one batch, of which `first` is the first's number, from 1.

    `levels` is the highest alarm chart over its threshold, and `raised` are the alarms that began in these rows.
    """

    batch: str
    first: int
    readings: Readings
    combined: Floats
    levels: Floats
    alarm: Mask
    raised: list[Alarm]


class PhaseRows(NamedTuple):
    """Where a batch was in a phase, in its own rows, counted from 1, and on its own clock."""

    phase: int
    start: int
    end: int
    start_time: float | None
    end_time: float | None


class RunningBatch:
    """Scores a batch's rows in time order, any number at a time. `notes` has each kind of trouble once.

    `blind` counts the rows that held no value, and `skipped` those that could not be used. The user knows already that
    the columns `absent` are missing. `conditions` are for the forecasts. `final_level` is that of the checks of a
    complete batch, once they are made.
    """

    def __init__(self, model: Model, name: str, absent: Iterable[int] = (), conditions: Floats | None = None) -> None:
        self._model, self.name = model, name
        self.placing, self.progress = Placing(model), Standing()
        self.log = RowLog(int(min(2 * model.alignment.longest, 1e6)) + LOOK_BACK)
        self._cohort: Cohort | None = None
        self._alarms = Alarms(model, name)
        self._fingerprint = Fingerprint()
        self.forecasting = Forecasting(model.forecaster, name, conditions) if model.forecaster else None
        self._first_ticks: list[float] = []
        self._noted: set[object] = set(absent)
        self.final_level: float | None = None
        self.samples, self.blind, self.skipped, self.highest = 0, 0, 0, 0.0
        self.over_limit = {"t2": 0, "q": 0, "either": 0}
        self.notes: list[Note] = []

    @property
    def alarms(self) -> list[Alarm]:
        return self._alarms.events

    @property
    def forecasts(self) -> list[Forecast]:
        return self.forecasting.made if self.forecasting else []

    @property
    def at_end(self) -> bool:
        """Whether it has come as far as normal batches do."""
        baseline = self._model.baseline
        finish = baseline.timing.finish if baseline.timing else int(_NEARLY_ALL * (baseline.ends[-1] - 1))
        return bool(self.progress.reached >= finish)

    @property
    def unscored(self) -> int:
        """Rows without a value, and those that were skipped or that the clock shows to be lost."""
        timing = self._model.baseline.timing
        lost = round((self.progress.tick + 1) * (timing.density if timing else 1.0)) - self.samples
        return self.blind + max(self.skipped, lost)

    @property
    def status(self) -> str:
        if self.alarms:
            return "alarm"
        if self.unscored > _UNSCORED * (self.samples - self.blind + self.unscored):
            return "unwatched"
        return "normal" if self.at_end or self.final_level is not None else "unfinished"

    @property
    def phases(self) -> list[PhaseRows]:
        """Those that it has rows in."""
        time_of, first_rows = self.log.time_of, [row for row in self.progress.first_rows if row < self.samples]
        return [
            PhaseRows(phase, start + 1, end, time_of(start + 1), time_of(end))
            for phase, (start, end) in enumerate(pairwise([*first_rows, self.samples]), 1)
            if end > start
        ]

    def score(self, batch: Batch) -> Scored:
        """`batch` holds the next rows, with the model's variables and steps. Step -1 is one that it does not know."""
        self._cohort = self._cohort or Cohort(self._model, 1)
        rows = self.placing(batch)
        [(judged, tally)] = self._cohort.read([rows])
        scored = self._record(batch, rows, judged, tally)
        self._alarms.remember(judged.readings.signals)
        return scored

    @staticmethod
    def score_whole(runs: Sequence["RunningBatch"], batches: Sequence[Batch], finished: bool) -> list[Scored]:
        """As `score`, and then `finish` if they are `finished`, for new runs that get all their rows at once."""
        placed = [run.placing(batch) for run, batch in zip(runs, batches, strict=True)]
        cohort = Cohort(runs[0]._model, len(runs))
        members = zip(runs, batches, placed, cohort.read(placed), strict=True)
        scored = [run._record(batch, rows, *read) for run, batch, rows, read in members]
        if finished and runs[0]._model.baseline.timing is not None:
            for run, judged in zip(runs, cohort.finish(), strict=True):
                run._record_finish(judged)
        return scored

    def _record(self, batch: Batch, rows: TimedRows, judged: Judged, tally: Tally) -> Scored:
        before = len(self.alarms)
        self._check_values(batch, tally.has_gaps)
        self._check_clock(rows.ticks, tally.longest_pause)
        self.log.add(batch)
        self.progress = tally.standing
        # A column that was only guessed to be the step may be a set-point, which nothing else watches.
        off_recipe = batch.steps < 0 if batch.steps is not None and self._model.expected.roles.step_guessed else None
        levels, alarm = self._alarms.follow(judged, self.samples, off_recipe)
        self.highest = max(self.highest, float(levels.max()))
        for name, count in zip(self.over_limit, tally.over_limit, strict=True):
            self.over_limit[name] += count
        if self.forecasting:
            self.forecasting.add(batch, rows.samples, rows.ticks, self.alarms[0].raised if self.alarms else np.inf)
        if self._fingerprint.add(batch.values) in self._model.fingerprints:
            message = f"Batch {self.name} is one that the model was trained on, so it looks more normal than a new one."
            self.notes.append(Note("trained-on", "found", message))
        first, self.samples = self.samples + 1, self.samples + len(levels)
        return Scored(self.name, first, judged.readings, tally.combined, levels, alarm, self._timed(before))

    def finish(self) -> list[Alarm]:
        """Judge it as a complete batch. Gives any alarm that those checks raise."""
        if self._cohort is None or self._model.baseline.timing is None:
            return []
        return self._record_finish(*self._cohort.finish())

    def _record_finish(self, judged: Judged) -> list[Alarm]:
        before = len(self.alarms)
        self.final_level = self._alarms.finish(judged, self.samples)
        self.highest = max(self.highest, self.final_level)
        if self.forecasting:
            self.forecasting.finish(bool(self.alarms))
        return self._timed(before)

    def skip(self, message: str) -> None:
        self.skipped += 1
        if self.skipped <= _SKIPS_NOTED:
            self.notes.append(Note("skipped-line", "found", message))

    def note_repeat(self) -> None:
        self._note_once("repeated-rows", -1, "rows that have been scored come again, and are passed over")

    def note_new_run(self, name: str) -> None:
        self.notes.append(Note("new-run", "assumed", f"Batch {name} starts over, and goes on as {self.name}."))

    def _timed(self, first: int) -> list[Alarm]:
        for alarm in self.alarms[first:]:
            alarm.onset_time, alarm.raised_time = self.log.time_of(alarm.onset), self.log.time_of(alarm.raised)
        return self.alarms[first:]

    def _check_values(self, batch: Batch, has_gaps: bool) -> None:
        if has_gaps:
            missing = np.isnan(batch.values)
            if (blind := missing.all(axis=1)).any():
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

    def _check_clock(self, ticks: Floats, longest_pause: float) -> None:
        if self.placing.held and "hold" not in self._noted:
            self._noted.add("hold")
            message = f"Batch {self.name} goes on where it was after a jump in time: a hold, or a change of the clock."
            self.notes.append(Note("hold", "assumed", message))
        if longest_pause > PAUSE:
            pauses = pauses_before(ticks, self.progress.tick)
            after = (pauses > PAUSE).argmax()
            self._note_once("pause", after, f"the clock jumps by {pauses[after]:,.0f} samples, so rows seem to be lost")
        if ticks[-1] > (longest := self._model.alignment.longest + 0.5):
            self._note_once("overrun", (ticks > longest).argmax(), "it has run longer than any normal batch")
        if (row := _PACE_ROW - self.samples) < 0:
            return
        self._first_ticks += ticks[: row + 1].tolist()
        if row < len(ticks):
            pace = sorted(later - earlier for earlier, later in pairwise(self._first_ticks))[_PACE_ROW // 2]
            if not 1 / _PACE_FACTOR < pace < _PACE_FACTOR:
                self._note("pace", row, f"its rows are {pace:.3g} times as far apart as in training; check the clock")

    def _note_once(self, kind: str, row: np.intp | int, what: str) -> None:
        if kind not in self._noted:
            self._noted.add(kind)
            self._note(kind, int(row), what)

    def _note(self, kind: str, row: int, what: str) -> None:
        self.notes.append(Note(kind, "found", f"Batch {self.name}, sample {self.samples + row + 1}: {what}."))
