"""The Python interface for partitions. It shares its code, and so its answers, with the commands."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import dlspp_cli
from dlspp_cli import DlsppError, PhasePartitioner, read_batches, segment
from tests.support import SAMPLES, result

CSV = SAMPLES / "fermenter.csv"


@pytest.mark.parametrize(
    "source",
    [
        lambda: CSV,
        lambda: str(CSV),
        lambda: pd.read_csv(CSV),
        lambda: np.load(SAMPLES / "fermenter.npz")["X"],
        lambda: {name: rows.iloc[:, 1:] for name, rows in pd.read_csv(CSV).groupby("batch")},
        lambda: read_batches(CSV),
    ],
)
def test_every_kind_of_input_gives_the_commands_answer(source):
    expected, found = result("partition", CSV), PhasePartitioner().fit(source())
    assert (found.boundaries_, found.settings_) == (expected["boundaries"], expected["settings"])
    assert found.cost_ == pytest.approx(expected["cost"], rel=1e-12)
    assert found.phases_["end"].tolist() == found.boundaries_
    assert found.changes_["end"].tolist() == found.boundaries_[:-1]
    assert len(found.batch_phases_) == 40 * 4


def test_it_behaves_as_an_estimator():
    values = np.load(SAMPLES / "fermenter.npz")["X"]
    untouched, estimator = values.copy(), PhasePartitioner(np.int64(4), 2, 0, method="exact")
    with pytest.raises(NotFittedError):
        estimator.predict(values)
    labels = estimator.fit_predict(values)
    assert np.bincount(labels).tolist() == [0, 36, 44, 56, 24]
    assert np.array_equal(values, untouched)
    assert np.array_equal(pickle.loads(pickle.dumps(estimator)).predict(values), labels)
    copy = clone(estimator)
    assert copy.get_params() == estimator.get_params()
    assert not hasattr(copy, "boundaries_")
    assert len(copy.set_params(phases=2).fit(values).boundaries_) == 2
    with pytest.raises(DlsppError, match="align to 100 samples"):
        estimator.predict(values[:, :, :100])


@pytest.mark.parametrize(
    "parameters",
    [{"phases": 2.5}, {"phases": True}, {"lags": "two"}, {"method": "best"}, {"cost": "l2"}, {"align": "warp"}],
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(DlsppError, match=next(iter(parameters))):
        PhasePartitioner(**parameters).fit(CSV)


def test_reading_options_take_lists_or_single_names():
    batches = read_batches(CSV, variables=["pH", "agitation [rpm]"], exclude_batches="F001")
    assert (batches.variables, len(batches)) == (("pH", "agitation [rpm]"), 39)


def test_segment_takes_lists_series_and_files():
    flow = pd.read_csv(SAMPLES / "flow.csv", index_col="time", parse_dates=True)["flow"]
    for series in (flow, flow.tolist(), flow.to_numpy(), flow.to_frame(), SAMPLES / "flow.csv"):
        assert segment(series).boundaries == [120, 200, 340, 400]
    assert segment(flow).phases["end_time"][0] == "2024-03-04 07:59:00"


def test_every_public_name_can_be_imported():
    assert [getattr(dlspp_cli, name).__name__ for name in dlspp_cli.__all__] == dlspp_cli.__all__
