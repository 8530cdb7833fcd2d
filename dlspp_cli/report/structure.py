"""The charts that show why the boundaries are where they are."""

from collections import Counter

import numpy as np

from dlspp_cli.costs.q import QCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.changes import Explanation
from dlspp_cli.explain.stability import Stability
from dlspp_cli.explain.structure import similarity_map
from dlspp_cli.report.blocks import Chart
from dlspp_cli.report.charts import BLUES, heat_map, over_time, plot
from dlspp_cli.report.colours import INK, colour
from dlspp_cli.report.time_axis import TimeAxis


def similarity_chart(cost: QCost, ends: Ends, axis: TimeAxis) -> Chart:
    """Time against time: phases show as dark squares along the diagonal."""
    middles, similarity = similarity_map(cost)
    times = np.interp(middles - 1, np.arange(len(axis.times)), axis.times)
    words = list(map(axis.text, times))
    cells = {
        "type": "heatmap",
        "x": times,
        "y": times,
        "z": similarity.round(3),
        "zmax": 1,
        "zmin": float(similarity.min()),
        "colorscale": BLUES,
        "colorbar": {"thickness": 10},
        "tips": {"rows": words, "columns": words},
    }
    squares = [
        {"type": "rect", "x0": phase["from"], "x1": phase["to"], "y0": phase["from"], "y1": phase["to"]}
        | {"line": {"color": colour(1), "width": 2}, "name": "phase", "showlegend": not place}
        for place, phase in enumerate(axis.stretches(ends))
    ]
    side = {"range": axis.edges[[0, -1]], "showgrid": False}
    return plot(
        "Likeness of any two times", [cells], axis.title, axis.title, 420, shapes=squares, xaxis=side, yaxis=side
    )


def loadings_chart(explanation: Explanation) -> Chart:
    """Variables against each phase's components."""
    structures = explanation.structures
    components = len(structures[0].loadings)
    columns = [f"phase {phase + 1}, component {a + 1}" for phase in range(len(structures)) for a in range(components)]
    loadings = np.concatenate([structure.loadings for structure in structures]).T.round(3)
    return heat_map(
        "Loadings of each phase's components", explanation.variables, columns, loadings, per_tick=components
    )


def stability_chart(stability: Stability, axis: TimeAxis) -> Chart:
    """Where the resamples put their boundaries."""
    counts = Counter(end for resample in stability.resamples for end in resample[:-1])
    shares = {end: count / len(stability.resamples) for end, count in counts.items()}
    bars = {
        "type": "bar",
        "name": "boundaries of the resamples",
        "x": [axis.edges[end] for end in shares],
        "y": list(shares.values()),
        "width": axis.tick,
        "marker": {"color": INK, "line": {"color": INK, "width": 1}},
        "tips": [f"{axis.text(axis.start_of(end))}\n{share:.0%} of the resamples" for end, share in shares.items()],
    }
    return over_time(plot("Where resamples put their boundaries", [bars], y="resamples", yaxis={"tickformat": ".0%"}))
