"""The result of `quality`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from dlspp_cli.pipeline.quality import Quality
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write import quality as write
from dlspp_cli.write.records import data_record
from dlspp_cli.write.text import Columns, Record


@dataclass(frozen=True)
class QualityResult(Result):
    """`command` gives this result again."""

    FILES = ("quality.csv", "by_phase.csv", "drivers.csv", "predictions.csv", "quality.json", "report.html")

    found: Quality
    origin: Origin = field(default_factory=Origin)
    command: str = ""

    @property
    def notes(self) -> Sequence[Note]:
        return self.found.notes

    def remarks(self) -> list[str]:
        return [f"{note.message} {note.remedy}" for note in self.notes if note.kind in ("far-outcome", "abnormal-kept")]

    def table(self) -> Columns:
        return write.target_table(self.found)

    def tables(self) -> dict[str, Columns]:
        return write.quality_tables(self.found)

    def record(self) -> Record:
        found, normal = self.found, self.found.history.normal
        targets = [
            write.target_record(explained)
            | {"by_phase": write.phase_records(explained), "drivers": write.driver_records(found, explained)}
            | {"text": " ".join([write.verdict(explained), *write.findings(explained)])}
            for explained in found.targets
        ]
        data = data_record(normal.batches, normal.cube.samples)
        return data | {
            "shape": data["shape"] | {"batches": len(found.lessons.names)},
            "alignment": normal.method,
            "boundaries": found.ends,
            "conditions": [condition.name for condition in found.lessons.design.conditions],
            "abnormal": [name for name in found.history.set_aside if name in found.lessons.names],
            "targets": targets,
            "notes": [asdict(note) for note in found.notes],
            "command": self.command,
        }

    def summary(self) -> Iterator[str | Columns]:
        for explained in self.found.targets:
            yield from (write.verdict(explained), *write.findings(explained), "")
            if explained.skill and len(explained.by_phase) > 1:
                yield from (write.phase_summary(self.found, explained), "")
            if explained.drivers:
                yield from (write.driver_summary(self.found, explained), "")
        yield write.phase_line(self.found)

    def page(self) -> str:
        from dlspp_cli.report.pages.quality import quality_page

        return quality_page(self.found, self.origin.title, self.command)
