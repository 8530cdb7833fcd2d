"""The closed forms of the screening, against loops."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli.maths.arrays import quantile
from dlspp_cli.maths.shrinkage import Shrunken
from dlspp_cli.prepare.features import Stretches

SEEDS = st.integers(0, 10_000)


@given(seed=SEEDS, count=st.integers(1, 30), share=st.floats(0, 1))
def test_quantiles_are_numpys(seed, count, share):
    values = np.random.default_rng(seed).normal(size=(count, 2, 3))
    np.testing.assert_allclose(quantile(values, share), np.quantile(values, share, axis=0), atol=1e-12)


@given(seed=SEEDS, lengths=st.lists(st.integers(2, 20), min_size=1, max_size=4))
def test_features_are_those_of_a_fitted_line(seed, lengths):
    ends = np.cumsum(lengths).tolist()
    values = np.random.default_rng(seed).normal(size=ends[-1])
    wanted = []
    for part in np.split(values, ends[:-1]):
        line = np.polyval(np.polyfit(np.arange(len(part)), part, 1), np.arange(len(part)))
        wanted.append([part.mean(), line[-1] - line[0], np.sqrt(np.mean((part - line) ** 2))])
    np.testing.assert_allclose(np.transpose(Stretches(ends).features(values)), wanted, atol=1e-6)


@given(seed=SEEDS, count=st.integers(5, 20), columns=st.integers(2, 30))
def test_leaving_a_row_out_is_the_same_as_fitting_without_it(seed, count, columns):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(count, columns)) + rng.normal(size=(count, 1))
    covariance = Shrunken.of(rows)
    left, leverage = covariance.unexplained(rows)
    for row in range(count):
        others = np.delete(rows, row, axis=0)
        refitted = np.linalg.solve(others.T @ others + covariance.ridge * np.eye(columns), rows[row])
        np.testing.assert_allclose(left[row] / (1 - leverage[row]), covariance.ridge * refitted, atol=1e-6)
