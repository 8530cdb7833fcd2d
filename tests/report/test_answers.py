"""Each page gives its answer first, in words and in the plant's time, and shows the batch and the cause."""

import json
import re

import pytest

from tests.report.plant import (
    CUT_SHORT,
    FEED_DRIFT,
    NEW_NORMAL,
    OXYGEN_STUCK,
    PH_OFFSET,
    SPIKE,
    SPIKED,
    STEPS,
    TAG,
    lot,
)
from tests.support import SAMPLES, run


def on_first_screen(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"] < locator.page.viewport_size["height"]


def column(table, heading):
    place = [text.strip() for text in table.locator("th").all_text_contents()].index(heading)
    return table.locator(f"tbody tr:visible td:nth-child({place + 1})").all_inner_texts()


def terms(holder):
    return set(holder.locator("dt").all_text_contents())


def test_a_partition_opens_with_its_phases_and_what_was_left_out(read):
    reader = read("partition")
    page, timeline = reader.page, reader.chart("Phases over time")
    page.evaluate("scrollTo(0, 0)")
    assert "with changes at about 18, 40 and 68 h" in page.locator(".lead").inner_text()
    cautions = page.get_by_label("Keep in mind")
    assert all(name in cautions.inner_text() for name in (CUT_SHORT, PH_OFFSET, FEED_DRIFT, OXYGEN_STUCK))
    assert on_first_screen(cautions) and on_first_screen(timeline)
    assert timeline.locator(".xtitle").text_content() == "time [h]"
    # One batch has a stray HOLD, which is no part of the recipe.
    assert timeline.locator(".bartext").all_text_contents() == ["1", "2", "3", "4", *STEPS]
    assert reader.point_at(timeline, 30, 0) == "phase 2\n18 to 40 h"
    assert column(page.locator("table").first, "from [h]") == ["0", "18", "40", "68"]
    assert terms(page.locator("section", has_text="G = ")) >= {"G", "A", "d", "explained", "cost", "strength"}
    remedies = page.locator("#notes .quiet").all_text_contents()
    assert remedies and not any(remedy.startswith("--") for remedy in remedies)


def test_a_spike_gives_its_batch_which_can_then_be_followed(read):
    reader = read("partition")
    page, agitation = reader.page, reader.chart(TAG + "agitation")
    words = reader.point_at(agitation, *SPIKE).split("\n")
    assert words[:3] == [SPIKED, f"{TAG}agitation: 905", "50 h, phase 3, step production"]
    assert {"phase 3", "step production"} <= set(agitation.locator("svg text").all_text_contents())
    reader.click()
    assert page.get_by_label("Find a batch").input_value() == SPIKED
    assert SPIKED in reader.chart(TAG + "pH").locator("figcaption").inner_text()

    reader.search("f042")
    assert page.locator("#batch").inner_text() == f"{PH_OFFSET}: set aside as abnormal: {TAG}pH high"
    titles = [reader.chart(TAG + name).locator(".title").inner_text() for name in ("temperature", "offgas_co2")]
    assert titles == [f"{TAG}temperature {PH_OFFSET}", f"{TAG}offgas_co2 {PH_OFFSET}"]
    reader.search(CUT_SHORT)
    assert "drawn as it was recorded" in page.locator("#batch").inner_text()
    assert CUT_SHORT in reader.chart(TAG + "pH").locator("figcaption").inner_text()
    reader.search("no such lot")
    assert page.locator("#finder output").inner_text() == "No batch has that in its name."

    agitation.get_by_label("Enlarge").click()
    reader.settle()
    enlarged = page.locator("dialog figure")
    assert enlarged.locator("svg").first.bounding_box()["width"] > 3 * agitation.bounding_box()["width"]
    assert reader.point_at(enlarged, *SPIKE).startswith(SPIKED)
    page.keyboard.press("Escape")
    enlarged.wait_for(state="detached")


def test_the_monitor_is_a_table_that_sorts_and_opens_any_batch(read):
    reader = read("monitor")
    page = reader.page
    table, card = page.locator("table").first, page.locator("#batch")
    worst, *_, last = column(table, "batch")
    severities = [float(text) for text in column(table, "severity")[:3]]
    assert last == NEW_NORMAL and severities == sorted(severities, reverse=True)
    assert on_first_screen(table) and f"The worst is {worst}" in page.locator("header").inner_text()
    assert terms(page.locator("#section-1")) >= {"severity", "onset", "stuck", *filter(None, column(table, "kind"))}
    assert card.locator("h3").inner_text().startswith(f"{worst}: ")
    onsets = dict(
        zip(column(table, "batch")[:3], (float(text.split()[0]) for text in column(table, "onset")[:3]), strict=True)
    )
    for falling in (False, True):
        table.get_by_role("button", name="onset").click()
        assert column(table, "batch") == [*sorted(onsets, key=onsets.get, reverse=falling), NEW_NORMAL]

    # The offset begins with the batch's 60th row, and the batch on day 164.
    table.get_by_role("link", name=PH_OFFSET).click()
    assert on_first_screen(card)
    assert column(card, "onset")[0].split() == ["29.5", "h", "(2024-06-14", "05:30:00)"]
    assert column(card, "causes")[0].startswith(f"{TAG}pH stepped up")
    cause = reader.chart(TAG)
    assert cause.locator(".title").inner_text() == f"{TAG}pH {PH_OFFSET}"
    shapes = cause.locator(".plot").first.evaluate("plot => plot.layout.shapes")
    assert [shape["x0"] for shape in shapes if shape.get("name") == "onset"] == [29.5]
    assert {"onset", "alarm raised"} <= set(page.locator(".gallery-head .key li").all_inner_texts())

    reader.search(NEW_NORMAL)
    assert card.locator("h3").inner_text() == f"{NEW_NORMAL}: normal, no alarm"
    page.get_by_label("Find a chart by name").fill("jacket")
    words = reader.point_at(reader.chart(TAG), 0, 35.01).split("\n")
    assert words == [NEW_NORMAL, f"{TAG}jacket_temperature: 35.01", "0 h, phase 1, step growth", "2024-06-09 00:00"]
    for title in ("Alarm level", "T²", "Q ", "Combined index"):
        assert reader.chart(title).locator(".ytick text").count() >= 3


def test_the_review_has_a_point_for_each_batch_that_opens_it(read, report):
    reader = read("review")
    page, table = reader.page, reader.page.locator("table").first
    judged = json.loads((report("review") / "review.json").read_text(encoding="utf-8"))["batches"]
    scores = {batch["batch"]: batch["score"] for batch in judged}
    assert column(table, "batch") == sorted(
        (name for name in scores if scores[name] > 1), key=lambda name: -scores[name]
    )
    assert {CUT_SHORT, PH_OFFSET, FEED_DRIFT, OXYGEN_STUCK} <= set(column(table, "batch"))
    assert "sample" not in table.inner_text()
    assert reader.chart("Map of the batches").locator(".point").count() == 43 + 1  # and the ring of the open batch

    assert reader.point_at(reader.chart("Score of each batch"), 42, scores[FEED_DRIFT]).startswith(
        f"{FEED_DRIFT}\nabnormal"
    )
    reader.click()
    assert page.locator("#batch h3").inner_text().startswith(f"{FEED_DRIFT}: abnormal")
    assert on_first_screen(page.locator("#batch"))
    assert reader.chart(TAG).locator(".title").inner_text() == f"{TAG}feed_rate {FEED_DRIFT}"

    reader.search(lot(23))
    assert page.locator("tr.picked:visible a").first.inner_text() == lot(23)
    assert lot(23) in reader.chart("Map of the batches").locator(".key").inner_text()
    page.get_by_role("button", name="Show all").first.click()
    assert len(column(table, "batch")) == 44


def test_the_review_draws_durations_in_the_order_of_production(read, tmp_path):
    assert run("review", SAMPLES / "export.csv", "-o", tmp_path).code == 0
    reader = read(tmp_path)
    lines = (SAMPLES / "export.csv").read_text(encoding="utf-8").splitlines()
    first = lines[4].split(";")[0]
    hours = (sum(line.startswith(f"{first};") for line in lines) - 1) / 2
    words = reader.point_at(reader.chart("Duration of the whole batch"), 1, hours)
    assert words == f"{first}\nDuration of the whole batch: {hours:g} h"


def test_segments_open_with_their_chart_and_list_their_levels(read):
    reader = read("segment")
    page, flow = reader.page, reader.page.locator("figure").first
    reader.settle()
    assert on_first_screen(flow) and flow.bounding_box()["y"] < page.locator("table").first.bounding_box()["y"]
    assert {"06:00Mar 4, 2024", "12:00", "segment 2"} <= set(flow.locator("svg text").all_text_contents())
    levels = column(page.locator("table").first, "fitted level of flow")
    assert list(map(float, levels)) == pytest.approx([12, 18.5, 15, 21], abs=0.15)
    assert reader.point_at(reader.chart("Drop per added segment"), 4, 682).endswith("drop: 682.1")
    reader.see_all()
    assert not re.search(r"(?<!max-)phase", page.locator("main").inner_text())
