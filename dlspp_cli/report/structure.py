"""The charts that show why the boundaries are where they are."""

from collections import Counter
from typing import Any

import numpy as np

from dlspp_cli.costs.q import QCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.changes import Explanation
from dlspp_cli.explain.stability import Stability
from dlspp_cli.explain.structure import similarity_map
from dlspp_cli.report.page import Chart
from dlspp_cli.report.style import INK, label, layout, phase_shapes


def similarity_chart(cost: QCost, ends: Ends) -> Chart:
    """Time against time: phases show as dark squares along the diagonal."""
    middles, similarity = similarity_map(cost)
    heatmap = {
        "type": "heatmap",
        "x": middles,
        "y": middles,
        "z": similarity.round(3),
        "zmax": 1,
        "zmin": float(similarity.min()),
        "colorscale": [[0, "#f7fbff"], [0.6, "#6baed6"], [1, "#08306b"]],
        "colorbar": {"thickness": 12},
        "hovertemplate": "samples %{x:.0f} and %{y:.0f}: %{z:.2f}<extra></extra>",
    }
    squares = [
        {"type": "rect", "x0": band["x0"], "x1": band["x1"], "y0": band["x0"], "y1": band["x1"]}
        | {"line": {"color": "#e69f00", "width": 2}}
        for band in phase_shapes(ends)
    ]
    square = {"range": [0.5, cost.samples + 0.5], "constrain": "domain", "showgrid": False}
    axes = {"xaxis": square, "yaxis": square | {"scaleanchor": "x"}}
    return {"data": [heatmap], "layout": layout("sample", "sample", "", 560, shapes=squares, **axes)}


def loadings_chart(explanation: Explanation) -> Chart:
    """Variables against each phase's components."""
    structures, variables = explanation.structures, explanation.variables
    components = len(structures[0].loadings)
    columns = [(f"phase {phase + 1}", f"PC{a + 1}") for phase in range(len(structures)) for a in range(components)]
    heatmap = {
        "type": "heatmap",
        "x": list(zip(*columns, strict=True)),
        "z": np.concatenate([structure.loadings for structure in structures]).T.round(3),
        "zmid": 0,
        "colorscale": [[0, "#b35806"], [0.5, "#f7f7f7"], [1, "#2166ac"]],
        "colorbar": {"thickness": 12},
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{y}: %{z:.2f}<extra></extra>",
    }
    names = {"tickvals": list(range(len(variables))), "ticktext": [label(name, 36) for name in variables]}
    axes: dict[str, Any] = {"yaxis": names | {"autorange": "reversed", "showgrid": False}, "xaxis": {"showgrid": False}}
    return {"data": [heatmap], "layout": layout("", height=110 + 20 * max(len(variables), 5), **axes)}


def stability_chart(stability: Stability, ends: Ends) -> Chart:
    """Where the resamples put their boundaries."""
    counts = Counter(end for resample in stability.resamples for end in resample[:-1])
    bars = {
        "type": "bar",
        "x": list(counts),
        "y": [count / len(stability.resamples) for count in counts.values()],
        "width": 1,
        "marker": {"color": INK, "line": {"color": INK, "width": 1}},
        "hovertemplate": "after sample %{x}: %{y:.0%}<extra></extra>",
    }
    axes: dict[str, Any] = {"yaxis": {"tickformat": ".0%"}, "xaxis": {"range": [0.5, ends[-1] + 0.5]}}
    return {"data": [bars], "layout": layout("sample", "resamples", shapes=phase_shapes(ends), **axes)}
