"""The result of `fit`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from dlspp_cli.monitor.model import Model
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write.monitor import fit_findings, fit_headline
from dlspp_cli.write.text import Columns, Record, as_columns


@dataclass(frozen=True)
class FitResult(Result):
    model: Model
    origin: Origin = field(default_factory=Origin)

    @property
    def notes(self) -> Sequence[Note]:
        return [Note(**note) for note in self.model.record["notes"]]

    def table(self) -> Columns:
        return as_columns(self.model.record["phases"])

    def record(self) -> Record:
        return self.model.record

    def summary(self) -> Iterator[str | Columns]:
        yield from (fit_headline(self.model.record), "", self.table())

    def remarks(self) -> list[str]:
        return fit_findings(self.model.record)
