"""Moments against their slow twin: one entry at a time, from the values that it has."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli.maths.moments import Moments


def with_gaps(seed, shape, offset):
    random = np.random.default_rng(seed)
    values = random.normal(size=shape) + offset
    values[..., 0] = 0.1
    return np.where(random.random(shape) < random.choice([0, 0.3, 0.9]), np.nan, values)


def assert_like_twin(moments, entries):
    for place, values in entries.items():
        known = values[~np.isnan(values)]
        assert moments.count[place] == len(known)
        if not len(known):
            assert np.isnan([moments.mean[place], moments.low[place], moments.high[place]]).all()
            continue
        assert (moments.low[place], moments.high[place]) == (known.min(), known.max())
        np.testing.assert_allclose(moments.mean[place], known.mean(), rtol=1e-14, atol=1e-14)
        expected = np.std(known - known[0], ddof=1) if len(known) > 1 else 0.0
        np.testing.assert_allclose(moments.deviation[place], expected, rtol=1e-6)


@given(seed=st.integers(0, 999), cut=st.integers(1, 11), offset=st.sampled_from([0, 1e8]))
def test_those_of_two_parts_add_up_to_those_of_the_whole(seed, cut, offset):
    values = with_gaps(seed, (12, 3, 4), offset)
    entries = {place: values[:, *place] for place in np.ndindex(3, 4)}
    assert_like_twin(Moments.of(values), entries)
    assert_like_twin(added := Moments.of(values[:cut]) + Moments.of(values[cut:]), entries)
    assert (added.mean[:, 0][added.count[:, 0] > 0] == 0.1).all()


@given(seed=st.integers(0, 999), offset=st.sampled_from([0, 1e8]))
def test_groups_of_rows(seed, offset):
    rows, groups = with_gaps(seed, (30, 3), offset), np.random.default_rng(seed).integers(6, size=30)
    entries = {(group, column): rows[groups == group, column] for group, column in np.ndindex(7, 3)}
    assert_like_twin(Moments.of_groups(rows, groups, 7), entries)
