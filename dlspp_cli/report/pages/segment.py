"""The page of `segment`."""

import numpy as np

from dlspp_cli.data.phases import even_windows, spans
from dlspp_cli.maths.arrays import Ints
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.report.blocks import Chart, Gallery, Section, Table, Terms
from dlspp_cli.report.charts import over_time, plot
from dlspp_cli.report.choice import count_section, unclear_notes
from dlspp_cli.report.colours import GREY, ORANGE
from dlspp_cli.report.page import Page
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import titled
from dlspp_cli.runtime.notes import Note, counted
from dlspp_cli.write import summary
from dlspp_cli.write.descriptions import rounded
from dlspp_cli.write.text import ColumnLists

#: The data is drawn in at most this many windows: over all the columns, and in one.
_ALL_WINDOWS, _MOST_WINDOWS, _FEWEST_WINDOWS = 200_000, 4000, 50
#: Up to this many columns have wide charts, and their levels in the table of segments.
_FEW = 3
_LEVELS = {"fitted level": "the value of the segment's fit; for a sloping fit, at its start and at its end"}


def segment_page(segments: Segments, source: str, command: str) -> str:
    found, series = segments.split, segments.series
    axis, few = TimeAxis.of_series(series), len(series.variables) <= _FEW
    windows = int(np.clip(_ALL_WINDOWS // len(series.variables), _FEWEST_WINDOWS, _MOST_WINDOWS))
    order = list(range(len(series.variables))) if few else _best_fitted_first(segments)
    charts = [_chart(segments, column, axis, windows, 320 if len(order) == 1 else 230) for column in order]
    table, levels = summary.segment_summary(segments), _levels(segments, order)
    last = {name: table.pop(name) for name in ("what happens", "samples", "cost")}
    table |= {f"fitted level of {name}": cells for name, cells in levels.items() if few} | last
    reasons, cost = summary.reason_lines(found.reasons, phases=found.phases), summary.cost_line(found, "Total cost")
    sections = [
        Section("", Gallery(charts, "full" if few else "small", alike=True, shown=6)),
        Section("Segments", Table(table, _LEVELS if few else {}), cost, Terms.of(*["L"] * ("L = " in cost))),
        None if few else Section("Fitted levels", Table(_by_column(levels), _LEVELS)),
        Section("Boundaries", Table(_changes(segments))) if len(found.ends) > 1 else None,
        count_section(found, reasons, axis, "total cost", "segment"),
    ]
    return Page(
        f"{counted(len(found.ends), 'segment')} in {source}",
        summary.segments_headline(segments),
        sections,
        notes=[*segments.notes, *unclear_notes(found, "segment"), *_thinning_notes(series.lengths[0], windows)],
        command=command,
        axis=axis,
        marks=marks(axis, found.ends, word="segment"),
    ).html()


def _best_fitted_first(segments: Segments) -> list[int]:
    """Those columns show the segments best."""
    moves = segments.approximation.std(axis=0) / segments.scales
    return sorted(range(len(moves)), key=lambda column: -moves[column])


def _chart(segments: Segments, column: int, axis: TimeAxis, windows: int, height: int) -> Chart:
    """The data, and the fit as one straight piece for each segment."""
    series, ends = segments.series, segments.split.ends
    values = series.load(0).values[:, column]
    kept = _extremes(values, windows)
    corners = np.array([(start, end - 1, end - 1) for start, end in spans(ends)]).ravel()
    fitted = segments.approximation[corners, column] + np.tile([0.0, 0.0, np.nan], len(ends))
    traces = [
        {
            "name": "data",
            "x": axis.times[kept],
            "y": values[kept],
            "mode": "lines",
            "line": {"width": 1, "color": GREY},
        },
        {"name": "fit", "x": axis.times[corners], "y": fitted, "mode": "lines+markers"}
        | {"line": {"width": 2.5, "color": ORANGE}, "marker": {"size": 3, "color": ORANGE}},
    ]
    return over_time(plot(titled(series.variables[column], series.units[column]), traces, height=height))


def _extremes(values: np.ndarray, windows: int) -> Ints:
    """The samples with the lowest and the highest value of each window, so that thinning hides no spike."""
    if len(values) <= 2 * windows:
        return np.arange(len(values))
    starts, ends = even_windows(len(values), windows)
    samples = np.minimum(starts[:, None] + np.arange((ends - starts).max()), ends[:, None] - 1)
    return np.unique(starts + np.array([values[samples].argmin(axis=1), values[samples].argmax(axis=1)]))


def _thinning_notes(samples: int, windows: int) -> list[Note]:
    message = (
        f"To stay small, this page draws the lowest and the highest of about every {samples / windows:,.0f} samples."
    )
    return [Note("thinned", "changed", message)] if samples > 2 * windows else []


def _levels(segments: Segments, order: list[int]) -> ColumnLists:
    """Each column's fit in each segment, with the digits that its noise leaves meaningful."""
    series, fitted, levels = segments.series, segments.approximation, {}
    noise = (series.load(0).values - fitted).std(axis=0)
    for column in order:
        finest = noise[column] / 10 or float(np.abs(fitted[:, column]).max()) / 1e4
        ends = (
            [rounded(fitted[row, column], finest) for row in (start, end - 1)]
            for start, end in spans(segments.split.ends)
        )
        levels[titled(series.variables[column], series.units[column])] = [
            " → ".join(dict.fromkeys(both)) for both in ends
        ]
    return levels


def _by_column(levels: ColumnLists) -> ColumnLists:
    by_segment = enumerate(zip(*levels.values(), strict=True), 1)
    return {"column": list(levels), **{f"segment {number}": list(cells) for number, cells in by_segment}}


def _changes(segments: Segments) -> ColumnLists:
    table = summary.segment_changes(segments)
    ends, changes = table.pop("boundary"), table.pop("what changes")
    first: ColumnLists = {"boundary": [f"{number} → {number + 1}" for number in range(1, len(ends) + 1)]}
    if starts := summary.segment_summary(segments).get("from"):
        first["at"] = starts[1:]
    return first | {"what changes": changes} | table | {"after sample": ends}
