"""The charts of `review` with a point for each batch: the map, the scores and the durations."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.pipeline.review import Review, Reviewed
from dlspp_cli.report.blocks import (
    Chart,
    Gallery,
    Section,
    against_limit,
)
from dlspp_cli.report.charts import LOGARITHMIC, Points, guide, points_chart, whole_ticks
from dlspp_cli.report.colours import RED, colour
from dlspp_cli.report.time_axis import TimeAxis
from dlspp_cli.write.text import readable

_LEAST_SCORE = 0.1  # less is drawn at this height
_ORDER = "order of production"


def verdict(batch: Reviewed) -> str:
    return "abnormal" if batch.abnormal else "normal"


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
    return {batch.batch: f"{verdict(batch)}, score {against_limit(batch.score).text}" for batch in batches}


def map_chart(review: Review, batches: Sequence[Reviewed]) -> Chart:
    bare, (x, y) = {"showticklabels": False}, review.likeness.map.T
    titles = "largest difference", "second largest difference"
    return points_chart(
        "Map of the batches", _sets(batches, x, y), *titles, tips=_tips(batches), xaxis=bare, yaxis=bare
    )


def _in_order(review: Review) -> Floats:
    return np.argsort(review.verdicts.order).astype(np.float64) + 1


def score_chart(review: Review, batches: Sequence[Reviewed]) -> Chart:
    sets = _sets(batches, _in_order(review), np.maximum(review.verdicts.scores, _LEAST_SCORE))
    limit, ticks = guide("limit", [0, len(batches) + 1], [1, 1], RED), whole_ticks(len(batches))
    return points_chart(
        "Score of each batch", sets, _ORDER, "score", [limit], _tips(batches), xaxis=ticks, yaxis=LOGARITHMIC
    )


def duration_section(review: Review, scored: Sequence[Reviewed], axis: TimeAxis) -> Section:
    features = review.features
    if not np.ptp(features.durations, axis=0).any():
        return Section("Durations", "Each phase lasts equally long in every batch.")
    rows = {name: row for row, name in enumerate(features.names)}
    known = [batch.batch in rows for batch in scored]
    batches, order = [batch for batch in scored if batch.batch in rows], _in_order(review)[known]
    durations = features.durations[[rows[batch.batch] for batch in batches]] / axis.size
    unit = axis.unit or (f"in {axis.label}" if axis.roles.time else "samples")

    def chart(title: str, lasts: Floats) -> Chart:
        tips = {
            batch.batch: f"{title}: {readable(own)} {unit}" for batch, own in zip(batches, lasts.tolist(), strict=True)
        }
        sets, y = _sets(batches, order, lasts), f"duration [{unit}]"
        return points_chart(title, sets, _ORDER, y, tips=tips, height=220, xaxis=whole_ticks(len(scored)))

    charts = [chart("Duration of the whole batch", durations.sum(axis=1))]
    if len(review.ends) > 1:
        charts += [chart(f"Duration of phase {phase}", lasts) for phase, lasts in enumerate(durations.T, 1)]
    return Section("Durations", Gallery(charts, "small", alike=True, shown=9))
