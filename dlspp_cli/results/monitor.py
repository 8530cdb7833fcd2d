"""The result of `monitor`, which grows as the scores come."""

from collections.abc import Iterator, Sequence

import numpy as np

from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch
from dlspp_cli.pipeline.monitor import Update
from dlspp_cli.report.batches.watched import WatchedBatches
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write.alarms import alarm_table, contribution_table
from dlspp_cli.write.forecasts import forecast_table
from dlspp_cli.write.monitor import (
    batch_record,
    monitor_summary,
    move_note,
    phase_table,
    status_table,
)
from dlspp_cli.write.samples import SAMPLE_COLUMNS, CsvLines, SampleScores
from dlspp_cli.write.text import Columns, Record, csv_text


class MonitorResult(Result):
    """Keeps the scores of every row, and the values that the page draws."""

    FILES = (
        "samples.csv",
        "alarms.csv",
        "contributions.csv",
        "batches.csv",
        "batch_phases.csv",
        "forecasts.csv",
        "batches.json",
        "report.html",
    )

    def __init__(self, model: Model, origin: Origin, model_file: str = "MODEL") -> None:
        self._model, self.origin, self._model_file = model, origin, model_file
        self._pieces: list[tuple[list[SampleScores], Sequence[int]]] = []
        self._watched = WatchedBatches(model)
        self._notes: list[Note] = []
        self.batches: list[RunningBatch] = []

    def add(self, update: Update) -> None:
        self._pieces.append(([SampleScores.of(scored) for scored in update.scored], update.order))
        self._watched.add(update.scored, update.closed)
        self._notes += update.notes
        if update.move:
            self._notes.append(move_note(self._model, update.move, self._model_file))
        self.batches += update.closed

    @property
    def notes(self) -> Sequence[Note]:
        return self._notes

    def table(self) -> Columns:
        """A row a sample, batch by batch."""
        parts = [scores.columns(self._model.limits) for pieces, _ in self._pieces for scores in pieces]
        return {name: np.concatenate([part[name] for part in parts]) for name in SAMPLE_COLUMNS}  # type: ignore[misc]

    def tables(self) -> dict[str, Columns]:
        return {"samples.csv": self.table()} | self._batch_tables()

    def record(self) -> Record:
        batches = [batch_record(self._model, run) for run in self.batches]
        return {"batches": batches, "notes": [vars(note) for note in self._notes]}

    def summary(self) -> Iterator[str | Columns]:
        return monitor_summary(self._model, self.batches)

    def page(self) -> str:
        from dlspp_cli.report.pages.monitor import monitor_page

        return monitor_page(self._model, self.batches, self._watched.kept, self._notes, self.origin.title)

    def _contents(self) -> dict[str, str]:
        """The samples are written as they were printed."""
        lines = CsvLines(self._model.limits)
        samples = lines.header + "".join(lines.text(pieces, order) for pieces, order in self._pieces)
        tables = {name: csv_text(table) for name, table in self._batch_tables().items()}
        return {"samples.csv": samples, **tables, "batches.json": self._json(), "report.html": self.page()}

    def _batch_tables(self) -> dict[str, Columns]:
        return {
            "alarms.csv": alarm_table(self._model, self.batches),
            "contributions.csv": contribution_table(self._model, self.batches),
            "batches.csv": status_table(self.batches),
            "batch_phases.csv": phase_table(self._model, self.batches),
        } | ({"forecasts.csv": forecast_table(self.batches)} if self._model.forecaster else {})
