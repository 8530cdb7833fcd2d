"""Each cost against its definition."""

from itertools import combinations

import numpy as np
import pytest

from dlspp_cli import PhasePartitioner
from dlspp_cli.costs import SERIES_COSTS
from dlspp_cli.costs.cube_statistics import CubeStatistics, series_cost
from dlspp_cli.costs.eigen import iterate_leading, leading_axes
from dlspp_cli.data import cube
from dlspp_cli.data.cube import Cube
from tests import twins
from tests.processes import generate


def all_intervals(samples):
    return np.array(list(combinations(range(samples + 1), 2))).T


@pytest.mark.parametrize(
    ("batches", "variables", "components", "lags"),
    [(9, 3, 1, 0), (9, 3, 2, 2), (3, 5, 2, 1), (2, 2, 1, 9), (30, 30, 2, 1), (4, 25, 3, 2)],
)
def test_q_is_the_residual_of_a_pca(batches, variables, components, lags):
    values = generate(1, batches, variables, 10, 1).values
    values[:, 0, 2:5] = 7.0
    values = np.concatenate([values, np.full((batches, 1, 10), 0.1)], axis=1)
    starts, ends = all_intervals(10)
    slow = twins.q_cost(values, components, lags)
    fast = CubeStatistics(Cube.of(values)).ranking("q", components, lags)
    assert fast(starts, ends) == pytest.approx(list(map(slow, starts, ends)), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("variables", [3, 30])
def test_a_blend_is_the_residual_of_weighted_rows(variables):
    values, rng = generate(2, 9, variables, 12, 2).values, np.random.default_rng(0)
    first, other = np.sort(rng.integers(0, 13, (2, 2, 40)), axis=1)
    shares, slices = rng.choice([0, 0.2, 0.5, 1], 40), np.array(twins.lagged_slices(values, 1))
    inside = [(starts[:, None] <= np.arange(12)) & (np.arange(12) < ends[:, None]) for starts, ends in (first, other)]
    weights = (1 - shares[:, None]) * inside[0] + shares[:, None] * inside[1]
    rows = (np.sqrt(weights)[:, :, None, None] * slices).reshape(40, -1, 2 * variables)
    slow = np.square(np.linalg.svd(rows, compute_uv=False)[:, 2:]).sum(axis=1) / 9
    fast = CubeStatistics(Cube.of(values)).ranking("q", 2, 1).blended(*first, *other, shares)
    assert fast == pytest.approx(slow, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("name", SERIES_COSTS)
@pytest.mark.parametrize("score", ["sum", "mean"])
@pytest.mark.parametrize("columns", [1, 3])
def test_series_costs_are_errors_around_their_fit(name, score, columns):
    series = np.random.default_rng(2).normal(size=(12, columns)).cumsum(axis=0)
    starts, ends = all_intervals(12)
    slow, fast = twins.series_cost(series, name, score), series_cost(name, series, score)
    assert fast(starts, ends) == pytest.approx(list(map(slow, starts, ends)), abs=1e-10)
    assert fast.overall((1, 5, 11, 12)) == pytest.approx(twins.total(slow, (1, 5, 11, 12)))


def spectrum(rng, values):
    axes = np.linalg.qr(rng.normal(size=(len(values), len(values)))).Q
    return axes * values @ axes.T


@pytest.mark.parametrize(
    ("leading", "rest", "converges"),
    [
        ([50, 30, 10], 1, True),
        ([20, 20, 20, 20], 1, True),
        ([1e6, 30, 20], 1, True),
        ([5], 0, True),
        ([], 0, True),
        (list(np.linspace(9, 5, 30)), 1, True),
        (list(np.linspace(9, 8.9, 30)), 1, False),
        ([1.0] * 3 + [0.9999] * 40, 1, False),
    ],
)
def test_iterated_eigenvalues_are_right_or_withheld(leading, rest, converges):
    rng = np.random.default_rng(3)
    matrices = np.array([spectrum(rng, [*leading, *rest * rng.random(80 - len(leading))]) for _ in range(6)])
    found, exact = iterate_leading(matrices, 3)[0], np.linalg.eigvalsh(matrices)[:, :-4:-1]
    settled = ~np.isnan(found[:, 0])
    assert settled.all() == converges
    assert np.abs(found - exact)[settled].max(initial=0) <= 1e-11 * np.trace(matrices[0])
    values, vectors = leading_axes(matrices, 3)
    assert np.abs(values - exact).max() <= 1e-11 * np.trace(matrices[0])
    assert np.abs(matrices @ vectors - vectors * values[:, None]).max() <= 1e-6 * np.trace(matrices[0])


def two_slices(first, second):
    """Two samples of three variables, whose correlation matrices across the batches are as given."""
    contrasts = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]]).T
    return np.stack([contrasts @ np.linalg.cholesky(np.array(matrix)).T for matrix in (first, second)], axis=2)


