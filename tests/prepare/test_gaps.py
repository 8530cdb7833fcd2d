"""Gaps are filled closely, and without making a phase."""

import numpy as np
import pytest

from dlspp_cli.prepare.gaps import fill_series
from dlspp_cli.read.load import read_series
from dlspp_cli.read.settings import ReadSettings
from tests.align.test_align import aligned, cube_of, said
from tests.support import result


def one_phase(seed, batches=40, samples=120):
    """Five variables that follow curves, and move together in one way throughout."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(batches, 2, samples))
    for sample in range(1, samples):
        hidden[:, :, sample] = 0.5 * hidden[:, :, sample - 1] + 0.87 * hidden[:, :, sample]
    mixed = np.einsum("vh,bhk->bvk", random.normal(size=(5, 2)), hidden)
    return 30 * np.sin(np.arange(samples) / 8 + np.arange(5)[:, None]) + mixed + 0.3 * random.normal(size=mixed.shape)


def test_a_short_gap_keeps_the_batchs_distance_from_the_others():
    values = np.sin(np.arange(40) / 2) + np.arange(6.0)[:, None, None] * np.ones((1, 2, 1))
    gappy = values.copy()
    gappy[2, 0, 10:14] = gappy[4, 1, 0] = np.nan
    np.testing.assert_allclose(cube_of(aligned(gappy)), values, atol=1e-12)


def test_a_long_gap_is_estimated_from_the_other_variables_and_batches():
    values = one_phase(0)
    gappy = values.copy()
    spread = values.std(axis=0).mean(axis=1)
    first, second = np.argsort(spread)[-2:]  # the others are mostly noise, which nothing predicts
    gappy[3, first, 30:80] = gappy[5, second] = np.nan
    error = cube_of(aligned(gappy)) - values
    assert error[3, first, 30:80].std() < 0.7 * spread[first]
    assert error[5, second].std() < 0.7 * spread[second]
    assert not error[~np.isnan(gappy)].any()


def test_frozen_cells_stay_frozen():
    values = one_phase(1)
    values[:, 0] = np.where(np.arange(120) < 50, 0.1, np.sqrt(np.arange(120)))
    gappy = np.where(np.random.default_rng(0).uniform(size=values.shape) < 0.1, np.nan, values)
    gappy[:9, 0, 40:70] = np.nan
    assert (cube_of(aligned(gappy))[:, 0] == values[:, 0]).all()


GAPS = {
    "scattered": lambda random: random.uniform(size=(40, 5, 120)) < 0.15,
    "one sensor in many batches": lambda _: np.s_[:18, 1, 40:80],
    "all sensors in many batches": lambda _: np.s_[:18, :, 40:80],
    "two sensors in turn": lambda _: (np.arange(20), np.arange(20) % 2, slice(90, None)),
    "short and shared": lambda _: np.s_[:30, 2, 60:64],
    "one sensor in all batches": lambda _: np.s_[:, 1, 50:70],
}


@pytest.mark.parametrize("kind", GAPS)
def test_filling_creates_no_phase(tmp_path, kind):
    for seed in range(2):
        values = one_phase(seed)
        values[GAPS[kind](np.random.default_rng(seed))] = np.nan
        np.save(tmp_path / "gappy.npy", values)
        assert result("partition", tmp_path / "gappy.npy", "-A", 2, "-d", 1)["boundaries"] == [120]


def test_what_is_mostly_missing_is_named_and_left_out():
    values = one_phase(2, batches=6)
    values[:, 3, :70] = values[1, :, 10:100] = np.nan
    kept = aligned(values)
    assert (kept.batches.names, kept.batches.variables) == (("1", "3", "4", "5", "6"), ("x1", "x2", "x3", "x5"))
    assert "missing: batch 2." in said(kept)
    assert "missing: x4 (58%)." in said(kept)


def test_a_series_is_interpolated_on_its_clock():
    data = {"time": [0, 1, 4, 5], "a": [0, np.nan, 8, np.nan], "b": [1, np.nan, np.nan, np.nan]}
    series = fill_series(read_series(data, ReadSettings()))
    assert series.load(0).values.tolist() == [[0], [2], [8], [8]]
    assert "b (75%)" in said(series)
