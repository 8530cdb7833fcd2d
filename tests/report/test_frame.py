"""A new page needs only the frame's blocks."""

import numpy as np

from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.pipeline.history import load_history
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.report.batches.history import history_library
from dlspp_cli.report.blocks import Gallery, PickedBatch, Section
from dlspp_cli.report.charts import Points, bar_chart, guide, heat_map, points_chart
from dlspp_cli.report.colours import GREEN, ORANGE
from dlspp_cli.report.page import Page
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import Lines, trajectories
from dlspp_cli.review.settings import ScreenSettings
from tests.support import SAMPLES


def test_a_page_of_points_bars_a_heat_map_and_two_sets_of_batches(read, tmp_path):
    history = load_history([str(SAMPLES / "fermenter.csv")], ReadSettings(), AlignSettings(), ScreenSettings())
    axis, names, ends = TimeAxis.of_aligned(history.normal, 2), history.normal.batches.names, (80, 160)
    library, observed = history_library(history, axis), np.arange(40.0)
    diagonal = guide("exact", [0, 40], [0, 40])
    charts = [
        points_chart("Predictions", [Points("batches", names, observed, observed + 3)], "seen", "said", [diagonal]),
        bar_chart("Accuracy", ["phase 1", "phase 2"], [0.25, 0.75], "share"),
        heat_map("Drivers", ["pH", "feed"], ["phase 1", "phase 2"], np.array([[0.5, -0.25], [np.nan, 1.0]])),
    ]
    sets = [Lines("best", names[:3], GREEN), Lines("worst", names[-2:], ORANGE)]
    sections = [Section("Fit", Gallery(charts)), Section("Why", PickedBatch(), trajectories(library, sets, ["pH"]))]
    page = Page("Yield", "It can be told.", sections, axis=axis, marks=marks(axis, ends), library=library)
    (tmp_path / "report.html").write_text(page.html(), encoding="utf-8")

    reader = read(tmp_path)
    assert reader.point_at(reader.chart("Predictions"), 9, 12) == "F010\nseen: 9\nsaid: 12"
    assert reader.point_at(reader.chart("Accuracy"), 0.5, 1) == "phase 2\nshare: 0.75"
    assert reader.point_at(reader.chart("Drivers"), 2, 0) == "pH\nphase 2: -0.25"
    assert {"best (3)", "worst (2)"} <= set(reader.page.locator(".gallery-head .key li").all_inner_texts())
    strokes = reader.chart("pH").locator(".js-line").evaluate_all("lines => lines.map((line) => line.style.stroke)")
    assert (strokes.count("rgb(0, 158, 115)"), strokes.count("rgb(213, 94, 0)")) == (3, 2)
