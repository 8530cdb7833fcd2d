"""The report of `review`: a map of the batches, their scores and durations, and any of them against the normal band."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.pipeline.review import Review, Reviewed
from dlspp_cli.report.charts import band
from dlspp_cli.report.page import Chart, render_page
from dlspp_cli.report.style import INK, RED, colour, label, layout, phase_shapes, titled
from dlspp_cli.report.trajectories import MOST_CHARTS
from dlspp_cli.write import review as write
from dlspp_cli.write.text import duration_unit

_POINTS = 200
#: The page holds at most this many values of single batches, each in about five bytes.
_MOST_VALUES = 3_000_000
_BAND = 3
_LEGEND = {"showlegend": True, "legend": {"orientation": "h", "y": -0.25}}


def review_page(review: Review, source: str, command: str) -> str:
    judged = {batch.batch: batch for batch in review.batches}
    batches = [judged[name] for name in review.history.screened.batches.names]
    heads, _ = even_windows(review.ends[-1], _POINTS)
    variables = min(len(review.features.variables), MOST_CHARTS)
    first_shown = sorted(
        (batch for batch in batches if batch.batch in review.features.names),
        key=lambda batch: (not batch.abnormal, batch.batch != review.typical, -batch.score),
    )
    shown = first_shown[: _MOST_VALUES // (variables * len(heads))]
    charts = {"overview-map": _map(review, batches), "overview-scores": _scores(review, batches)}
    if np.ptp(review.features.durations, axis=0).any():
        charts["durations"] = _durations(review, batches)
    charts |= {f"variable-{column + 1}": _variable(review, column, heads) for column in range(variables)}
    explorer = {
        "bands": [_bands(review, group, variables, heads) for group in range(len(review.bands))],
        "batches": [_batch(review, batch, variables, heads) for batch in shown],
    }
    return render_page(
        "review.html",
        charts,
        data=explorer,
        title=f"Review of {source}",
        headline=write.review_headline(review),
        reasons=write.review_findings(review),
        abnormal=write.abnormal_summary(review),
        left_out=len(first_shown) - len(shown),
        undrawn=len(review.features.variables) - variables,
        notes=review.notes,
        command=command,
    )


def _points(batches: Sequence[Reviewed], x: Floats, y: Floats) -> list[dict[str, Any]]:
    """A trace for each group's normal batches, and one for the abnormal. A click on a point shows its batch."""
    groups = sorted({batch.group or 0 for batch in batches})
    sets = {
        f"group {group}" if len(groups) > 1 else "normal": (
            [place for place, batch in enumerate(batches) if batch.group == group and not batch.abnormal],
            {"color": colour(2 * (group - 1), 0.7), "size": 7},
        )
        for group in groups
    }
    sets["abnormal"] = (
        [p for p, batch in enumerate(batches) if batch.abnormal],
        {"color": RED, "size": 9, "symbol": "x"},
    )
    return [
        {
            "x": x[places],
            "y": y[places],
            "name": name,
            "mode": "markers",
            "marker": marker,
            "customdata": [batches[place].batch for place in places],
            "text": [f"{label(batches[place].batch)}: score {batches[place].score:.2f}" for place in places],
            "hoverinfo": "text",
        }
        for name, (places, marker) in sets.items()
        if places
    ]


def _map(review: Review, batches: Sequence[Reviewed]) -> Chart:
    bare = {"showticklabels": False}
    frame = layout("", "", "Map: alike batches lie close together", 380, xaxis=bare, yaxis=bare, **_LEGEND)
    return {"data": _points(batches, *review.likeness.map.T), "layout": frame | {"hovermode": "closest"}}


def _in_order(review: Review) -> Floats:
    return np.argsort(review.verdicts.order).astype(np.float64) + 1


def _scores(review: Review, batches: Sequence[Reviewed]) -> Chart:
    limit = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": 1,
        "y1": 1,
        "line": {"color": RED, "dash": "dash"},
    }
    axis = {"type": "log", "dtick": "D2" if review.verdicts.scores.max() < 1000 else 1, "tickformat": ".1~r"}
    frame = layout("order of production", "", "Score: 1 is the limit", 380, yaxis=axis, shapes=[limit], **_LEGEND)
    scores = np.maximum(review.verdicts.scores, 0.1)
    return {"data": _points(batches, _in_order(review), scores), "layout": frame | {"hovermode": "closest"}}


def _durations(review: Review, batches: Sequence[Reviewed]) -> Chart:
    features, roles = review.features, review.history.normal.batches.roles
    rows = {name: row for row, name in enumerate(features.names)}
    ordered = [batches[place].batch for place in review.verdicts.order if batches[place].batch in rows]
    size, unit = duration_unit(roles, float(features.durations.mean()))
    traces = [
        {
            "x0": 1,
            "dx": 1,
            "y": durations / size,
            "name": f"phase {phase + 1}",
            "mode": "lines+markers",
            "line": {"color": colour(phase), "width": 1},
            "marker": {"size": 4},
            "customdata": ordered,
            "text": [label(name) for name in ordered],
            "hovertemplate": "%{text}: %{y:.4~r}",
        }
        for phase, durations in enumerate(features.durations[[rows[name] for name in ordered]].T)
    ]
    frame = layout("order of production", unit, "Duration of each phase", 340, **_LEGEND)
    return {"data": traces, "layout": frame | {"hovermode": "closest"}}


def _variable(review: Review, column: int, heads: Ints) -> Chart:
    """The page's script fills in the values, as `_bands` and `_batch` give them."""
    batches, x, none = review.history.normal.batches, heads.astype(np.float64) + 1, np.empty(0)
    line = {"x": x, "y": none, "mode": "lines"}
    traces = [
        *band(x, none, none, "normal", 0.16),
        line | {"name": "normal mean", "line": {"width": 0.8, "color": INK}},
        line | {"name": "this batch", "line": {"width": 1.6, "color": colour(5)}},
    ]
    title = titled(batches.variables[column], batches.units[column])
    return {"data": traces, "layout": layout("sample", "", title, 240, shapes=phase_shapes(review.ends))}


def _bands(review: Review, group: int, variables: int, heads: Ints) -> list[list[Floats]]:
    cells = review.bands[group]
    means, reaches = cells.mean[:variables, heads], _BAND * cells.deviation[:variables, heads]
    return [[mean - reach, mean + reach, mean] for mean, reach in zip(means, reaches, strict=True)]


def _batch(review: Review, batch: Reviewed, variables: int, heads: Ints) -> dict[str, Any]:
    """Its values as whole steps from the mean. Each point is the furthest of its window, so that no spike is hidden."""
    cells = review.bands[review.groups[batch.batch]]
    away = (review.values(batch.batch) - cells.mean)[:variables]
    low, high = np.fmin.reduceat(away, heads, axis=1), np.fmax.reduceat(away, heads, axis=1)
    furthest = np.where(high > -low, high, low)
    steps = np.maximum(np.fmax.reduce(np.abs(furthest), axis=1, initial=0.0) / 999, 1e-300)
    whole = np.rint(furthest / steps[:, None])
    return {
        "name": batch.batch,
        "verdict": f"{'abnormal' if batch.abnormal else 'normal'}, score {batch.score:.2f}",
        "group": review.groups[batch.batch],
        "reasons": write.reason_texts(review, batch),
        "suspects": [review.features.variables.index(reason.variable) for reason in batch.reasons if reason.variable],
        "steps": steps.tolist(),
        "away": np.where(np.isnan(whole), np.array(None), np.nan_to_num(whole).astype(int)).tolist(),
    }
