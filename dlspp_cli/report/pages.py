"""The reports of `partition`, `segment` and `elbow`."""

from dlspp_cli.costs.q import QCost
from dlspp_cli.explain.stability import Stability
from dlspp_cli.pipeline.elbow import Survey, Trial
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.report.charts import curve_charts, timeline
from dlspp_cli.report.page import render_page
from dlspp_cli.report.structure import loadings_chart, similarity_chart, stability_chart
from dlspp_cli.report.trajectories import MOST_CHARTS, batch_charts, series_charts
from dlspp_cli.runtime.notes import counted
from dlspp_cli.write import summary
from dlspp_cli.write.tables import segment_table


def partition_page(partition: Partition, stability: Stability | None, source: str, command: str) -> str:
    aligned, found, explanation = partition.aligned, partition.split, partition.explanation
    charts = {"timeline": timeline({"phases": found.ends}, aligned), **batch_charts(partition)}
    charts |= curve_charts([Trial.of(found, partition.components)], [found.curve.method])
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
        boundaries=summary.boundary_summary(explanation, stability),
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
        series_charts(segments) | curve_charts([Trial.of(found, None)], [found.curve.method], "total cost"),
        title=f"{counted(len(found.ends), 'segment')} in {source}",
        headline=summary.segments_headline(segments),
        reasons=summary.reason_lines(found.reasons, phases=found.phases),
        phases=segment_table(segments),
        boundaries=summary.boundary_summary(segments.explanation),
        split=found,
        undrawn=len(segments.series.variables) - MOST_CHARTS,
        notes=segments.notes,
        command=command,
    )


def survey_page(survey: Survey, source: str, command: str) -> str:
    rows = {name: trial.split.ends for name, trial in zip(survey.labels, survey.trials, strict=True)}
    return render_page(
        "elbow.html",
        {"timeline": timeline(rows, survey.aligned), **curve_charts(survey.trials, survey.labels)},
        title=f"Choosing the phases of {source}",
        headline=summary.shape_text(survey.aligned),
        reasons=summary.survey_reasons(survey),
        trials=summary.trial_summary(survey),
        lags=summary.lag_summary(survey),
        notes=survey.notes,
        command=command,
    )