# Left: eigenvalues 1.8, 1, 0.2 along (1,1,0)/√2, (0,0,1), (1,−1,0)/√2.
# Right: eigenvalues 1.5, 1, 0.5 along (0,1,1)/√2, (1,0,0), (0,1,−1)/√2.
# The squared cosines of the first two are 1/4, 1/2, 1/2 and 0; the cosines at equal rank are 1/2, 0 and 1/2.
@pytest.mark.parametrize(
    ("cost", "components", "similarity"),
    [
        ("pca-similarity", 1, 1 / 4),
        ("pca-similarity", 2, (1 / 4 + 1 / 2 + 1 / 2) / 2),
        ("weighted-similarity", 2, (1.8 * 1.5 / 4 + 1.8 / 2 + 1.5 / 2) / (1.8 * 1.5 + 1)),
        ("eros", 1, (1.65 / 2 + 0.35 / 2) / 3),
    ],
)
def test_similarities_worked_on_paper(cost, components, similarity):
    values = two_slices([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0.5], [0, 0.5, 1]])
    ranking = CubeStatistics(Cube.of(values)).ranking(cost, components, 0)
    assert 1 - ranking.merge_costs(*np.array([[0], [1], [2]])) == pytest.approx([similarity])


@pytest.mark.parametrize("variables", [4, 30])
def test_what_is_remembered_for_any_components_is_right_and_stays(variables):
    values, (starts, ends) = generate(4, 20, variables, 12, 2).values, all_intervals(12)
    statistics, found = CubeStatistics(Cube.of(values)), {}
    for components, stride in (1, 5), (5, 4), (2, 1), (4, 3), (3, 2), (5, 1):
        asked = starts[::stride], ends[::stride]
        found[components] = statistics.ranking("q", components, 1)(*asked).tolist()
        assert found[components] == pytest.approx(list(map(twins.q_cost(values, components, 1), *asked)), rel=1e-9)
    assert statistics.ranking("q", 2, 1)(starts, ends).tolist() == found[2]


@pytest.mark.parametrize("lags", [0, 1, 2])
def test_traces_along_the_slices_are_those_of_their_scatters(lags):
    statistics = CubeStatistics(Cube.of(generate(1, 6, 3, 12, 2).values))
    scatters = statistics.scatters(2).with_lags(lags)
    matrix = np.cov(np.random.default_rng(0).normal(size=(scatters.columns, 20)))
    slow = [np.trace(matrix @ scatters.of(sample, sample + 1)) for sample in range(12)]
    assert scatters.along(matrix, 0, 12) == pytest.approx(slow)
    assert scatters.along(matrix, 3, 7) == pytest.approx(slow[3:7])


def test_chunks_and_cores_change_nothing(monkeypatch):
    values = generate(4, 30, 20, 90, 3).values
    whole = PhasePartitioner(3, 2, 2).fit(values)
    monkeypatch.setattr("dlspp_cli.runtime.parallel.cores", lambda: 1)
    assert PhasePartitioner(3, 2, 2).fit(values).cost_curve_.equals(whole.cost_curve_)
    monkeypatch.setattr(cube, "CHUNK_BYTES", 7 * values[0].nbytes)
    chunked = PhasePartitioner(3, 2, 2).fit(values)
    assert chunked.boundaries_ == whole.boundaries_
    assert chunked.cost_ == pytest.approx(whole.cost_, rel=1e-11)
