"""The charts of partitions and cost curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.choose.count import Count
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.report.page import Chart
from dlspp_cli.report.style import INK, colour, label, layout
from dlspp_cli.write.tables import drops

_LEAST_EVIDENCE = 0.1  # less is drawn at this height
_LEGEND: dict[str, Any] = {"showlegend": True, "legend": {"orientation": "h", "y": -0.22}}


def timeline(partitions: Mapping[str, Ends], aligned: Aligned) -> Chart:
    """Partitions lined up on one time axis, above the recipe steps if there are any."""
    rows: dict[str, tuple[Ends, Sequence[str]]]
    rows = {row: (ends, [str(phase + 1) for phase in range(len(ends))]) for row, ends in partitions.items()}
    if aligned.step_ends:
        rows["recipe steps"] = aligned.step_ends, aligned.recipe
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "y": [label(row)] * len(ends),
            "base": [start + 0.5 for start, _ in spans(ends)],
            "x": [end - start for start, end in spans(ends)],
            "text": [label(name) for name in names],
            "customdata": [[start + 1, end] for start, end in spans(ends)],
            "hovertemplate": "%{text}: samples %{customdata[0]}–%{customdata[1]}<extra></extra>",
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textfont": {"color": INK},
            "marker": {
                "color": [colour(phase, 0.4) for phase in range(len(ends))] if row in partitions else "#dde2e8",
                "line": {"color": "white", "width": 2},
            },
        }
        for row, (ends, names) in rows.items()
    ]
    axis = {"autorange": "reversed", "type": "category", "ticksuffix": " "}
    return {
        "data": bars,
        "layout": layout("sample", height=76 + 38 * len(rows), yaxis=axis | {"showgrid": False}, barmode="overlay"),
    }


def curve_charts(trials: Sequence[Trial], names: Sequence[str], title: str = "G") -> dict[str, Chart]:
    """The cost against C, and what each added phase saves. A ring marks the chosen partition."""
    costs: list[dict[str, Any]] = []
    savings: list[dict[str, Any]] = []
    for index, (trial, name) in enumerate(zip(trials, names, strict=True)):
        look = {"x0": 1, "dx": 1, "name": name, "legendgroup": name, "mode": "lines+markers"}
        line = {"line": {"color": colour(index)}, "marker": {"size": 5}}
        saved = [drop if drop and drop > 0 else None for drop in drops(trial.curve.costs)]
        costs.append(look | line | {"y": trial.curve.costs})
        savings.append(look | line | {"y": saved})
        ring = look | {"x0": trial.phases, "mode": "markers", "showlegend": False, "hoverinfo": "skip"}
        ring["marker"] = {"symbol": "circle-open", "size": 14, "color": colour(index), "line": {"width": 2}}
        costs.append(ring | {"y": [trial.split.cost]})
        if trial.on_curve:
            savings.append(ring | {"y": [saved[trial.phases - 1]]})
        if trial.held_out:
            dotted = {"line": {"color": colour(index), "dash": "dot"}, "mode": "lines", "showlegend": False}
            costs.append(look | dotted | {"y": trial.held_out, "name": f"{name}, held out"})
    drawn = [value for trace in savings for value in trace["y"] if value] or [1.0]
    logarithmic = _logarithmic(min(drawn), max(drawn))
    legend = _LEGEND if len(trials) > 1 else {}
    return {
        "curve-cost": {"data": costs, "layout": layout("phases, C", title, "Cost", 380, **legend)},
        "curve-drop": {
            "data": savings,
            "layout": layout("phases, C", "", "Drop per added phase", 380, yaxis=logarithmic, **legend),
        },
    }


def evidence_chart(count: Count, name: str = "") -> Chart:
    """The evidence for each cut that was tested, at its place."""
    traces = [
        {
            "x": [cut.place for cut in cuts],
            "y": [max(cut.evidence, _LEAST_EVIDENCE) for cut in cuts],
            "customdata": [cut.evidence for cut in cuts],
            "name": title,
            "mode": "markers",
            "marker": {"size": size, "color": shade},
            "hovertemplate": "after sample %{x}: %{customdata:.2f} times what is needed<extra></extra>",
        }
        for cuts, title, size, shade in ((count.kept, "kept", 11, colour(0)), (count.dropped, "left out", 7, "#7b8794"))
    ]
    span = [0.5, count.ends[-1] + 0.5]
    traces.append({"x": span, "y": [1, 1], "name": "needed", "mode": "lines", "line": {"color": INK, "dash": "dash"}})
    most = max([cut.evidence for cut in count.kept], default=1)
    axes: dict[str, Any] = {"xaxis": {"range": span}, "yaxis": _logarithmic(_LEAST_EVIDENCE, most)}
    return {"data": traces, "layout": layout("sample", "times what is needed", name, 340, **axes, **_LEGEND)}


def _logarithmic(least: float, most: float) -> dict[str, Any]:
    return {"type": "log", "dtick": 1 if most > 100 * least else "D2", "tickformat": ".1~g"}


def band(x: Floats, low: Floats, high: Floats, name: str, opacity: float) -> list[dict[str, Any]]:
    """Two traces with the space between them filled."""
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "name": name}
    return [edge | {"y": low}, edge | {"y": high, "fill": "tonexty", "fillcolor": f"rgba(31,41,51,{opacity})"}]


def envelope(values: Floats, heads: Ints) -> tuple[Floats, Floats]:
    """The lowest and highest value from each head to the next, so that thinning hides no spike."""
    return np.minimum.reduceat(values, heads), np.maximum.reduceat(values, heads)
