"""A report in Chromium with no network, handled as a reader would: for the tests, the benchmark and the pictures."""

import shutil
from contextlib import contextmanager
from itertools import count

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

_ON_SCREEN_DRAWN = """() => [...document.querySelectorAll("figure")].every((figure) => {
  const { top, bottom, width } = figure.getBoundingClientRect();
  return !width || bottom < 0 || top > innerHeight || figure.ariaBusy === "false";
})"""
_SCROLL_ON = """() => {
  const waiting = document.querySelector("figure[aria-busy=true]:not([hidden])");
  waiting?.scrollIntoView();
  return !waiting;
}"""
_PIXEL = """(plot, [x, y]) => {
  const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
  const share = (value, { type, range: [from, to] }) =>
    ((type === "log" ? Math.log10(value) : value) - from) / (to - from);
  return [box.left + share(x, plot.layout.xaxis) * box.width, box.bottom - share(y, plot.layout.yaxis) * box.height];
}"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=PROGRAM, args=["--disable-gpu"])


def _pixel(figure, x, y):
    return figure.locator(".plot").first.evaluate(_PIXEL, [float(x), float(y)])


class Reader:
    """`trouble` collects every error, dialog and request."""

    def __init__(self, browser, screen=DESK):
        # A time zone far from UTC shows any time that the browser shifts.
        self.page = page = browser.new_context(offline=True, timezone_id="Asia/Tokyo", **screen).new_page()
        self.trouble = trouble = []
        self._visits = count()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))

    def open(self, folder):
        # At the same address again, the browser would go back to where the reader was.
        self.page.goto(f"{(folder / 'report.html').absolute().as_uri()}?{next(self._visits)}")
        return self

    def close(self):
        self.page.context.close()

    def settle(self):
        """Wait until the charts on the screen are drawn."""
        self.page.wait_for_function(_ON_SCREEN_DRAWN)

    def chart(self, title):
        """The first with that in its title, scrolled to and drawn."""
        figure = self.page.locator("figure:visible", has=self.page.locator("figcaption .title", has_text=title)).first
        figure.evaluate("figure => figure.scrollIntoView({ block: 'center' })")
        self.settle()
        return figure

    def see_all(self):
        """Scroll through every chart."""
        self.page.wait_for_function(_SCROLL_ON)
        return self.page.locator("figure:visible")

    def search(self, text):
        self.page.get_by_label("Find a batch").fill(text)
        self.page.keyboard.press("Enter")

    def point_at(self, figure, x, y):
        """Move the pointer to a place in the data's units, and read the words beside it."""
        self.page.mouse.move(0, 0)
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.mouse.move(*_pixel(figure, x, y))
        return self._tip()

    def tap(self, figure, x, y):
        self.page.touchscreen.tap(*_pixel(figure, x, y))
        return self._tip()

    def _tip(self):
        self.page.get_by_role("tooltip").wait_for()
        return self.page.get_by_role("tooltip").inner_text()

    def click(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def save(self, figure, kind):
        """The name and the content of the file."""
        figure.hover()
        with self.page.expect_download() as download:
            figure.get_by_label(f"Save as {kind}").click()
        return download.value.suggested_filename, download.value.path().read_bytes()
