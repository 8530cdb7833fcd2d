"""The page of `elbow`."""

from collections.abc import Sequence

from dlspp_cli.pipeline.elbow import Survey
from dlspp_cli.report.blocks import Command, Hint, Section, Table, Terms
from dlspp_cli.report.choice import curve_charts, evidence_blocks, reason_blocks, timeline, unclear_notes
from dlspp_cli.report.page import Page
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.runtime.notes import counted
from dlspp_cli.write import evidence, summary
from dlspp_cli.write.descriptions import in_a_row

_CURVES = "A ring marks each chosen partition; it is off its curve where the plain search cuts elsewhere."
_HELD_OUT = (
    " Dotted lines are the cost on held-out batches: where they stop falling, further phases fit only noise. More "
    "components always cost less, so compare the curves' shapes, not their heights."
)
_COMPONENTS = (
    "Parallel analysis compares each component with what uncorrelated variables would give, in short windows of the "
    "unlagged data. A is the number that beat chance often enough."
)
_LAGS = (
    "Parallel analysis counts the components of the lagged data that are stronger than chance. A lag is worth adding "
    "while it reveals a new correlation between the components and their past that passes what is needed."
)


def elbow_page(survey: Survey, source: str, command: str, commands: Sequence[str]) -> str:
    aligned, suggested = survey.aligned, survey.suggested.split
    assert suggested.count
    axis, lagged = TimeAxis.of_aligned(aligned, len(suggested.ends)), survey.lags is not None
    rows = {name: trial.split.ends for name, trial in zip(survey.labels, survey.trials, strict=True)}
    trials, components, lags = (
        evidence.trial_summary(survey),
        evidence.component_summary(survey),
        evidence.lag_summary(survey),
    )
    if "changes at" in trials:
        del trials["phases end at"]
    sections = [
        Section("", *reason_blocks(summary.survey_reasons(survey)), Command(command) if command else None),
        Section(
            "The partition at each elbow",
            Hint("A boundary that appears in several rows does not hang on the settings."),
            timeline("Phases at each elbow", rows, aligned, axis),
            Table(trials, Terms.of("A").meanings if lagged else {}),
            Table({"curve": survey.labels, "command": commands}) if command else None,
        ),
        Section(
            "Evidence for the phases",
            *evidence_blocks(suggested.count, axis, survey.labels[survey.trials.index(survey.suggested)]),
        ),
        Section(
            "Cost curves",
            Hint(_CURVES + _HELD_OUT * lagged),
            curve_charts(survey.trials, survey.labels, "G"),
            Terms.of("G"),
        ),
        Section("Evidence for the components", Hint(_COMPONENTS), Table(components)) if components else None,
        Section("Evidence for the lags", Hint(_LAGS), Table(lags)) if lags else None,
    ]
    return Page(
        f"Choosing the phases of {source}",
        _headline(survey),
        sections,
        notes=[*survey.notes, *unclear_notes(suggested)],
        axis=axis,
        marks=marks(axis, suggested.ends, aligned.step_ends, aligned.recipe),
    ).html()


def _headline(survey: Survey) -> str:
    chosen = {"phase": survey.suggested.phases, "component": survey.suggested.components, "lag": survey.lags}
    settings = in_a_row([counted(count, noun) for noun, count in chosen.items() if count is not None])
    return f"The evidence in {summary.shape_text(survey.aligned)} suggests {settings}."
