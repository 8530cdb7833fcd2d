"""`dlspp segment` and `segment()`."""

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import DlsppError, segment
from tests.support import SAMPLES, refusal, result, run


def lines(values):
    return "".join(f"{value}\n" for value in values)


def test_bare_numbers_from_a_pipe():
    found = result("segment", "-", "-C", 2, stdin=lines(range(1, 101)))
    assert (found["boundaries"], found["cost"]) == ([50, 100], 2 * 50 * (50**2 - 1) / 12)
    assert found["shape"] == {"batches": 1, "variables": 1, "samples": 100}
    assert (found["settings"]["method"], found["settings"]["cost"]) == ("exact", "mean")


def test_a_time_column_labels_the_boundaries(tmp_path):
    found = result("segment", SAMPLES / "flow.csv", "-o", tmp_path)
    assert (found["variables"], found["boundaries"]) == (["flow"], [120, 200, 340, 400])
    assert found["phases"][1]["start_time"] == "2024-03-04 08:00:00"
    data, fitted = pd.read_csv(SAMPLES / "flow.csv"), pd.read_csv(tmp_path / "approximation.csv")
    assert fitted["time"].equals(data["time"])
    assert np.allclose(fitted["flow"], data["flow"].groupby(fitted["phase"]).transform("mean"))
    assert np.square(data["flow"] - fitted["flow"]).sum() == pytest.approx(found["cost"])


def test_units_do_not_decide_and_constants_are_left_out():
    noise = np.random.default_rng(0).normal(size=(2, 90))
    table = pd.DataFrame({"small": 1e-9 * (noise[0] + 9 * (np.arange(90) >= 30)), "large": 1e9 * noise[1], "flat": 0.1})
    found = segment(table, 2)
    assert found.boundaries == [30, 90]
    assert list(found.approximation) == ["sample", "phase", "small", "large"]
    assert found.approximation["small"][0] == pytest.approx(table["small"][:30].mean())
    assert found.cost == pytest.approx(segment(table * [1e9, 1e-9, 1], 2).cost)
    assert "flat" in found.notes[-1].message


def test_chords_meet_at_the_corners():
    series = np.interp(range(30), [0, 8, 20, 29], [0, 4, -2, 7])
    found = segment(series, 3, cost="interpolate")
    assert found.boundaries == [8, 20, 30]
    assert np.allclose(found.approximation.iloc[:, -1], series)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("cost", ["mean", "line"])
def test_auto_counts_real_steps_only(seed, cost):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=600)
    assert segment(noise, cost=cost).boundaries == [600]
    assert segment(noise + np.repeat([0, 9, 3, 40], [100, 250, 50, 200]), cost=cost, min_length=3).phases.shape[0] == 4


def test_auto_on_series_without_noise():
    assert segment(np.repeat([0, 1, 1e4, 3], 25)).boundaries == [25, 50, 75, 100]
    assert segment(np.arange(50) / 10, cost="line").boundaries == [50]
    assert segment([2.5] * 20).boundaries == [20]
    assert segment([1, 1, 1, 5, 5, 5, 2, 2, 2]).boundaries == [3, 6, 9]
    assert segment([1.0]).boundaries == [1]


def test_small_steps_count_beside_a_huge_one():
    assert segment(np.repeat([0, 1, 1e6, 1e6 + 1], 50), 4).boundaries == [50, 100, 150, 200]


def test_boundaries_that_save_nothing_are_pointed_out():
    assert "saves nothing" in run("segment", "-", "-C", 3, stdin=lines([1, 1, 1, 5, 5, 5])).err


@pytest.mark.parametrize(
    ("options", "values", "words"),
    [
        ("-C 4", [1, 2, 3], "do not fit"),
        ("-C 2", [7, 7, 7], "Nothing varies"),
        ("--cost q", [1, 2, 3], "dlspp partition"),
        ("--score median", [1, 2, 3], "sum, mean"),
    ],
)
def test_refusals(options, values, words):
    assert words in refusal("segment", "-", *options.split(), stdin=lines(values))


def test_an_endless_exact_search_is_refused():
    with pytest.raises(DlsppError, match="bottom-up"):
        segment(np.arange(2e6) % 7, 5, cost="interpolate")
    with pytest.raises(DlsppError, match="bottom-up"):
        segment(np.arange(2e6) % 7, cost="interpolate")
