"""The result of `elbow`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dlspp_cli.pipeline.elbow import Survey, Trial
from dlspp_cli.pipeline.history import History
from dlspp_cli.results.base import Origin, Result
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write import records, summary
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
        return self.origin.command("partition", replace(self.found.suggested.split.settings, max_phases=None))

    def table(self) -> Columns:
        return curve_table(self.found.trials)

    def tables(self) -> dict[str, Columns]:
        return {"elbow.csv": self.table()}

    def record(self) -> Record:
        survey, suggested, lags = self.found, self.found.suggested, self.found.lag_choice
        return {
            **records.history_record(self.history),
            "curves": [_trial_record(trial) for trial in survey.trials],
            "suggested": {"phases": suggested.phases, "components": suggested.components, "lags": survey.lags},
            "lag_evidence": {
                "components_above_chance": survey.above_chance,
                "new_correlations": lags.correlations if lags else [],
                "needed": lags.needed if lags else [],
            },
            **records.closing(survey.reasons, survey.notes, self.command),
        }

    def summary(self) -> Iterator[str | Columns]:
        yield from (summary.drop_summary(self.found), "", summary.trial_summary(self.found))
        if lags := summary.lag_summary(self.found):
            yield from ("", lags)

    def remarks(self) -> list[str]:
        return [*summary.survey_reasons(self.found), f"Suggested: {self.command}"]

    def page(self) -> str:
        from dlspp_cli.report.pages import survey_page

        return survey_page(self.found, self.origin.title, self.command)


def _trial_record(trial: Trial) -> Record:
    return {
        "method": trial.curve.method,
        "components": trial.components,
        "costs": trial.curve.costs,
        "drops": drops(trial.curve.costs),
        "held_out_costs": trial.held_out,
        "elbow": trial.phases,
        "boundaries": trial.split.ends,
        **records.elbow_record(trial.split),
    }
