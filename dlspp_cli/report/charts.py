"""The charts of partitions and cost curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.report.page import Chart
from dlspp_cli.report.style import INK, colour, label, layout
from dlspp_cli.write.tables import drops

_LEGEND = {"showlegend": True, "legend": {"orientation": "h", "y": -0.22}}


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
    """The cost against C, and what each added phase saves. A ring marks the chosen C."""
    costs: list[dict[str, Any]] = []
    savings: list[dict[str, Any]] = []
    for index, (trial, name) in enumerate(zip(trials, names, strict=True)):
        look = {"x0": 1, "dx": 1, "name": name, "legendgroup": name, "mode": "lines+markers"}
        line = {"line": {"color": colour(index)}, "marker": {"size": 5}}
        saved = [drop if drop and drop > 0 else None for drop in drops(trial.curve.costs)]
        for traces, values in ((costs, trial.curve.costs), (savings, saved)):
            traces.append(look | line | {"y": values})
            if trial.phases <= len(values):
                ring = {"symbol": "circle-open", "size": 14, "color": colour(index), "line": {"width": 2}}
                traces.append(look | {"x0": trial.phases, "y": [values[trial.phases - 1]], "marker": ring})
                traces[-1] |= {"mode": "markers", "showlegend": False, "hoverinfo": "skip"}
        if trial.held_out:
            dotted = {"line": {"color": colour(index), "dash": "dot"}, "mode": "lines", "showlegend": False}
            costs.append(look | dotted | {"y": trial.held_out, "name": f"{name}, held out"})
    drawn = [value for trace in savings for value in trace["y"] if value] or [1.0]
    logarithmic = {"type": "log", "dtick": 1 if max(drawn) > 100 * min(drawn) else "D2", "tickformat": ".1~g"}
    legend = _LEGEND if len(trials) > 1 else {}
    return {
        "curve-cost": {"data": costs, "layout": layout("phases, C", title, "Cost", 380, **legend)},
        "curve-drop": {
            "data": savings,
            "layout": layout("phases, C", "", "Drop per added phase", 380, yaxis=logarithmic, **legend),
        },
    }


def band(x: Floats, low: Floats, high: Floats, name: str, opacity: float) -> list[dict[str, Any]]:
    """Two traces with the space between them filled."""
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "name": name}
    return [edge | {"y": low}, edge | {"y": high, "fill": "tonexty", "fillcolor": f"rgba(31,41,51,{opacity})"}]


def envelope(values: Floats, heads: Ints) -> tuple[Floats, Floats]:
    """The lowest and highest value from each head to the next, so that thinning hides no spike."""
    return np.minimum.reduceat(values, heads), np.maximum.reduceat(values, heads)
