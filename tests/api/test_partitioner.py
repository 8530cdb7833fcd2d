"""The Python interface for partitions. It shares its code, and so its answers, with the commands."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import dlspp_cli
from dlspp_cli import DlsppError, PhasePartitioner, read_batches, segment
from tests.support import SAMPLES, result, run
from tests.warped import warped_batches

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
    with pytest.raises(DlsppError, match="lacks the model's variables"):
        estimator.predict(values[:, :3])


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


@pytest.mark.parametrize("align", ["linear", "step", "dtw"])
def test_a_new_batch_is_aligned_as_it_would_have_been_in_training(align):
    batches = read_batches(SAMPLES / "export.csv")[:12]
    found = pickle.loads(pickle.dumps(PhasePartitioner(4, 2, 1, align=align).fit(batches)))
    name = batches.names[5]
    assert found.batch_phases(batches[5:6]).equals(found.batch_phases_.query("batch == @name").reset_index(drop=True))
    new, trained = found.transform(batches[5:6]), found.aligned_.loc[[name]]
    assert 0 < new.isna().mean(axis=None) < 0.05
    pd.testing.assert_frame_equal(new.fillna(trained), trained, check_index_type=False)


def test_new_batches_get_their_phases_in_their_own_rows():
    batches, ends = warped_batches(3, count=30, variation=0.01)
    found = PhasePartitioner(4, 2, 0).fit(batches[:24])
    own = found.batch_phases(batches[24:]).end.to_numpy().reshape(6, 4)
    assert own[:, -1].tolist() == [len(values) for values in batches[24:]]
    assert np.abs(own[:, :-1] - ends[24:]).max() <= 4


def test_a_slow_new_batch_is_stretched_onto_batches_of_one_length():
    values = np.load(SAMPLES / "fermenter.npz")["X"]
    slow = values[0].T.repeat(2, axis=0)
    own = PhasePartitioner(4, 2, 0).fit(values[1:]).batch_phases([slow])
    assert own.end.tolist() == pytest.approx([72, 160, 272, 320], abs=1)


def test_loadings_and_scores_are_each_phases_pca():
    values = np.load(SAMPLES / "fermenter.npz")["X"]
    found = PhasePartitioner(4, 2, 1).fit(values)
    z = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    start, end = found.boundaries_[:2]
    rows = np.array([np.r_[batch[:, k], batch[:, k - 1]] for batch in z for k in range(start, end)])
    loadings = found.loadings_.loc[2].to_numpy()
    np.testing.assert_allclose(np.abs(np.linalg.svd(rows, full_matrices=False).Vh[:2] @ loadings), np.eye(2), atol=1e-8)
    np.testing.assert_allclose(found.scores_.xs(2, level="phase"), rows @ loadings, atol=1e-8)
    np.testing.assert_array_equal(found.aligned_.loc["3"], values[2].T)


def test_a_seed_of_none_is_drawn_and_recorded():
    first = PhasePartitioner(4, 2, 0, bootstrap=3, seed=None).fit(CSV)
    seed = first.result_.record()["bootstrap"]["seed"]
    assert PhasePartitioner(4, 2, 0, bootstrap=3, seed=seed).fit(CSV).phases_.equals(first.phases_)


def test_uneven_batches_of_one_variable_are_warped():
    batches = [values[:, :1] for values in warped_batches(1, count=8, missing=0)[0]]
    assert PhasePartitioner(3, cost="line", align="dtw").fit(batches).result_.record()["alignment"] == "dtw"


def test_the_result_saves_what_the_command_writes(tmp_path):
    run("partition", CSV, "-o", tmp_path / "command")
    PhasePartitioner().fit(CSV).result_.save(tmp_path / "python")
    assert {path.name for path in (tmp_path / "python").iterdir()} == {
        path.name for path in (tmp_path / "command").iterdir()
    }
    for path in (tmp_path / "command").glob("*.csv"):
        assert (tmp_path / "python" / path.name).read_text() == path.read_text()
