"""The conditions of the batches that a monitor watches, for its forecasts."""

from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dlspp_cli.data.batches import Batches
from dlspp_cli.data.facts import Fact
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.model import Model
from dlspp_cli.quality.conditions import Condition, condition_numbers
from dlspp_cli.read.constants import constant_columns
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import match
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

if TYPE_CHECKING:
    from dlspp_cli.read.facts import FactTable, Sheet


class Conditions:
    """From a table with a row a batch, or else from the data's own columns. Neither has those that are `lacking`.

    A stream has no `batches` yet, and outlives what the table held at its start, so it reads a changed file again.
    """

    def __init__(
        self,
        wanted: Sequence[Condition],
        outcomes: Any,
        reading: ReadSettings,
        expected: Expected,
        batches: Batches | None = None,
    ) -> None:
        self._wanted, self._outcomes = wanted, outcomes if wanted else None
        self._reading, self._key, self._live = reading, expected.roles.batch, batches is None
        self._own = constant_columns(batches) if batches and wanted else {}
        self._stamp, self._sheets = self._changed_at(), self._read()
        self._table = self._table_for(batches.names if batches else ())
        self._last_found: list[str] = []
        self._facts = self._facts_of(batches.names if batches else ())
        columns = [*(self._table.columns if self._table else ()), *self._own]
        self.lacking = [condition.name for condition in wanted if not match(condition.name, columns)]

    @classmethod
    def of_monitor(cls, model: Model, outcomes: Any, reading: ReadSettings, batches: Batches | None = None) -> Self:
        if outcomes is not None and model.forecaster is None:
            raise DlsppError("This model makes no forecasts, so --outcomes is of no use.", "Fit it with --outcomes.")
        wanted = model.forecaster.design.conditions if model.forecaster else ()
        return cls(wanted, outcomes, reading, model.expected, batches)

    @property
    def notes(self) -> list[Note]:
        message = f"The forecasts are doubtful, as no --outcomes gives {listing(self.lacking)}."
        return [Note("no-conditions", "assumed", message, "Give a table with a row a batch.")] if self.lacking else []

    def of(self, batch: str) -> Floats:
        if self._live and self._table:
            with suppress(DlsppError):  # it may be half written, and must not stop the monitor
                self._catch_up(self._table, batch)
            self._facts = [Fact(condition.name) for condition in self._wanted]
            with suppress(DlsppError):
                self._facts = self._facts_of([batch])
        return condition_numbers(self._wanted, self._facts, batch)

    def _catch_up(self, table: "FactTable", batch: str) -> None:
        """Which column names the batches is only a guess until one has been found in it."""
        stamp = self._changed_at()
        if changed := stamp not in (None, self._stamp):
            self._sheets, self._stamp = self._read(), stamp
        if changed or not (self._last_found or table.partners([batch])):
            self._table = self._table_for([*self._last_found, batch])
        if self._table and self._table.partners([batch]):
            self._last_found = [batch]

    def _changed_at(self) -> int | None:
        """None for what is no plain file."""
        path = Path(self._outcomes) if isinstance(self._outcomes, str | PathLike) else None
        return path.stat().st_mtime_ns if path and path.is_file() else None

    def _read(self) -> "list[Sheet]":
        if self._outcomes is None:
            return []
        from dlspp_cli.read.facts import read_sheets

        return read_sheets(self._outcomes)

    def _table_for(self, batches: Sequence[str]) -> "FactTable | None":
        if not self._sheets:
            return None
        from dlspp_cli.read.facts import facts_in

        return facts_in(self._sheets, batches, self._reading, self._key)

    def _facts_of(self, batches: Sequence[str]) -> list[Fact]:
        table, facts = self._table, []
        rows = table.partners(batches) if table else {}
        for condition in self._wanted:
            if table and (column := match(condition.name, table.columns)):
                facts.append(table.fact(column, rows))
            else:
                facts.append(self._own.get(match(condition.name, list(self._own)) or "", Fact(condition.name)))
        return facts
