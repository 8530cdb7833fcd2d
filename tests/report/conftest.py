from functools import cache

import pytest

from tests.browser import DESK, PROGRAM, Reader, chromium
from tests.report.plant import NEW_NORMAL, export, outcomes
from tests.support import SAMPLES, run


@pytest.fixture(scope="package")
def browser():
    if not PROGRAM:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def report(tmp_path_factory):
    """Gives the folder of a command's report on the plant's export, and for `segment` on the sample flow."""
    folder, frame = tmp_path_factory.mktemp("reports"), export()
    for name, part in (("all", frame), ("old", frame[frame.Lot < NEW_NORMAL]), ("new", frame[frame.Lot >= NEW_NORMAL])):
        part.to_csv(folder / f"{name}.csv", index=False)
    outcomes().to_csv(folder / "lab.csv", index=False)
    arguments = {
        "partition": [folder / "all.csv", "--bootstrap", 3],
        "elbow": [folder / "all.csv", "-A", "2,3"],
        "review": [folder / "all.csv"],
        "quality": [folder / "old.csv", "--outcomes", folder / "lab.csv", "-C", 4],
        "monitor": [folder / "model", folder / "new.csv"],
        "segment": [SAMPLES / "flow.csv"],
    }

    @cache
    def made(command):
        if command == "monitor":
            forecasting = "--outcomes", folder / "lab.csv"
            assert run("fit", folder / "old.csv", "-C", 4, "-d", 1, *forecasting, "-o", folder / "model").code == 0
        done = run(command, *arguments[command], "-o", folder / command)
        assert done.code == 0, done.err
        return folder / command

    return made


@pytest.fixture(scope="package")
def tabs(browser):
    """One for each kind of screen, as a new tab takes longer than most tests."""
    readers = {}

    def tab(screen):
        if repr(screen) not in readers:
            readers[repr(screen)] = Reader(browser, screen)
        return readers[repr(screen)]

    return tab


@pytest.fixture
def read(tabs, report):
    """Opens a command's report, or a folder's. Any error, dialog or request fails the test."""
    used = []

    def opened(what, screen=DESK):
        used.append(reader := tabs(screen))
        reader.trouble.clear()
        return reader.open(report(what) if isinstance(what, str) else what)

    yield opened
    assert [trouble for reader in used for trouble in reader.trouble] == []
