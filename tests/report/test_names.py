"""Users' text stays text, wherever it is shown."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from tests.processes import generate
from tests.support import run

NAMES = ["</script><script>alert(1)</script>", "=1+1", "温度", "[bold red]x[/]", "\x1b[2Jwipe", "<b>%{x}</b> R&D"]


@pytest.fixture
def hostile(tmp_path):
    np.savez(path := tmp_path / "<i>data.npz", X=generate(0, 6, 6, 60, 2).values, variables=NAMES, batches=NAMES)
    return path


def test_names_stay_text_in_the_report(read, hostile, tmp_path):
    assert run("partition", hostile, "-C", 2, "-o", tmp_path).code == 0
    reader = read(tmp_path)
    page, printable = reader.page, [name.replace("\x1b", "") for name in NAMES]
    assert page.locator("h1").inner_text() == "2 phases in <i>data.npz"
    assert page.locator(".alike .title").all_text_contents() == printable
    assert any(name in page.locator("table").first.inner_text() for name in (NAMES[0], NAMES[5]))
    loadings = reader.chart("Loadings")
    assert loadings.locator(".ytick text").all_text_contents() == printable
    assert reader.point_at(loadings, 0.6, 5).startswith(NAMES[5] + "\n")
    for name in (NAMES[0], NAMES[5]):
        reader.search(name)
        assert page.locator("#batch h3").text_content() == name
        picture = ElementTree.fromstring(reader.save(reader.chart(NAMES[0]), "SVG")[1])
        texts = {"".join(text.itertext()) for text in picture.findall(".//{*}text")}
        assert {f"{NAMES[0]}, batch {name}", name, "2 phases in <i>data.npz"} <= texts
        assert not picture.findall(".//{*}script")


def test_names_stay_text_in_the_terminal_and_in_csv(hostile, tmp_path):
    for kept in (NAMES[3:5], NAMES[:2]):
        shown = run("partition", hostile, "-C", 1, "--variables", ",".join(kept), "--format", "table", "-o", tmp_path)
        assert all(name.replace("\x1b", "") in shown.out for name in kept)
        assert "\x1b" not in shown.out + shown.err
    assert "'=1+1" in set(pd.read_csv(tmp_path / "batch_phases.csv")["batch"])
