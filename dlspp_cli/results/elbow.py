"""The result of `elbow`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dlspp_cli.choose.parallel_analysis import NEEDED_SHARE
from dlspp_cli.pipeline.elbow import Survey, Trial
from dlspp_cli.pipeline.history import History
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.search.settings import SearchSettings
from dlspp_cli.write import evidence, records, summary
from dlspp_cli.write.tables import curve_table, drops
from dlspp_cli.write.text import Columns, Record


@dataclass(frozen=True)
class ElbowResult(Result):
    FILES = ("elbow.csv", "report.html")

    found: Survey
    history: History
    origin: Origin = field(default_factory=Origin)

    @property
    def notes(self) -> Sequence[Note]:
        return self.found.notes

    @property
    def command(self) -> str:
        """The command for the suggested partition."""
        return self._command(self.found.suggested.split.repeatable)

    @property
    def commands(self) -> list[str]:
        """For the partition at each elbow."""
        return [self._command(trial.split.repeatable) for trial in self.found.trials]

    def _command(self, settings: SearchSettings) -> str:
        return self.origin.command("partition", replace(settings, max_phases=None))

    def table(self) -> Columns:
        return curve_table(self.found.trials, self._command)

    def tables(self) -> dict[str, Columns]:
        return {"elbow.csv": self.table()}

    def record(self) -> Record:
        survey, suggested, lags = self.found, self.found.suggested, self.found.lag_choice
        return {
            **records.history_record(self.history),
            "curves": list(map(_trial_record, survey.trials, self.commands)),
            "suggested": {"phases": suggested.phases, "components": suggested.components, "lags": survey.lags},
            "component_evidence": {"shares_above_chance": survey.component_shares, "needed": NEEDED_SHARE},
            "lag_evidence": {
                "components_above_chance": survey.above_chance,
                "new_correlations": lags.correlations if lags else [],
                "needed": lags.needed if lags else [],
            },
            **records.closing(survey.reasons, survey.notes, self.command),
        }

    def summary(self) -> Iterator[str | Columns]:
        survey = self.found
        yield from (evidence.drop_summary(survey), "", evidence.trial_summary(survey), evidence.EVIDENCE_MEANS, "")
        yield from (f"{label}: {command}" for label, command in zip(survey.labels, self.commands, strict=True))
        for table in filter(None, (evidence.component_summary(survey), evidence.lag_summary(survey))):
            yield from ("", table)

    def remarks(self) -> list[str]:
        return [*summary.survey_reasons(self.found), f"Suggested: {self.command}"]

    def page(self) -> str:
        from dlspp_cli.report.pages.elbow import elbow_page

        return elbow_page(self.found, self.origin.title, self.command, self.commands)


def _trial_record(trial: Trial, command: str) -> Record:
    return {
        "method": trial.curve.method,
        "components": trial.components,
        "costs": trial.curve.costs,
        "drops": drops(trial.curve.costs),
        "held_out_costs": trial.held_out,
        "elbow": trial.phases,
        "boundaries": trial.split.ends,
        **records.elbow_record(trial.split),
        "command": command,
    }
