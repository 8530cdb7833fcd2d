"""The result of `partition`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from dlspp_cli.explain.settings import BootstrapSettings
from dlspp_cli.explain.stability import LEVEL, Stability
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.pipeline.features import history_phases
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.partition import Partition, resample_boundaries
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write import records, summary
from dlspp_cli.write.plant_time import PlantTime
from dlspp_cli.write.tables import curve_table, phase_table, time_table
from dlspp_cli.write.text import Columns, Record


@dataclass(frozen=True)
class PartitionResult(Result):
    FILES = ("boundaries.csv", "boundaries.json", "batch_phases.csv", "elbow.csv", "report.html")

    found: Partition
    history: History
    resampling: BootstrapSettings = field(default_factory=BootstrapSettings)
    origin: Origin = field(default_factory=Origin)

    @property
    def notes(self) -> Sequence[Note]:
        return self.found.notes

    @cached_property
    def stability(self) -> Stability | None:
        return resample_boundaries(self.found, self.resampling) if self.resampling.bootstrap else None

    @property
    def command(self) -> str:
        """The command that gives this result again."""
        found = self.found.split
        if not self.resampling.bootstrap:
            return self.origin.command("partition", found.repeatable)
        # Resamples follow an auto C's way of placing boundaries, so C stays as it was given.
        again = found.asked if found.count else found.repeatable
        return self.origin.command("partition", again, **asdict(self.resampling))

    def table(self) -> Columns:
        return phase_table(self.found.split, self.stability) | time_table(self.found.timing.times)

    def tables(self) -> dict[str, Columns]:
        found = self.found
        return {
            "boundaries.csv": self.table(),
            "batch_phases.csv": history_phases(self.history, found.ends, timing=found.timing),
            "elbow.csv": curve_table([Trial.of(found.split, found.components)]),
        }

    def record(self) -> Record:
        found, table, explanation = self.found, dict(self.table()), self.found.explanation
        if explanation.structures:
            table["explained_variance"] = [structure.explained for structure in explanation.structures]
            table["leading_variables"] = explanation.leading
        record = records.history_record(self.history)
        record |= records.split_record(found.split, table, explanation, summary.partition_words(found))
        if clock := PlantTime.of(found.timing, in_own_unit=True):
            record["time_unit"] = clock.unit or None
        record["settings"] |= {"components": found.components, "lags": found.lags}
        if self.stability:
            record["bootstrap"] = {"resamples": self.resampling.bootstrap, "seed": self.resampling.seed, "level": LEVEL}
        return record | records.closing(found.reasons, found.notes, self.command)

    def summary(self) -> Iterator[str | Columns]:
        found = self.found
        yield from (summary.partition_headline(found), "", summary.phase_summary(found))
        yield from summary.time_remarks(found)
        if len(found.ends) > 1:
            yield from ("", summary.change_summary(found, self.stability))
        if steps := summary.step_summary(found):
            yield from ("", steps, summary.STEPS_DIFFER)
        yield from ("", summary.partition_cost(found), "", summary.model_summary(found))
        if len(found.ends) > 1:
            yield from ("", summary.boundary_summary(found.split, found.explanation, most=1))

    def remarks(self) -> list[str]:
        again = [f"To run this again: {self.command}"] if self.found.reasons and self.command else []
        return summary.partition_reasons(self.found) + again

    def page(self) -> str:
        from dlspp_cli.report.pages.partition import partition_page

        return partition_page(self.found, self.history, self.stability, self.origin.title, self.command)
