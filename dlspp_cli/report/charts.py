"""Charts that any page can use.

A trace is plotly's, with two more keys: `tips` has the words for each point, and `batches` the batch that each point
stands for. The page's script escapes and wraps all text, so none is markup, and no name is cut short.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.report.blocks import Chart
from dlspp_cli.report.colours import COLOURS, INK, colour
from dlspp_cli.write.text import Record, readable

LOGARITHMIC = {"type": "log"}
BLUES = [[0, "#f7fbff"], [0.6, "#6baed6"], [1, "#08306b"]]
_SIGNED = [[0, "#b35806"], [0.5, "#f7f7f7"], [1, "#2166ac"]]
_MOST_TICKS = 8


class Points(NamedTuple):
    """A named set of batches, each at one place."""

    name: str
    batches: Sequence[str]
    x: Floats
    y: Floats
    colour: str = COLOURS[0]
    symbol: str = "circle"


def plot(title: str, traces: Sequence[Record], x: str = "", y: str = "", height: int = 300, **layout: Any) -> Chart:
    """Any traces. `x` and `y` are the axes' titles, and `layout` is plotly's."""
    axes = {name: {"title": {"text": text}} | layout.pop(name, {}) for name, text in (("xaxis", x), ("yaxis", y))}
    return Chart(title, {"kind": "plot", "traces": traces, "layout": axes | layout}, height)


def with_spec(chart: Chart, **more: Any) -> Chart:
    return Chart(chart.title, chart.spec | more, chart.height)


def over_time(chart: Chart, marked: bool = True) -> Chart:
    """On the page's time axis and, if `marked`, with its phases and recipe steps."""
    return with_spec(chart, timed=True, marked=marked)


def with_rows(chart: Chart, names: Sequence[str], height: int = 20) -> Chart:
    """The y axis has a row for each name, from the top, at least `height` pixels high."""
    return with_spec(chart, rows=names, rowHeight=height)


def guide(name: str, x: Sequence[float], y: Sequence[float], shade: str = INK) -> Record:
    """A dashed line, such as a limit or the diagonal."""
    line = {"color": shade, "dash": "dash", "width": 1.2}
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip"}


def whole_ticks(most: int) -> Record:
    """For an axis that counts."""
    return {
        "dtick": next(
            step for power in range(12) for size in (1, 2, 5) if most <= _MOST_TICKS * (step := size * 10**power)
        )
    }


def points_chart(
    title: str,
    sets: Sequence[Points],
    x: str = "",
    y: str = "",
    guides: Sequence[Record] = (),
    tips: Mapping[str, str] | None = None,
    **layout: Any,
) -> Chart:
    """A point for each batch. Pointing at it gives its name with its entry in `tips`, or else with its place."""

    def tip(batch: str, at: float, value: float) -> str:
        return f"{batch}\n" + (tips[batch] if tips else f"{x}: {readable(float(at))}\n{y}: {readable(float(value))}")

    size = 8 if sum(len(own.batches) for own in sets) < 300 else 5
    traces = [
        {
            "name": own.name,
            "x": own.x,
            "y": own.y,
            "mode": "markers",
            "marker": {"color": own.colour, "symbol": own.symbol, "size": size, "opacity": 0.8},
            "batches": own.batches,
            "tips": list(map(tip, own.batches, own.x, own.y)),
        }
        for own in sets
        if len(own.batches)
    ]
    return plot(title, [*guides, *traces], x, y, **{"height": 340} | layout)


def bar_chart(title: str, names: Sequence[str], values: Sequence[float], x: str = "", **layout: Any) -> Chart:
    """A bar in a row for each name."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": np.array(values, dtype=np.float64),
        "marker": {"color": colour(0, 0.8)},
        "tips": [f"{name}\n{x}: {readable(float(value))}" for name, value in zip(names, values, strict=True)],
    }
    return with_rows(plot(title, [bars], x, **layout), names, 26)


def heat_map(
    title: str, rows: Sequence[str], columns: Sequence[str], values: Floats, x: str = "phase", per_tick: int = 1
) -> Chart:
    """`values` is rows × columns, in one colour or, if any is negative, in two.

    The x axis numbers the columns from 1, `per_tick` of them at a time. `columns` has the words for each.
    """
    signed, ticks = bool((values < 0).any()), len(columns) // per_tick
    cells = {
        "type": "heatmap",
        "x": (np.arange(len(columns) + 1) / per_tick) + 0.5,
        "z": values,
        "colorscale": _SIGNED if signed else BLUES,
        **({"zmid": 0} if signed else {}),
        "colorbar": {"thickness": 10, "lenmode": "pixels", "len": 110, "y": 1, "yanchor": "top"},
        "xgap": 1,
        "ygap": 1,
        "tips": {"rows": rows, "columns": columns},
    }
    dividers = [
        {"type": "line", "yref": "paper", "x0": edge, "x1": edge, "y0": 0, "y1": 1, "line": {"color": INK, "width": 1}}
        for edge in (np.arange(1.5, ticks).tolist() if per_tick > 1 else [])
    ]
    chart = plot(title, [cells], x, xaxis=whole_ticks(ticks) | {"showgrid": False}, shapes=dividers)
    return with_rows(chart, rows, max(20, 120 // len(rows)))
