"""The paper's own data gives the paper's own numbers."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import reference, result

PAPER = ["-A", 1, "-d", 2]


@pytest.fixture(scope="module")
def train():
    return reference("penicillin/train.npz")


@pytest.fixture(scope="module")
def expected():
    return json.loads(reference("penicillin/expected.json").read_text())


@pytest.mark.parametrize("method", ["bottom-up", "top-down", "exact"])
def test_boundaries_and_curves(train, expected, method):
    for phases, ends in expected[method]["boundaries"].items():
        found = result("partition", train, "-C", phases, *PAPER, "--method", method)
        assert found["boundaries"] == ends
        assert found["cost"] == pytest.approx(expected[method]["costs"][int(phases) - 1], abs=1e-9)
    costs = expected[method]["costs"]
    [curve] = result("elbow", train, *PAPER, "--method", method, "--max-phases", len(costs))["curves"]
    assert curve["costs"] == pytest.approx(costs, abs=1e-9, rel=0)


def test_the_same_data_as_csv(train, expected, tmp_path):
    held = np.load(train)
    rows = pd.MultiIndex.from_product([range(1, 101), range(1, 401)], names=["batch", "time"])
    table = pd.DataFrame(held["X"].transpose(0, 2, 1).reshape(-1, 10), rows, held["variables"])
    table.to_csv(path := tmp_path / "train.csv")
    assert result("partition", path, "-C", 10, *PAPER)["boundaries"] == expected["bottom-up"]["boundaries"]["10"]
    [curve] = result("elbow", path, *PAPER, "--max-phases", 50)["curves"]
    assert curve["costs"] == pytest.approx(expected["bottom-up"]["costs"], abs=1e-9, rel=0)


@pytest.mark.parametrize("cost", ["pca-similarity", "weighted-similarity"])
def test_similarities_agree_for_one_component(train, expected, cost):
    found = result("partition", train, "-C", 10, *PAPER, "--cost", cost)
    assert found["boundaries"] == expected["pca-similarity"]["boundaries"]["10"]
    assert found["cost"] == pytest.approx(expected["pca-similarity"]["cost"], abs=1e-9)


def test_sliding_window_beats_the_published_figure(train, expected):
    found = result("partition", train, "-C", 10, *PAPER, "--method", "sliding-window")
    assert len(found["boundaries"]) == 10
    assert found["cost"] <= expected["sliding-window"]["cost_at_10_phases"]


def test_auto_finds_the_start_of_the_feed(train):
    found = result("partition", train)
    assert 2 <= len(found["boundaries"]) <= 10
    assert any(44 <= end <= 46 + found["settings"]["lags"] for end in found["boundaries"])


CHANGES = {
    "tiny units": lambda values, rng: values * 1e-12,
    "mixed units": lambda values, rng: values * np.resize([1e9, 1e-12, 1], 10)[:, None],
    "offset": lambda values, rng: values + 1e8,
    "batch order": lambda values, rng: rng.permutation(values),
    "variable order": lambda values, rng: rng.permutation(values, axis=1),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("options", [["-C", 10, *PAPER], []], ids=["given", "auto"])
def test_units_offsets_and_order_change_nothing(train, tmp_path, change, options):
    np.save(path := tmp_path / "changed.npy", CHANGES[change](np.load(train)["X"], np.random.default_rng(0)))
    assert result("partition", path, *options)["boundaries"] == result("partition", train, *options)["boundaries"]
