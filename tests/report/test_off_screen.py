"""The pages on a phone, on paper and in saved pictures."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.browser import PHONE
from tests.report.plant import OXYGEN_STUCK, SPIKE, SPIKED, TAG

COMMANDS = ["partition", "elbow", "segment", "review", "quality", "monitor"]
#: A4 less its margins, in pixels.
PAPER_WIDTH = 703

#: What lies outside its chart or the page, is too small to read, or runs into another label.
FLAWS = """(width) => {
  const box = (node) => node.getBoundingClientRect();
  const flaws = [...document.querySelectorAll("td, figure, .key li")]
    .filter((node) => box(node).right - box(document.querySelector("main")).left > width + 1)
    .map((node) => `off the page: ${node.textContent}`);
  for (const figure of [...document.querySelectorAll("figure")].filter((figure) => box(figure).width)) {
    const title = figure.querySelector(".title").textContent;
    if (!figure.querySelector(".trace, .hm")) flaws.push(`not drawn: ${title}`);
    const labels = [...figure.querySelectorAll("svg text")].filter((text) => box(text).width);
    labels.forEach((label, place) => {
      const [own, whole] = [box(label), box(figure.querySelector(".plot"))];
      const inside = own.left >= whole.left - 1 && own.right <= whole.right + 1 && own.bottom <= whole.bottom + 1;
      if (!inside) flaws.push(`clipped in ${title}: ${label.textContent}`);
      if (parseFloat(label.style.fontSize) < 10) flaws.push(`tiny in ${title}: ${label.textContent}`);
      for (const other of labels.slice(0, place)) {
        const across = Math.min(own.right, box(other).right) - Math.max(own.left, box(other).left);
        const down = Math.min(own.bottom, box(other).bottom) - Math.max(own.top, box(other).top);
        if (across > 1 && down > 3) flaws.push(`overlap in ${title}: ${label.textContent}, ${other.textContent}`);
      }
    });
  }
  return flaws;
}"""


def test_a_tap_names_a_spike_and_a_swipe_scrolls_the_page(read):
    reader = read("partition", PHONE)
    agitation = reader.chart(TAG + "agitation")
    assert reader.tap(agitation, *SPIKE).startswith(SPIKED)
    reader.settle()
    before = reader.page.evaluate("scrollY")
    box, devtools = (
        agitation.locator(".nsewdrag").bounding_box(),
        reader.page.context.new_cdp_session(reader.page),
    )
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] - 10
    for kind, up in (("touchStart", 0), ("touchMove", 40), ("touchMove", 90), ("touchMove", 140)):
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    reader.page.wait_for_function(f"scrollY > {before + 80}", timeout=10_000)


@pytest.mark.parametrize("command", COMMANDS)
def test_everything_is_in_view_and_legible_on_a_phone_and_on_paper(read, command, tmp_path):
    reader = read(command, PHONE)
    page = reader.page
    assert reader.see_all().count() >= 4
    assert page.evaluate(FLAWS, PHONE["viewport"]["width"]) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert page.locator("tbody tr:visible td:not(:empty):not(:visible)").count() == 0
    if command == "partition":
        rows = page.locator("figure", has_text="Loadings").locator(".ytick text").all_text_contents()
        assert len(set(rows)) == 8 and TAG + "pH" in rows

    page.evaluate(f"addEventListener('beforeprint', () => (window.flaws = ({FLAWS})({PAPER_WIDTH})))")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    assert page.evaluate("flaws") == []
    if shutil.which("pdftotext"):
        printed = subprocess.run(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], capture_output=True, text=True)
        last_lines = {sheet.strip().splitlines()[-1].strip() for sheet in printed.stdout.split("\f") if sheet.strip()}
        assert len(last_lines) > 1
        assert not last_lines & set(page.locator("h2, h3, figcaption .title").all_inner_texts())


def test_a_saved_chart_stands_alone(read):
    reader = read("monitor")
    reader.page.locator("table").first.get_by_role("link", name=OXYGEN_STUCK).click()
    figure = reader.chart(TAG)
    name, picture = reader.save(figure, "SVG")
    assert name == f"Monitoring-new-csv_{TAG.replace('.', '-')}dissolved-oxygen_{OXYGEN_STUCK}.svg"
    texts = {"".join(text.itertext()) for text in ElementTree.fromstring(picture).findall(".//{*}text")}
    title = f"{TAG}dissolved_oxygen, batch {OXYGEN_STUCK}"
    assert {
        title,
        "Monitoring new.csv",
        "time [h]",
        "phase 3",
        "step production",
        "mean",
        "onset",
        OXYGEN_STUCK,
    } <= texts
    png_name, picture = reader.save(figure, "PNG")
    assert png_name == name.replace(".svg", ".png") and picture.startswith(b"\x89PNG")
