"""The size of each report of a large history, and how soon it answers: `python -m tests.benchmarks.report_size`.

A page is usable once its script has run and the charts on its first screen are drawn. A search ends when the batch's
charts on the screen are. The history is 2,000 batches × 60 variables × 400 samples, one in 50 of them with a fault.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from tests.benchmarks.inputs import chunks
from tests.benchmarks.timing import heading, row
from tests.browser import Reader, chromium
from tests.support import run

BATCHES, VARIABLES, SAMPLES, PHASES = 2000, 60, 400, 5
TRAINING, ROUNDS = 200, 5
GIVEN = ["-C", PHASES, "-A", 2, "-d", 1]


def write_inputs(folder):
    values = np.concatenate([part for _, part, _ in chunks(0, TRAINING + BATCHES, VARIABLES, SAMPLES, PHASES)])
    np.save(folder / "training.npy", values[:TRAINING])
    history = values[TRAINING:]
    for number, batch in enumerate(history[::50]):
        batch[1 + number % (VARIABLES - 1), SAMPLES // 2 :] += 15
    np.save(folder / "history.npy", history)
    outcomes = (f"{name},{level}\n" for name, level in enumerate(history[:, 1, :40].mean(axis=1), 1))
    (folder / "outcomes.csv").write_text("batch,y\n" + "".join(outcomes))
    np.save(folder / "series.npy", history[:250].transpose(0, 2, 1).reshape(-1, VARIABLES))


def measure(browser, folder):
    """Seconds until the page is usable, those of them on its own thread, and those for a search if it has one."""
    reader = Reader(browser)
    devtools = reader.page.context.new_cdp_session(reader.page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    began = time.perf_counter()
    reader.open(folder).settle()
    usable, searched = time.perf_counter() - began, float("nan")
    [busy] = (
        one["value"] for one in devtools.send("Performance.getMetrics")["metrics"] if one["name"] == "TaskDuration"
    )
    if reader.page.get_by_label("Find a batch").count():
        began = time.perf_counter()
        reader.search("1234")
        reader.settle()
        searched = time.perf_counter() - began
    assert not reader.trouble, reader.trouble
    reader.close()
    return usable, busy, searched


def main(folder):
    write_inputs(folder)
    history, model = folder / "history.npy", folder / "model"
    assert run("fit", folder / "training.npy", "-C", PHASES, "-d", 1, "-o", model).code == 0
    commands = {
        "partition": [history, *GIVEN],
        "elbow": [history, "-A", 2, "-d", 1],
        "review": [history],
        "quality": [history, "--outcomes", folder / "outcomes.csv"],
        "monitor": [model, history],
        "segment": [folder / "series.npy", "-C", 10, "--method", "bottom-up"],
    }
    heading("Reports", "page", "size", "usable after", "processor time", "a search takes")
    for name, arguments in commands.items():
        done = run(name, *arguments, "-o", folder / name)
        assert done.code == 0, done.err
        with chromium() as browser:
            usable, busy, searched = map(
                median, zip(*(measure(browser, folder / name) for _ in range(ROUNDS)), strict=True)
            )
        size = (folder / name / "report.html").stat().st_size / 1e6
        row(
            name,
            f"{size:.1f} MB",
            f"{usable:.1f} s",
            f"{busy:.1f} s",
            "" if np.isnan(searched) else f"{searched:.1f} s",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
