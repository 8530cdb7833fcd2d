"""Phases in the plant's words and time, and in each batch's own rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli import PhasePartitioner, segment
from dlspp_cli.explain.own_boundaries import best_ends
from tests import twins
from tests.benchmarks.recipe_steps import mean_index
from tests.processes import generate
from tests.support import SAMPLES, result, run

EXPORT = SAMPLES / "export.csv"


def test_phases_and_boundaries_are_described_in_units():
    course = {
        "feed [L/h]": np.interp(range(90), [29, 59], [0.2, 2.6]),
        "heat [°C]": np.repeat([37, 20], [60, 30]),
        "gas": np.interp(range(90), [0, 15, 29], [1, 5, 2]),
    }
    rng = np.random.default_rng(0)
    batches = [pd.DataFrame(course) + rng.normal(scale=0.001, size=(90, 3)) for _ in range(8)]
    record = PhasePartitioner(4, cost="line", method="exact").fit(batches).result_.record()
    first, _, feeding, _ = (phase["description"] for phase in record["phases"])
    assert first.startswith("gas rises from 1")
    assert feeding == "feed rises from 0.36 to 2.52 L/h; heat holds at 37 °C; gas holds at 2"
    assert [change["description"] for change in record["changes"]] == [
        "gas turns from rising to falling.",
        "feed starts to rise; gas stops falling.",
        "heat steps from 37 to 20 °C; feed stops rising.",
    ]


def test_a_change_of_correlation_alone_is_put_in_words():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 1, 80)) + 0.2 * rng.normal(size=(60, 2, 80))
    values[:, 1, 40:] *= -1
    found = PhasePartitioner(2, 1, 0).fit(values)
    assert found.changes_["description"][0].endswith("the link between x1 and x2 reverses.")
    assert found.phases_["description"].str.count("holds at").tolist() == [2, 2]


def test_a_small_step_is_described_beside_a_huge_one():
    phases = segment(np.repeat([0.12, 0.15, 900], 20)).result.record()["phases"]
    assert [phase["description"].split()[-1] for phase in phases] == ["0.12", "0.15", "900"]


@pytest.mark.parametrize("cost", ["q", "line"])
def test_times_are_the_medians_of_the_batches_own(tmp_path, cost):
    found = result("partition", EXPORT, "-C", 4, "--cost", cost, "--keep-batches", "all", "-o", tmp_path)
    own = pd.read_csv(tmp_path / "batch_phases.csv", parse_dates=["start_time", "end_time"])
    began, phases = own.groupby("batch")["start_time"].transform("min"), pd.DataFrame(found["phases"])
    for edge in ("start_time", "end_time"):
        own[edge] = (own[edge] - began).dt.total_seconds()
    for column in ("start_time", "end_time", "duration"):
        assert phases[column].tolist() == pytest.approx(own.groupby("phase")[column].median().tolist())
    assert phases["duration_high"].tolist() == pytest.approx(own.groupby("phase")["duration"].quantile(0.9).tolist())
    assert found["time_unit"] == "s"
    assert pd.read_csv(tmp_path / "boundaries.csv")["end_time"].tolist() == phases["end_time"].tolist()


def test_the_words_come_before_the_figures():
    shown = run("partition", EXPORT, "--format", "table").out
    assert shown.splitlines()[0].endswith("161 samples, with changes at about 18, 40.5 and 68 h.")
    places = [shown.index(words) for words in ("lasts [h]", "feed_rate rises from", "starts to rise", "G = ", "r(pH")]
    assert places == sorted(places)


def test_without_a_clock_there_are_no_times(tmp_path):
    np.save(path := tmp_path / "data.npy", generate(0, 20, 5, 60, 2).values)
    assert run("partition", path).out.splitlines()[0] == "phase,start,end,length,cost"
    assert "with a change after sample" in run("partition", path, "--format", "table").out


@pytest.mark.parametrize("offset", [0, 1e8])
def test_each_batch_gets_its_own_steps(offset):
    rng = np.random.default_rng(0)
    ends = np.array([20, 50, 80]) + rng.integers(-5, 6, (14, 3)) * [1, 1, 0]
    levels = np.array([[0, 3, 7], [4, 3, 7], [4, 0, 7]]) + offset
    batches = [levels.repeat(np.diff([0, *own]), axis=0) + rng.normal(size=(80, 3)) * [0.1, 0.1, 0] for own in ends]
    batches[12][30:40, 0] = np.nan
    found = PhasePartitioner(3, cost="mean", method="exact", keep_batches="all").fit(batches[:12])
    assert found.batch_phases_["end"].tolist() == ends[:12].ravel().tolist()
    assert found.batch_phases(batches[12:])["end"].tolist() == ends[12:].ravel().tolist()


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_the_chain_takes_the_cheapest_way(seed, phases):
    costs = np.random.default_rng(seed).normal(size=(9, phases))
    assert tuple(best_ends(costs)) == twins.cheapest_chain(costs)


def test_a_batch_with_fewer_rows_than_phases_skips_some():
    assert best_ends(np.array([[0.0, 1, 1], [1, 1, 0]])).tolist() == [1, 1, 2]


@pytest.mark.parametrize(("name", "least"), [("film coating", 0.95), ("nylon", 0.75)])
def test_logged_recipe_steps_are_found_without_their_column(name, least):
    assert mean_index(name) >= least
