"""A chart for each variable over time, with the phases shaded. Their size does not grow with the data."""

import numpy as np

from dlspp_cli.data.phases import even_windows, spans
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.report.charts import band, envelope
from dlspp_cli.report.page import Chart
from dlspp_cli.report.style import INK, colour, label, layout, phase_shapes, titled

MOST_CHARTS = 120
_BATCH_POINTS = 400
_SERIES_POINTS = 150_000  # over all the columns
_MOST_BATCHES = 6


def batch_charts(partition: Partition) -> dict[str, Chart]:
    """The range of all batches, their mean, and a few of them."""
    batches, cube, cells = partition.aligned.batches, partition.aligned.cube, partition.statistics.cells
    heads, _ = even_windows(cube.samples, _BATCH_POINTS)
    shown, _ = even_windows(cube.batches, _MOST_BATCHES)
    examples, x = cube.load(shown)[:, :, heads], heads.astype(np.float64) + 1
    charts = {}
    for variable, (name, unit) in enumerate(zip(batches.variables[:MOST_CHARTS], batches.units, strict=False)):
        low, high = envelope(cells.low[variable], heads)[0], envelope(cells.high[variable], heads)[1]
        traces = band(x, low, high, "range", 0.13)
        thin = {"x": x, "mode": "lines", "line": {"width": 0.8, "color": colour(0, 0.55)}}
        traces += [
            thin | {"y": values[variable], "name": label(batches.names[i])}
            for i, values in zip(shown, examples, strict=True)
        ]
        traces.append({"x": x, "y": cells.mean[variable, heads], "name": "mean", "line": {"width": 1.8, "color": INK}})
        frame = layout("sample", "", titled(name, unit), 240, shapes=phase_shapes(partition.ends))
        charts[f"variable-{variable + 1}"] = {"data": traces, "layout": frame}
    return charts


def series_charts(segments: Segments) -> dict[str, Chart]:
    """The data, and the approximation as one straight piece for each segment."""
    series, ends = segments.series, segments.split.ends
    values, shown = series.load(0).values, series.variables[:MOST_CHARTS]
    heads, _ = even_windows(len(values), min(_SERIES_POINTS // len(shown), 4000))
    corners = np.array([(start, end - 1, end - 1) for start, end in spans(ends)]).ravel()
    breaks = np.tile([0.0, 0.0, np.nan], len(ends))
    charts = {}
    for column, (name, unit) in enumerate(zip(shown, series.units, strict=False)):
        x, y = heads + 1.0, values[:, column]
        if len(heads) < len(values):
            x, y = x.repeat(2), np.column_stack(envelope(y, heads)).ravel()
        fitted = segments.approximation[corners, column] + breaks
        traces = [
            {"x": x, "y": y, "name": "data", "mode": "lines", "line": {"width": 1, "color": "#7b8794"}},
            {"x": corners + 1, "y": fitted, "name": "fit", "mode": "lines+markers", "marker": {"size": 3}}
            | {"line": {"width": 2.5, "color": colour(5)}},
        ]
        frame = layout("sample", "", titled(name, unit), 360 if len(shown) < 3 else 240, shapes=phase_shapes(ends))
        charts[f"variable-{column + 1}"] = {"data": traces, "layout": frame}
    return charts
