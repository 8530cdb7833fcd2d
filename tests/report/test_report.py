"""The reports in a real browser with no network, and users' text wherever it is shown."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.processes import generate
from tests.support import SAMPLES, run

NAMES = ["<script>alert(1)</script>", "=1+1", "温度", "[bold red]x[/]", "\x1b[2Jwipe", "<b>%{x}</b>"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def opened(browser, folder):
    """The page, once every chart is drawn. Any error, dialog or request fails the test."""
    page, trouble = browser.new_context(offline=True).new_page(), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
    page.goto((folder / "report.html").as_uri())
    page.wait_for_selector("body[data-drawn]", timeout=120_000)
    drawn = page.locator(".chart").filter(has=page.locator(".plot .trace, .plot .hm, .overplot .trace, .overplot .hm"))
    assert drawn.count() == page.locator(".chart").count() > 0
    assert not trouble
    return page


@pytest.mark.parametrize(
    ("command", "charts"),
    [
        (["partition", SAMPLES / "export.csv", "--bootstrap", 5], 15),
        (["partition", SAMPLES / "fermenter.npz", "--cost", "line", "-C", 1], 11),
        (["elbow", SAMPLES / "fermenter.npz"], 4),
        (["segment", SAMPLES / "flow.csv"], 4),
    ],
)
def test_every_chart_is_drawn(browser, tmp_path, command, charts):
    assert run(*command, "-o", tmp_path).code == 0
    page = opened(browser, tmp_path)
    assert page.locator(".chart").count() == charts
    assert page.locator("pre").inner_text().startswith("dlspp ")


@pytest.mark.parametrize(("kind", "magic"), [("SVG", b"<svg"), ("PNG", b"\x89PNG")])
def test_charts_export(browser, tmp_path, kind, magic):
    run("segment", SAMPLES / "flow.csv", "-o", tmp_path)
    page = opened(browser, tmp_path)
    page.hover("#curve-cost")
    with page.expect_download() as download:
        page.click(f"#curve-cost [data-title='Save as {kind}']")
    assert download.value.path().read_bytes().startswith(magic)


@pytest.fixture
def hostile(tmp_path):
    np.savez(path := tmp_path / "<i>data.npz", X=generate(0, 6, 6, 60, 2).values, variables=NAMES, batches=NAMES)
    return path


def test_names_stay_text_in_the_report(browser, hostile, tmp_path):
    run("partition", hostile, "-C", 2, "-o", tmp_path)
    page = opened(browser, tmp_path)
    titles = page.locator("[id^=variable-] .gtitle").all_text_contents()
    assert [title for title in titles if "wipe" not in title] == [name for name in NAMES if "wipe" not in name]
    assert any(name in page.locator("table").first.inner_text() for name in (NAMES[0], NAMES[5]))
    assert page.locator("h1").inner_text() == "2 phases in <i>data.npz"


def test_names_stay_text_in_the_terminal_and_in_csv(hostile, tmp_path):
    for kept in (NAMES[3:5], NAMES[:2]):
        shown = run("partition", hostile, "-C", 1, "--variables", ",".join(kept), "--format", "table", "-o", tmp_path)
        assert all(name.replace("\x1b", "") in shown.out for name in kept)
        assert "\x1b" not in shown.out + shown.err
    assert "'=1+1" in set(pd.read_csv(tmp_path / "batch_phases.csv")["batch"])


def test_the_report_does_not_grow_with_the_data(tmp_path):
    sizes = []
    for batches, samples in ((10, 500), (60, 3000)):
        np.save(path := tmp_path / "data.npy", generate(0, batches, 5, samples, 3).values)
        run("partition", path, "-C", 3, "-A", 1, "-d", 0, "-o", tmp_path)
        sizes.append((tmp_path / "report.html").stat().st_size)
    assert sizes[1] < 1.02 * sizes[0]


def test_the_review_links_each_abnormal_batch_to_its_charts(browser, tmp_path):
    assert run("review", SAMPLES / "fermenter.csv", SAMPLES / "faulty.csv", "-o", tmp_path).code == 0
    page = opened(browser, tmp_path)
    page.get_by_role("link", name="feed_drift").click()
    assert page.locator("select").first.locator("option:checked").inner_text().startswith("feed_drift")
