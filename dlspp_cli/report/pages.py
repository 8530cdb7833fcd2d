"""The reports of `partition`, `segment` and `elbow`."""

from collections.abc import Sequence

from dlspp_cli.costs.q import QCost
from dlspp_cli.explain.stability import Stability
from dlspp_cli.pipeline.elbow import Survey, Trial
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.pipeline.split import Split
from dlspp_cli.report.charts import curve_charts, evidence_chart, timeline
from dlspp_cli.report.page import Chart, render_page
from dlspp_cli.report.structure import loadings_chart, similarity_chart, stability_chart
from dlspp_cli.report.trajectories import MOST_CHARTS, batch_charts, series_charts
from dlspp_cli.runtime.notes import counted
from dlspp_cli.write import evidence, summary


def partition_page(partition: Partition, stability: Stability | None, source: str, command: str) -> str:
    aligned, found, explanation = partition.aligned, partition.split, partition.explanation
    charts = {"timeline": timeline({"phases": found.ends}, aligned), **batch_charts(partition)}
    charts |= _choice_charts(found, "G")
    if isinstance(cost := found.ranking.reported, QCost):
        charts |= {"similarity": similarity_chart(cost, found.ends), "loadings": loadings_chart(explanation)}
    if stability:
        charts["stability"] = stability_chart(stability, found.ends)
    return render_page(
        "partition.html",
        charts,
        title=f"{counted(len(found.ends), 'phase')} in {source}",
        headline=summary.partition_headline(partition),
        reasons=summary.partition_reasons(partition),
        phases=summary.phase_summary(partition),
        time_remarks=summary.time_remarks(partition),
        changes=summary.change_summary(partition, stability),
        cost=summary.partition_cost(partition),
        model=summary.model_summary(partition),
        boundaries=summary.boundary_summary(found, explanation),
        steps=summary.step_summary(partition),
        steps_differ=summary.STEPS_DIFFER,
        stability=stability,
        split=found,
        undrawn=len(aligned.batches.variables) - MOST_CHARTS,
        notes=partition.notes,
        command=command,
    )


def segments_page(segments: Segments, source: str, command: str) -> str:
    found = segments.split
    return render_page(
        "segment.html",
        series_charts(segments) | _choice_charts(found, "total cost"),
        title=f"{counted(len(found.ends), 'segment')} in {source}",
        headline=summary.segments_headline(segments),
        reasons=summary.reason_lines(found.reasons, phases=found.phases),
        phases=summary.segment_summary(segments),
        changes=summary.segment_changes(segments),
        cost=summary.cost_line(found, "Total cost"),
        split=found,
        undrawn=len(segments.series.variables) - MOST_CHARTS,
        notes=segments.notes,
        command=command,
    )


def _choice_charts(found: Split, title: str) -> dict[str, Chart]:
    charts = curve_charts([Trial.of(found, None)], [found.curve.method], title)
    return charts | ({"evidence": evidence_chart(found.count)} if found.count else {})


def survey_page(survey: Survey, source: str, command: str, commands: Sequence[str]) -> str:
    suggested = survey.suggested.split.count
    assert suggested
    tested = evidence_chart(suggested, survey.labels[survey.trials.index(survey.suggested)])
    rows = {name: trial.split.ends for name, trial in zip(survey.labels, survey.trials, strict=True)}
    return render_page(
        "elbow.html",
        {"timeline": timeline(rows, survey.aligned), "evidence": tested, **curve_charts(survey.trials, survey.labels)},
        title=f"Choosing the phases of {source}",
        headline=summary.shape_text(survey.aligned),
        reasons=summary.survey_reasons(survey),
        trials=evidence.trial_summary(survey),
        commands={"curve": survey.labels, "command": commands},
        components=evidence.component_summary(survey),
        lags=evidence.lag_summary(survey),
        notes=survey.notes,
        command=command,
    )
