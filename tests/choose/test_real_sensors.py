"""`auto` on what real sensors and loggers record."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli import PhasePartitioner, segment
from dlspp_cli.choose.loadings import difference_and_jump, loading_changes
from dlspp_cli.choose.recurrence import recurrence
from tests import twins
from tests.processes import Process, generate
from tests.sensors import KINDS
from tests.series import CHANGELESS, one_step, remembering


def assert_found(process, **options):
    found = PhasePartitioner(**options).fit(process.data)
    assert found.boundaries_ == pytest.approx(process.ends, abs=2)
    return found


@pytest.mark.parametrize("phases", [1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_sensors_neither_make_nor_hide_a_phase(kind, phases):
    for seed in range(2):
        assert_found(KINDS[kind](np.random.default_rng(seed), generate(seed, 30, 7, 200, phases, noise=0.3)))


@pytest.mark.parametrize("wandering", [lambda steps: 2 * steps[:, :, :1], lambda steps: 0.2 * steps.cumsum(axis=2)])
def test_phases_show_through_larger_lasting_differences(wandering):
    process = generate(4, 20, 6, 200, 3, noise=0.3)
    values = process.values / process.values.std(axis=0).mean(axis=1, keepdims=True)
    assert_found(Process(values + wandering(np.random.default_rng(0).normal(size=values.shape)), process.ends, {}))


def test_independent_random_walks_have_one_phase():
    assert_found(Process(np.random.default_rng(0).normal(size=(15, 5, 300)).cumsum(axis=2), (300,), {}))


def test_more_phases_than_are_tried_at_first():
    assert_found(generate(1, 30, 8, 1200, 24, latents=1, noise=0.3))


def test_two_batches_cannot_show_that_anything_recurs():
    record = PhasePartitioner().fit(generate(0, 2, 6, 100, 2).values).result_.record()
    assert (record["boundaries"], record["clear_elbow"]) == ((100,), False)
    assert "three batches" in record["reasons"]["phases"]


def test_a_first_order_system_without_noise_needs_one_lag():
    rng = np.random.default_rng(5)
    inputs, states = rng.normal(size=(2, 25, 2, 140))
    for sample in range(1, 140):
        inputs[:, :, sample] += 0.7 * inputs[:, :, sample - 1]
        states[:, :, sample] = states[:, :, sample - 1] @ [[0.5, 0.3], [-0.4, 0.2]] + inputs[:, ::-1, sample - 1]
    assert PhasePartitioner().fit(np.hstack([inputs, states])[:, :, 40:]).settings_["lags"] == 1


def test_a_minimum_length_is_chosen_only_beside_another_auto():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 1, 100)) + 0.3 * rng.normal(size=(40, 4, 100))
    values[:, :2, :1] *= -1
    assert PhasePartitioner(2, 1, 0).fit(values).boundaries_ == [1, 100]
    assert PhasePartitioner(2, 1, min_length=1).fit(values).boundaries_[0] < 4
    assert len(PhasePartitioner(25, 1).fit(values).boundaries_) == 25
    for method in ("bottom-up", "exact"):
        found = PhasePartitioner(2, 1, method=method).fit(values)
        assert (len(found.boundaries_), found.settings_["min_length"], "min_length" in found.reasons_) == (2, 4, True)
        assert found.phases_["length"].min() >= 4
        assert PhasePartitioner(**found.settings_).fit(values).boundaries_ == found.boundaries_


@pytest.mark.parametrize("kind", CHANGELESS)
def test_a_changeless_series_stays_whole(kind):
    rng = np.random.default_rng(0)
    assert sum(len(segment(CHANGELESS[kind](rng, samples)).boundaries) > 1 for samples in [100, 200, 1500] * 7) <= 1


def test_steps_are_found_in_any_noise():
    rng = np.random.default_rng(0)
    series, end = one_step(rng, 100)
    assert segment(series).boundaries == pytest.approx([end, 100], abs=2)
    step = np.repeat([0, 1], 400)
    assert segment(8 * step + remembering(rng, 800, 0.9)).boundaries == [400, 800]
    assert segment(np.round(20 + step + rng.normal(scale=0.025, size=800), 1)).boundaries == [400, 800]
    settling = np.convolve(step, 0.2 * 0.8 ** np.arange(800))[:800] + rng.normal(scale=0.01, size=800)
    assert segment(settling).boundaries == pytest.approx([403, 800], abs=3)


def test_hundreds_of_clear_levels():
    series = np.tile([0, 100], 100).repeat(20) + np.random.default_rng(0).normal(size=4000)
    assert segment(series).boundaries == list(range(20, 4001, 20))


def test_copies_of_a_column_are_no_more_evidence():
    noise = np.random.default_rng(0).normal(size=(400, 9))
    assert segment(noise[:, :1] + 0.01 * noise[:, 1:]).boundaries == [400]


@pytest.mark.parametrize(("batches", "features", "shared"), [(8, 20, 0), (40, 6, 0), (40, 30, 3)])
def test_chance_recurs_no_more_than_a_normal_deviate_says(batches, features, shared):
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(500, batches, features)) + shared * rng.normal(size=(500, batches, 1))
    assert 0.01 <= np.mean([recurrence(draw) > 1.645 for draw in draws]) <= 0.08


@given(st.integers(0, 10**6), st.integers(2, 7))
def test_loading_changes_match_their_twin(seed, cut):
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(5, 9, 4)), difference_and_jump(np.arange(9), cut)
    covariance = np.einsum("ikp,ikq->pq", rows, rows) / 45
    variances, axes = np.linalg.eigh(covariance)
    found = loading_changes(rows, weights, variances, axes, 2)
    assert found == pytest.approx(twins.loading_changes(rows, cut, covariance, axes, 2))


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_column_does_not_drown_the_clean_steps_of_another(seed):
    noise = np.random.default_rng(seed).normal(size=60)
    assert segment(np.column_stack([noise, np.repeat([7.0, 6.5, 7.2], [20, 25, 15])])).boundaries == [20, 45, 60]
