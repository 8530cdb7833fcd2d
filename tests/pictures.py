"""Makes the pictures of the README and the docs from the sample data: `python -m tests.pictures`."""

import tempfile
from base64 import b64encode
from pathlib import Path

from tests.browser import Reader, chromium
from tests.support import ROOT, SAMPLES, run

SCREEN = {"viewport": {"width": 960, "height": 800}}


def side_by_side(browser, shots, path):
    images = "".join(f'<img src="data:image/png;base64,{b64encode(shot).decode()}">' for shot in shots)
    style = "display: flex; align-items: start; gap: 4px; width: max-content; margin: 0; background: #b8c0ca"
    page = browser.new_page(viewport={"width": 100, "height": 100})
    page.set_content(f'<body style="{style}">{images}')
    page.screenshot(path=path, full_page=True)


def screen(reader, selector=None):
    """What the reader sees with that element at the top."""
    if selector:
        reader.page.locator(selector).first.evaluate("element => element.scrollIntoView()")
    reader.settle()
    return reader.page.screenshot()


def main(folder):
    history, faulty = SAMPLES / "fermenter.csv", SAMPLES / "faulty.csv"
    for command in (
        ["partition", SAMPLES / "export.csv", "-o", folder / "phases"],
        ["fit", history, "-o", folder / "model"],
        ["monitor", folder / "model", faulty, "-o", folder / "alarms"],
    ):
        assert run(*command).code == 0
    with chromium() as browser:
        reader = Reader(browser, SCREEN).open(folder / "phases")
        answer = screen(reader)
        reader.search("24-116")
        side_by_side(browser, [answer, screen(reader, "h2")], ROOT / "docs" / "report.png")
        answer = screen(reader.open(folder / "alarms"))
        reader.search("pH_offset")
        side_by_side(browser, [answer, screen(reader, "h2:text('Its variables')")], ROOT / "docs" / "alarms.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
