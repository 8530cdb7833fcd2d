"""The result of `review`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from dlspp_cli.pipeline.review import Review, Reviewed
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.search.settings import SearchSettings
from dlspp_cli.write.records import data_record
from dlspp_cli.write.review import abnormal_summary, reason_texts, review_findings, review_headline
from dlspp_cli.write.text import Columns, Record


@dataclass(frozen=True)
class ReviewResult(Result):
    FILES = ("review.csv", "review.json", "features.csv", "report.html")

    found: Review
    search: SearchSettings = field(default_factory=SearchSettings)
    origin: Origin = field(default_factory=Origin)

    @property
    def notes(self) -> Sequence[Note]:
        return self.found.notes

    @property
    def command(self) -> str:
        """The command that gives this result again."""
        return self.origin.command("review", self.search)

    def table(self) -> Columns:
        batches = self.found.batches
        return {
            "batch": [batch.batch for batch in batches],
            "score": [batch.score for batch in batches],
            "abnormal": [int(batch.abnormal) for batch in batches],
            "group": [batch.group for batch in batches],
            "reasons": [" | ".join(reason_texts(self.found, batch)) for batch in batches],
            "nearest": ["; ".join(batch.nearest) for batch in batches],
        }

    def tables(self) -> dict[str, Columns]:
        return {
            "review.csv": self.table(),
            "features.csv": self.found.features.table(self.found.history.recorded.names),
        }

    def record(self) -> Record:
        found, normal = self.found, self.found.history.normal
        return data_record(found.history.screened.batches, normal.cube.samples) | {
            "alignment": normal.method,
            "boundaries": found.ends,
            "batches": [self._batch_record(batch) for batch in found.batches],
            "groups": int(found.verdicts.groups.max()) + 1,
            "drift": found.drifting,
            "typical": found.typical,
            "notes": [asdict(note) for note in found.notes],
            "command": self.command,
        }

    def summary(self) -> Iterator[str | Columns]:
        yield review_headline(self.found)
        if any(batch.abnormal for batch in self.found.batches):
            yield from ("", abnormal_summary(self.found), "A score of 1 is the limit for normal batches.")

    def remarks(self) -> list[str]:
        return review_findings(self.found)

    def page(self) -> str:
        from dlspp_cli.report.pages.review import review_page

        return review_page(self.found, self.origin.title, self.command)

    def _batch_record(self, batch: Reviewed) -> Record:
        reasons = zip(batch.reasons, reason_texts(self.found, batch), strict=True)
        return vars(batch) | {"reasons": [vars(reason) | {"text": text} for reason, text in reasons]}
