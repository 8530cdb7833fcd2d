"""The exact search of the Q cost against Bellman's full table, and the floors that it rests on."""

import numpy as np
import pytest

from dlspp_cli import DlsppError
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.cube import Cube
from dlspp_cli.runtime.progress import reporting_to
from dlspp_cli.search.bundles import Bundler
from dlspp_cli.search.find import find_partitions
from tests import twins
from tests.processes import generate

KINDS = ("noise", "steady", "phases", "walks", "drift", "frozen", "repeats", "few batches", "wide")


def q_of(values, components, lags):
    return CubeStatistics(Cube.of(values)).ranking("q", components, lags)


def batches_of(kind, seed, samples):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(12, 4, samples))
    if kind in ("steady", "phases", "wide"):
        return generate(seed, 12, 60 if kind == "wide" else 4, samples, 1 if kind == "steady" else 3).values
    if kind == "drift":
        loadings = np.sin(np.outer(rng.uniform(1, 9, 4), np.linspace(0, 1, samples)))
        return 0.1 * noise + loadings * rng.normal(size=(12, 1, samples))
    if kind == "frozen":
        return noise * np.resize(np.repeat([1, 0, 1, 1, 0], rng.integers(1, 12, 5)), samples)
    kinds = {"noise": noise, "walks": noise.cumsum(axis=2), "repeats": noise[:, :, np.arange(samples) // 3 % 2]}
    return kinds.get(kind, noise[:2])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_the_optimum_is_that_of_the_full_table(kind, seed):
    samples, min_length = 40 if kind == "wide" else 70 + 31 * seed, [1, 1, 3, 9][seed]
    cost = q_of(batches_of(kind, seed, samples), 1 + seed % 3, 0 if kind == "wide" else seed // 2)
    counts = [1, 2, 4, min(11, samples // min_length), samples // min_length]
    together = find_partitions(cost, "exact", counts, min_length)
    for count, on_curve in zip(counts, together, strict=True):
        least = twins.least_by_full_table(cost, count, min_length)
        for ends in (on_curve, *find_partitions(cost, "exact", [count], min_length)):
            assert (len(ends), ends[-1]) == (count, samples)
            assert min(np.diff([0, *ends])) >= min_length
            assert cost.total(ends) == pytest.approx(least, abs=10 * cost.tolerance)


@pytest.mark.parametrize("kind", ["noise", "phases", "frozen"])
@pytest.mark.parametrize("min_length", [1, 4])
def test_bundles_keep_every_interval_over_a_floor_that_ends_exact(kind, min_length):
    cost = q_of(batches_of(kind, 5, 37), 2, 1)
    starts, ends = np.triu_indices(38, min_length)
    bundler = Bundler(cost, min_length)
    bundles = bundler.everything(np.arange(1, 37))
    for _ in range(8):
        floors, exact = np.full((38, 38), np.nan), np.zeros((38, 38), bool)
        for bundle, slack in enumerate(bundles.slack):
            early, late = (side.where(side.bundles == bundle) for side in (bundles.starts, bundles.ends))
            cells = np.ix_(early.places, late.places)
            assert np.isnan(floors[cells]).all()
            floors[cells], exact[cells] = early.costs[:, None] + late.costs, not slack
        under = cost(starts, ends) - floors[starts, ends]
        assert under.min() >= -cost.tolerance
        assert under[exact[starts, ends]].max(initial=0) <= cost.tolerance
        bundles = bundler.quartered(bundles)
    assert exact[starts, ends].all()


def test_a_small_share_of_the_intervals_is_scored_where_there_are_no_phases():
    cost, scored = q_of(batches_of("steady", 1, 1500), 2, 0), []
    leading = cost.spectra.leading
    cost.spectra.leading = lambda build, matrices, count: scored.append(matrices) or leading(build, matrices, count)
    shares = []
    with reporting_to(lambda task, share: shares.append(share) if task == "Searching exactly" else None):
        find_partitions(cost, "exact", [8], 1)
    assert sum(scored) < 0.15 * 1500**2 / 2
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("unit", [1.0, 0.37, 1e6])
def test_a_cut_in_a_frozen_stretch_is_at_its_start(unit):
    rng = np.random.default_rng(0)
    loadings = np.repeat([[1, 1, 1], [0, 0, 0], [1, -1, 1]], [23, 30, 27], axis=0).T
    values = (rng.normal(size=(30, 1, 80)) + 0.1 * rng.normal(size=(30, 3, 80))) * loadings
    assert find_partitions(q_of(values * unit, 1, 0), "exact", [2], 1) == [(23, 80)]


def test_bundles_that_outgrow_the_memory_are_refused(monkeypatch):
    cost = q_of(batches_of("noise", 0, 300), 1, 0)
    monkeypatch.setattr("dlspp_cli.runtime.limits.MAX_BYTES", 300_000)
    with pytest.raises(DlsppError, match="An exact search for 8 phases"):
        find_partitions(cost, "exact", [8], 1)
