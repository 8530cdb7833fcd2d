"""The page of `review`: the abnormal batches, all batches at a glance, and any of them against the normal band."""

from collections.abc import Sequence
from dataclasses import replace

from dlspp_cli.pipeline.review import Review, Reviewed
from dlspp_cli.report.batches.course import Band
from dlspp_cli.report.batches.history import history_library
from dlspp_cli.report.batches.library import Entry, Library
from dlspp_cli.report.blocks import (
    Bullets,
    Gallery,
    Hint,
    PickedBatch,
    Section,
    Table,
    Terms,
    against_limit,
)
from dlspp_cli.report.page import Page
from dlspp_cli.report.pages.review_overview import duration_section, map_chart, score_chart, verdict
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import trajectories
from dlspp_cli.write import review as write
from dlspp_cli.write.descriptions import in_a_row
from dlspp_cli.write.text import ColumnLists

_PLUS_MINUS = {"±": "one standard deviation of the normal batches"}
_OVERVIEW = (
    "Each point is a batch: point at it for its name, and click it to open it. The map lays the batches out along the "
    "two directions in which they differ most, so alike batches lie close together."
)
_ONE_BATCH = "Search for any batch at the top of the page. The variables behind its verdict come first."


def review_page(review: Review, source: str, command: str) -> str:
    normal = review.history.normal
    axis = TimeAxis.of_aligned(normal, len(review.ends))
    library, judged = _library(review, axis), {batch.batch: batch for batch in review.batches}
    worst_first = sorted(review.batches, key=lambda batch: (not batch.abnormal, -batch.score))
    scored = [judged[name] for name in review.history.screened.batches.names]
    abnormal = sum(batch.abnormal for batch in worst_first)
    table = Table(
        _table(review, worst_first, axis),
        _PLUS_MINUS if abnormal else {},
        ("batch", "most like"),
        min(max(abnormal, 3), 25),
        sortable=True,
    )
    sections = [
        Section("", table),
        Section(
            "All batches",
            Hint(_OVERVIEW),
            Gallery([map_chart(review, scored), score_chart(review, scored)]),
            Terms.of("score"),
        ),
        Section("One batch against the normal band", Hint(_ONE_BATCH), PickedBatch(), trajectories(library, shown=9)),
        duration_section(review, scored, axis),
    ]
    return Page(
        f"Review of {source}",
        write.review_headline(review),
        sections,
        write.review_findings(review, _phase_sentence(review, axis)),
        review.notes,
        command,
        axis,
        marks(axis, review.ends, normal.step_ends, normal.recipe),
        library,
        picked=next((batch.batch for batch in worst_first if batch.abnormal and batch.group), review.typical),
    ).html()


def _phase_sentence(review: Review, axis: TimeAxis) -> str:
    changes = [axis.number(axis.start_of(end)) for end in review.ends[:-1]]
    return f"The phases change at about {axis.worded(in_a_row(changes))}." if changes else "There is one phase."


def _table(review: Review, batches: Sequence[Reviewed], axis: TimeAxis) -> ColumnLists:
    table: ColumnLists = {
        "batch": [batch.batch for batch in batches],
        "verdict": list(map(verdict, batches)),
        "score": [against_limit(batch.score) for batch in batches],
    }
    if review.verdicts.groups.any():
        table["group"] = [batch.group for batch in batches]
    if any(batch.abnormal for batch in batches):
        table["why"] = [write.reason_texts(review, batch, axis.span_text) for batch in batches]
        table["most like"] = [batch.nearest for batch in batches]
    return table


def _library(review: Review, axis: TimeAxis) -> Library:
    library = history_library(review.history, axis, [Band.normal(band.mean, band.deviation) for band in review.bands])
    judged, typical = {batch.batch: batch for batch in review.batches}, review.typical

    def described(entry: Entry) -> Entry:
        batch = judged[entry.name]
        columns = [reason.variable and library.variables.index(reason.variable) for reason in batch.reasons]
        events = [
            {"from": axis.edges[reason.start - 1], "to": axis.edges[reason.end], "variable": column}
            for reason, column in zip(batch.reasons, columns, strict=True)
            if reason.kind != "unusable"
        ]
        words = [
            verdict(batch),
            f"score {against_limit(batch.score).text}",
            *["the most typical batch"] * (batch.batch == typical),
        ]
        words += [f"group {batch.group}"] * bool(batch.group and len(review.bands) > 1)
        reasons = write.reason_texts(review, batch, axis.span_text)
        return replace(
            entry,
            verdict=", ".join(words),
            abnormal=batch.abnormal,
            card=[Bullets(reasons), *entry.card] if reasons else entry.card,
            suspects=list(dict.fromkeys(column for column in columns if isinstance(column, int))),
            events=events,
        )

    return replace(library, entries=list(map(described, library.entries)))
