"""Each search against its slow twin, and the contract that all of them keep."""

import numpy as np
import pytest
import ruptures
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli import DlsppError, PhasePartitioner, segment
from dlspp_cli.costs import COSTS, SERIES_COSTS
from dlspp_cli.costs.cube_statistics import CubeStatistics, series_cost
from dlspp_cli.data.cube import Cube
from dlspp_cli.search import METHODS
from dlspp_cli.search.best_costs import BestCosts
from dlspp_cli.search.contenders import Contenders
from dlspp_cli.search.find import find_partitions
from dlspp_cli.search.narrow import narrow
from tests import twins
from tests.processes import generate
from tests.support import refusal, result

SIMILARITIES = ("pca-similarity", "weighted-similarity", "eros")
seeds = st.integers(0, 10**6)


def random_cube(seed, batches, variables, samples):
    rng = np.random.default_rng(seed)
    return np.einsum("kjl,blk->bjk", rng.normal(size=(samples, variables, 3)), rng.normal(size=(batches, 3, samples)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("batches", "variables", "phases", "components", "lags", "min_length"),
    [
        (12, 4, 4, 1, 1, 1),
        (3, 5, 5, 1, 2, 1),
        (8, 4, 3, 2, 0, 1),
        (8, 3, 1, 1, 1, 1),
        (8, 3, 24, 1, 1, 1),
        (8, 3, 9, 1, 1, 4),
    ],
)
def test_bottom_up_is_the_papers_search(seed, batches, variables, phases, components, lags, min_length):
    values = random_cube(seed, batches, variables, 24)
    cost = twins.q_cost(values, components, lags)
    ends = twins.bottom_up(twins.merge_cost(cost), 24, phases, min_length)
    found = PhasePartitioner(phases, components, lags, min_length=min_length).fit(values)
    assert found.boundaries_ == ends
    assert found.cost_ == pytest.approx(twins.total(cost, ends) / 24, abs=1e-10)


@pytest.mark.parametrize(("odd", "free"), [(slice(0, 2), [2, 15, 30]), (slice(28, 30), [15, 28, 30])])
def test_a_short_first_or_last_phase_joins_its_only_neighbour(odd, free):
    rng = np.random.default_rng(5)
    loadings = np.repeat([[1, 1, 1], [1, -1, 1]], 15, axis=0)
    loadings[odd] = [1, 1, -1]
    values = rng.normal(size=(40, 1, 30)) * loadings.T + 0.05 * rng.normal(size=(40, 3, 30))
    assert PhasePartitioner(3, 1, 0).fit(values).boundaries_ == free
    found = PhasePartitioner(3, 1, 0, min_length=3).fit(values)
    assert found.boundaries_ == [15, 30] == twins.bottom_up(twins.merge_cost(twins.q_cost(values, 1, 0)), 30, 3, 3)
    assert "Found 2 phases, not the 3 asked for" in found.notes_[-1].message


def bumpy(seed, samples):
    """Few distinct levels in runs, so that ties and flat stretches are common, or else plain noise."""
    rng = np.random.default_rng(seed)
    if seed % 2:
        return rng.normal(size=samples)
    return np.r_[3.0, np.repeat(rng.integers(0, 3, samples), rng.integers(1, 5, samples))[: samples - 1]]


@given(seeds, st.sampled_from(SERIES_COSTS), st.sampled_from(["sum", "mean"]), st.integers(1, 12), st.integers(1, 4))
def test_greedy_searches_match_their_twins(seed, name, score, phases, min_length):
    series, options = bumpy(seed, 70), {"cost": name, "score": score, "min_length": min_length}
    cost = twins.series_cost(series, name, score)
    merged = twins.bottom_up(twins.merge_cost(cost), 70, phases, min_length)
    assert segment(series, phases, method="bottom-up", **options).boundaries == merged
    assert segment(series, phases, method="top-down", **options).boundaries == twins.top_down(
        cost, 70, phases, min_length
    )
    slid = twins.sliding_window(cost, 70, threshold := 0.3137 * phases, min_length)
    assert segment(series, method="sliding-window", threshold=threshold, **options).boundaries == slid


@pytest.mark.parametrize("name", SERIES_COSTS)
@pytest.mark.parametrize("score", ["sum", "mean"])
@given(seeds, st.integers(1, 4), st.integers(1, 3))
def test_exact_equals_enumeration_on_series(name, score, seed, phases, min_length):
    series, options = bumpy(seed, 14), {"cost": name, "score": score, "min_length": min_length}
    least = twins.least_by_enumeration(twins.series_cost(series, name, score), 14, phases, min_length)
    assert segment(series, phases, **options).cost == pytest.approx(least, abs=1e-9)
    for method in METHODS:
        other = segment(series, phases, method=method, **options)
        assert len(other.boundaries) != phases or other.cost >= least - 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_exact_equals_enumeration_on_batches(seed):
    values, phases, min_length, lags = random_cube(seed, 6, 3, 13), 2 + seed % 3, 1 + seed // 2, seed % 2
    values[:, :, 4:8] = values[:, :, 4:5] * (seed % 2)
    least = twins.least_by_enumeration(twins.q_cost(values, 1, lags), 13, phases, min_length) / 13
    found = PhasePartitioner(phases, 1, lags, min_length=min_length, method="exact").fit(values)
    assert found.cost_ == pytest.approx(least, abs=1e-10)


@pytest.mark.parametrize("seed", range(24))
def test_pruning_loses_nothing_on_long_series(seed):
    rng = np.random.default_rng(seed)
    levels = rng.normal(size=(5, 1 + seed % 2))[np.sort(rng.integers(0, 5, 900))]
    series = levels * [0, 0.4, 4][seed % 3] + rng.normal(size=levels.shape) * (seed % 12 != 11)
    series[400:403] += 9 * (seed % 5 == 0)
    cost, phases, min_length = (
        series_cost(SERIES_COSTS[seed // 12], series),
        int(rng.integers(2, 9)),
        [1, 2, 40][seed % 4 % 3],
    )
    [ends] = find_partitions(cost, "exact", [phases], min_length)
    assert min(np.diff([0, *ends])) >= min_length
    assert cost.overall(ends) == pytest.approx(twins.least_by_full_table(cost, phases, min_length), abs=1e-7)


SHAPES = {
    "noise": lambda rng, size: rng.normal(size=size),
    "spikes": lambda rng, size: rng.standard_cauchy(size),
    "walk": lambda rng, size: rng.normal(size=size).cumsum(),
    "ramp": lambda rng, size: np.arange(size) + rng.normal(size=size) * rng.integers(2),
    "counts": lambda rng, size: rng.integers(0, 3, size).astype(float),
    "flats": lambda rng, size: np.repeat(rng.integers(0, 4, size), rng.integers(1, 90, size))[:size].astype(float),
}


@pytest.mark.parametrize("shape", SHAPES)
@given(seeds, st.sampled_from([1, 2, 7, 30]), st.sampled_from([1.0, 0.4]))
def test_starts_that_lose_at_every_level_are_never_missed(shape, seed, min_length, share):
    rng = np.random.default_rng(seed)
    cost = series_cost("mean", SHAPES[shape](rng, 300)[:, None])
    places = np.flatnonzero(np.r_[True, rng.random(299) < share, True])
    starts, ends = np.nonzero(places[:, None] + min_length <= places)
    table = np.full((len(places), len(places)), np.inf)
    table[starts, ends] = cost(places[starts], places[ends])
    best = BestCosts(cost, places, 7, min_length).best
    np.testing.assert_allclose(best[1:], (best[:-1, :, None] + table).min(axis=1), rtol=0, atol=100 * cost.tolerance)


def test_few_starts_contend_in_noise():
    cost, places = series_cost("mean", np.random.default_rng(0).normal(size=(5000, 1))), np.arange(5001)
    contenders = Contenders(cost, places, BestCosts(cost, places, 4, 1).best[:-1])
    assert max(len(contenders.before(stop, stop)) for stop in range(50, 5000, 50)) < 250


@pytest.mark.parametrize("phases", [2, 3, 4])
def test_pruning_loses_nothing_on_batches(phases):
    cost = CubeStatistics(Cube.of(generate(6, 20, 4, 330, 3).values)).ranking("q", 2, 1)
    [ends] = find_partitions(cost, "exact", [phases], 1)
    assert cost.overall(ends) * 330 == pytest.approx(twins.least_by_full_table(cost, phases), rel=1e-10)
    assert phases > 3 or len(narrow(cost, np.arange(1, 330), phases, 1)) < 165


@pytest.mark.parametrize("offset", [0, 1e8])
@pytest.mark.parametrize("seed", range(3))
def test_segment_agrees_with_ruptures(seed, offset):
    rng = np.random.default_rng(seed)
    series = np.repeat(rng.normal(size=8) * seed, 250) + rng.normal(size=2000)
    theirs = ruptures.KernelCPD(kernel="linear", min_size=2).fit(series).predict(n_bkps=7)
    assert segment(series + offset, 8, min_length=2).boundaries == theirs


@pytest.fixture(scope="module")
def batches(tmp_path_factory):
    np.save(path := tmp_path_factory.mktemp("contract") / "batches.npy", generate(7, 12, 4, 40, 3).values)
    return path


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize(("phases", "min_length"), [(1, 1), (4, 1), (6, 6), (40, 1)])
def test_contract(batches, method, cost, phases, min_length):
    options = [
        "partition",
        batches,
        "-C",
        phases,
        "-A",
        2,
        "-d",
        1,
        "-L",
        min_length,
        "--method",
        method,
        "--cost",
        cost,
    ]
    if cost in SIMILARITIES and method != "bottom-up":
        assert "only compares two neighbours" in refusal(*options)
        return
    found = result(*options)
    rows = found["phases"]
    assert [row["start"] for row in rows] == [1, *(row["end"] + 1 for row in rows[:-1])]
    assert [row["end"] for row in rows] == found["boundaries"]
    assert found["boundaries"][-1] == 40
    assert all(row["length"] == row["end"] - row["start"] + 1 >= min_length for row in rows)
    assert sum(row["cost"] for row in rows) / 40 == pytest.approx(found["cost"])
    assert (len(rows) != phases) == any(note["kind"] == "phase-count" for note in found["notes"])
    assert len(rows) == phases or method != "exact"
    assert result(*options) == found


@pytest.mark.parametrize("method", METHODS)
def test_a_curve_holds_the_single_runs(batches, method):
    [curve] = result("elbow", batches, "-A", 2, "-d", 1, "--method", method, "--max-phases", 6)["curves"]
    single = [result("partition", batches, "-C", c, "-A", 2, "-d", 1, "--method", method)["cost"] for c in range(1, 7)]
    assert curve["costs"] == pytest.approx(single)


@pytest.mark.parametrize("method", METHODS)
def test_a_score_of_ones_own_is_maximized(method):
    series = np.repeat([0.0, 5, 1], [7, 9, 6])
    found = segment(series, 3, score=lambda start, end: 1 - np.ptp(series[start:end]), method=method)
    assert (found.boundaries, found.cost) == ([7, 16, 22], 3)


@given(seeds, st.integers(1, 4), st.integers(1, 3))
def test_a_score_of_ones_own_is_never_pruned(seed, phases, min_length):
    table = np.random.default_rng(seed).normal(size=(21, 21))
    least = twins.least_by_enumeration(lambda start, end: -table[start, end], 20, phases, min_length)
    found = segment(20, phases, score=lambda start, end: table[start, end], min_length=min_length)
    assert found.cost == pytest.approx(-least)


def test_a_score_that_is_no_number_is_named():
    with pytest.raises(DlsppError, match=r"interval \[0, 3\) is nan"):
        segment(9, 2, score=lambda start, end: np.nan if (start, end) == (0, 3) else 0.0)
