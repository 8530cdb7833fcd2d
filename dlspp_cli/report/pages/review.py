"""The page of `review`: the abnormal batches, all batches at a glance, and any of them against the normal band."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.pipeline.review import Review, Reviewed
from dlspp_cli.report.batches.course import Band
from dlspp_cli.report.batches.history import history_library
from dlspp_cli.report.batches.library import Entry, Library
from dlspp_cli.report.blocks import Bullets, Chart, Gallery, Hint, PickedBatch, Ranked, Section, Table, Terms
from dlspp_cli.report.charts import LOGARITHMIC, Points, guide, points_chart, whole_ticks
from dlspp_cli.report.colours import RED, colour
from dlspp_cli.report.page import Page
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import trajectories
from dlspp_cli.write import review as write
from dlspp_cli.write.descriptions import in_a_row
from dlspp_cli.write.text import ColumnLists, readable

_LEAST_SCORE = 0.1  # less is drawn at this height
_ORDER = "order of production"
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
            "All batches", Hint(_OVERVIEW), Gallery([_map(review, scored), _scores(review, scored)]), Terms.of("score")
        ),
        Section("One batch against the normal band", Hint(_ONE_BATCH), PickedBatch(), trajectories(library, shown=9)),
        _durations(review, scored, axis),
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


def _score(batch: Reviewed) -> str:
    """Rounded away from the limit, so that it reads as its verdict does."""
    return f"{ceil(10 * batch.score) / 10:,.1f}" if batch.abnormal else f"{int(100 * batch.score) / 100:.2f}"


def _verdict(batch: Reviewed) -> str:
    return "abnormal" if batch.abnormal else "normal"


def _table(review: Review, batches: Sequence[Reviewed], axis: TimeAxis) -> ColumnLists:
    table: ColumnLists = {
        "batch": [batch.batch for batch in batches],
        "verdict": list(map(_verdict, batches)),
        "score": [Ranked(_score(batch), batch.score) for batch in batches],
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
        words = [_verdict(batch), f"score {_score(batch)}", *["the most typical batch"] * (batch.batch == typical)]
        words += [f"group {batch.group}"] * bool(batch.group and len(review.bands) > 1)
        return replace(
            entry,
            verdict=", ".join(words),
            abnormal=batch.abnormal,
            card=[Bullets(write.reason_texts(review, batch, axis.span_text)), *entry.card]
            if batch.reasons
            else entry.card,
            suspects=list(dict.fromkeys(column for column in columns if isinstance(column, int))),
            events=events,
        )

    return replace(library, entries=list(map(described, library.entries)))


def _sets(batches: Sequence[Reviewed], x: Floats, y: Floats) -> list[Points]:
    """Each group's normal batches, and the abnormal ones."""

    def some(name: str, chosen: list[bool], *look: str) -> Points:
        return Points(
            name, [b.batch for b, own in zip(batches, chosen, strict=True) if own], x[chosen], y[chosen], *look
        )

    groups = sorted({batch.group or 1 for batch in batches})
    normal = [
        some(
            f"normal, group {group}" if groups[1:] else "normal",
            [batch.group == group and not batch.abnormal for batch in batches],
            colour(group - 1),
        )
        for group in groups
    ]
    return [*normal, some("abnormal", [batch.abnormal for batch in batches], RED, "x")]


def _tips(batches: Sequence[Reviewed]) -> dict[str, str]:
    return {batch.batch: f"{_verdict(batch)}, score {_score(batch)}" for batch in batches}


def _map(review: Review, batches: Sequence[Reviewed]) -> Chart:
    bare, (x, y) = {"showticklabels": False}, review.likeness.map.T
    titles = "largest difference", "second largest difference"
    return points_chart(
        "Map of the batches", _sets(batches, x, y), *titles, tips=_tips(batches), xaxis=bare, yaxis=bare
    )


def _in_order(review: Review) -> Floats:
    return np.argsort(review.verdicts.order).astype(np.float64) + 1


def _scores(review: Review, batches: Sequence[Reviewed]) -> Chart:
    sets = _sets(batches, _in_order(review), np.maximum(review.verdicts.scores, _LEAST_SCORE))
    limit, ticks = guide("limit", [0, len(batches) + 1], [1, 1], RED), whole_ticks(len(batches))
    return points_chart(
        "Score of each batch", sets, _ORDER, "score", [limit], _tips(batches), xaxis=ticks, yaxis=LOGARITHMIC
    )


def _durations(review: Review, scored: Sequence[Reviewed], axis: TimeAxis) -> Section:
    features = review.features
    if not np.ptp(features.durations, axis=0).any():
        return Section("Durations", "Each phase lasts equally long in every batch.")
    rows = {name: row for row, name in enumerate(features.names)}
    known = [batch.batch in rows for batch in scored]
    batches, order = [batch for batch in scored if batch.batch in rows], _in_order(review)[known]
    durations = features.durations[[rows[batch.batch] for batch in batches]] / axis.size
    unit = axis.label if axis.roles.time else "samples"

    def chart(title: str, lasts: Floats) -> Chart:
        tips = {
            batch.batch: f"{title}: {readable(own)} {unit if axis.unit or not axis.roles.time else f'in {unit}'}"
            for batch, own in zip(batches, lasts.tolist(), strict=True)
        }
        sets, y = _sets(batches, order, lasts), f"duration [{unit}]"
        return points_chart(title, sets, _ORDER, y, tips=tips, height=220, xaxis=whole_ticks(len(scored)))

    charts = [chart("Duration of the whole batch", durations.sum(axis=1))]
    if len(review.ends) > 1:
        charts += [chart(f"Duration of phase {phase}", lasts) for phase, lasts in enumerate(durations.T, 1)]
    return Section("Durations", Gallery(charts, "small", alike=True, shown=9))
