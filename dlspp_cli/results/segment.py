"""The result of `segment`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write import records, summary
from dlspp_cli.write.tables import approximation_table, curve_table, segment_table
from dlspp_cli.write.text import Columns, Record


@dataclass(frozen=True)
class SegmentResult(Result):
    FILES = ("boundaries.csv", "boundaries.json", "approximation.csv", "elbow.csv", "report.html")

    found: Segments
    origin: Origin = field(default_factory=Origin)

    @property
    def notes(self) -> Sequence[Note]:
        return self.found.notes

    @property
    def command(self) -> str:
        """The command that gives this result again."""
        return self.origin.command("segment", self.found.split.repeatable)

    def table(self) -> Columns:
        return segment_table(self.found)

    def tables(self) -> dict[str, Columns]:
        return {
            "boundaries.csv": self.table(),
            "approximation.csv": approximation_table(self.found),
            "elbow.csv": curve_table([Trial.of(self.found.split, None)]),
        }

    def record(self) -> Record:
        split, series = self.found.split, self.found.series
        record = records.data_record(series, series.lengths[0])
        record |= records.split_record(split, self.table(), self.found.explanation, summary.segment_words(self.found))
        record["settings"]["score"] = split.settings.score
        return record | records.closing(split.reasons, self.notes, self.command)

    def summary(self) -> Iterator[str | Columns]:
        yield from (summary.segments_headline(self.found), "", summary.segment_summary(self.found))
        if len(self.found.split.ends) > 1:
            yield from ("", summary.segment_changes(self.found))
        yield from ("", summary.cost_line(self.found.split, "Total cost"))

    def remarks(self) -> list[str]:
        return summary.reason_lines(self.found.split.reasons, phases=self.found.split.phases)

    def page(self) -> str:
        from dlspp_cli.report.pages.segment import segment_page

        return segment_page(self.found, self.origin.title, self.command)
