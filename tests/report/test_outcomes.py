"""Outcomes on the pages of `quality` and `monitor`."""

import pandas as pd
import pytest

from tests.report.plant import TAG


def test_a_reader_finds_the_driver_and_the_batch_behind_a_point(read, report):
    reader, rows = read("quality"), pd.read_csv(report("quality") / "predictions.csv").query("phase == 4")
    answer = reader.page.locator("table").first
    assert f"{TAG}temperature higher by 0.07 in phase 2 goes with" in answer.inner_text()
    assert answer.bounding_box()["y"] < 600

    lowest = rows.loc[rows.observed.idxmin()]
    assert reader.point_at(reader.chart("against observed"), lowest.observed, lowest.predicted).startswith(lowest.batch)
    reader.click()
    assert f"titre {lowest.observed:g} g/L; predicted" in reader.page.locator("main").inner_text()

    assert reader.point_at(reader.chart("accuracy by phase"), 0.3, 1).startswith("phase 2, to 40 h")
    name, said = reader.point_at(reader.chart("what goes with it"), 2, 0).split("\n")
    assert (name, float(said.removeprefix("correlation in phase 2: "))) == (
        TAG + "temperature",
        pytest.approx(-0.87, abs=0.05),
    )
    assert {"highest titre (6)", "lowest titre (6)"} <= set(reader.page.locator(".key li").all_inner_texts())
    strokes = (
        reader.chart(TAG + "temperature").locator(".js-line").evaluate_all("all => all.map((one) => one.style.stroke)")
    )
    assert strokes.count("rgb(0, 158, 115)") == 6


def test_the_monitor_gives_each_batchs_forecasts(read):
    page = read("monitor").page
    assert page.locator("table").first.inner_text().count("g/L (doubtful)") == 3
    assert page.locator("table", has_text="after phase").locator("tbody tr").count() == 4
