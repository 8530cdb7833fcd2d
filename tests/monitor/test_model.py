"""`dlspp fit`, the model file, and the Python interface."""

from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from dlspp_cli import DlsppError, PhaseMonitor, read_batches
from dlspp_cli.model_file.file import read_model
from dlspp_cli.monitor.charts import Charts
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.stack import Stack
from tests.faults import generated
from tests.monitor.twin import alarm_charts, textbook_scores
from tests.support import ROOT, SAMPLES, refusal, result

MODELS = ROOT / "tests" / "models"
NORMAL, FAULTY = SAMPLES / "fermenter.npz", SAMPLES / "faulty.csv"


@pytest.mark.parametrize("lags", [0, 2])
def test_t2_and_q_are_the_textbook_ones(lags):
    normal, fresh = generated(0, 12, 1, variables=5, samples=40)
    scores = PhaseMonitor(lags=lags, boundaries=[9, 25, 40], limits="theory").fit(normal).scores(fresh)
    np.testing.assert_allclose([scores.t2, scores.q], textbook_scores(normal, fresh[0], (9, 25, 40), lags), rtol=1e-8)
    np.testing.assert_allclose(scores.combined, scores.t2 / scores.t2_limit + scores.q / scores.q_limit)


@pytest.fixture(scope="module")
def long_batches(tmp_path_factory):
    normal, fresh = generated(1, 10, 1, variables=4, samples=600)
    path = tmp_path_factory.mktemp("long") / "model"
    PhaseMonitor(lags=2, boundaries=[200, 201, 600]).fit(normal).save(path)
    values = np.where(np.random.default_rng(0).random((600, 4)) < 0.05, np.nan, fresh[0].T)
    values[100:130, 1], values[300:320, 2], values[400, 0] = np.nan, fresh[0, 2, 300], 1e9
    return read_model(path).baseline, values


def test_the_alarm_charts_match_their_slow_twin(long_batches):
    baseline, values = long_batches
    kinds = ("sudden", "shift", "offset", "mismatch", "stuck", "bias", "change")
    charts = Charts(baseline, kinds=kinds).read(on_the_clock(values, np.arange(600))).charts
    np.testing.assert_allclose(charts[:, :, 0].T, alarm_charts(baseline, values), rtol=1e-7, atol=1e-9)


@given(cuts=st.sets(st.integers(1, 599), max_size=40))
def test_rows_give_the_same_bits_however_they_are_cut(long_batches, cuts):
    baseline, values = long_batches
    whole, charts = Charts(baseline).read(on_the_clock(values, np.arange(600))), Charts(baseline)
    pieces = [charts.read(on_the_clock(values, rows)) for rows in np.split(np.arange(600), sorted(cuts))]
    assert np.array_equal(np.concatenate([piece.charts for piece in pieces], axis=1), whole.charts)
    for column in map(attrgetter, ("signals.t2", "signals.q")):
        assert np.array_equal(np.concatenate([column(piece) for piece in pieces]), column(whole))


def on_the_clock(values, rows):
    return Stack.of([TimedRows(values[rows], rows, 1.0 * rows)])


def test_units_and_column_order_change_nothing():
    normal, faulty = pd.read_csv(SAMPLES / "fermenter.csv"), pd.read_csv(FAULTY)

    def converted(frame):
        variables = (frame.iloc[:, 2:] + 1e4) * 10.0 ** np.arange(-12, 12, 3)
        return pd.concat([variables.iloc[:, ::-1], frame.iloc[:, :2]], axis=1)

    plain, other = PhaseMonitor(4, 2, 1).fit(normal), PhaseMonitor(4, 2, 1).fit(converted(normal))
    pd.testing.assert_frame_equal(other.scores(converted(faulty)), plain.scores(faulty), rtol=1e-6)
    alarms = (table.drop(columns="description") for table in (other.alarms(converted(faulty)), plain.alarms(faulty)))
    pd.testing.assert_frame_equal(*alarms, rtol=1e-6)


def test_variables_and_phases_without_variance_are_still_watched():
    normal, fresh = generated(2, 20, 3, variables=4, samples=60)
    for cube in (normal, fresh):
        cube[:, 0], cube[:, :, :10] = 0.0, 0.0
    fresh[1, 0, 30:], fresh[2, 3, 2:] = 1e-3, 1e300
    for limits in ("calibrated", "theory"):
        monitor = PhaseMonitor(lags=1, boundaries=[10, 60], limits=limits).fit(normal)
        assert np.isfinite(monitor.scores(fresh).select_dtypes(float)).all(axis=None)
        first = monitor.alarms(fresh[1:]).drop_duplicates("batch")
        assert first.variables.str[:2].tolist() == ["x1", "x4"]


def test_the_estimator_and_the_commands_share_one_model(tmp_path):
    monitor = clone(PhaseMonitor(phases=4, lags=1, confidence=0.95))
    with pytest.raises(NotFittedError):
        monitor.predict(FAULTY)
    monitor.fit(NORMAL).save(tmp_path / "saved")
    record = result("fit", NORMAL, "-C", 4, "-d", 1, "--confidence", 0.95, "-o", tmp_path / "fitted")
    assert (tmp_path / "saved").read_bytes() == (tmp_path / "fitted").read_bytes()
    loaded = PhaseMonitor.load(tmp_path / "fitted")
    assert loaded.get_params() == monitor.get_params() and loaded.false_alarms_ == record["false_alarms"]
    assert loaded.predict(FAULTY).tolist() == [False, True, True, True]


def test_a_file_read_in_chunks_fits_as_in_memory(tmp_path, monkeypatch):
    normal, _ = generated(3, 30, 0, samples=60)
    np.save(tmp_path / "normal.npy", normal)
    PhaseMonitor().fit(normal).save(tmp_path / "whole")
    monkeypatch.setattr("dlspp_cli.data.cube.CHUNK_BYTES", 20_000)
    result("fit", tmp_path / "normal.npy", "-o", tmp_path / "chunked")
    whole, chunked = (read_model(tmp_path / name) for name in ("whole", "chunked"))
    assert np.array_equal(whole.limits, chunked.limits) and np.array_equal(whole.thresholds, chunked.thresholds)


@pytest.mark.parametrize("name", ["boundaries.csv", "boundaries.json"])
def test_the_boundaries_of_partition_are_taken(tmp_path, name):
    found = result("partition", NORMAL, "-C", 3, "-A", 2, "-d", 2, "-o", tmp_path)
    fitted = result("fit", NORMAL, "--boundaries", tmp_path / name, "-o", tmp_path / "model")
    assert fitted["boundaries"] == found["boundaries"]
    assert fitted["settings"]["lags"] == (2 if name.endswith("json") else 1)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffPhase;Start;End;Length;Cost\r\n2;51;160;3;0,5\r\n1;1;50,0;9;1,5\r\n;;;;\r\n".encode(),
        "end\n50\n160\n".encode("utf-16"),
        b'{"boundaries": [50, 160], "phases": [{"start": 1, "end": 160, "length": 160}]}',
        b'{"phases": [{"start": 1, "end": 50}, {"start": 51, "end": 160}]}',
    ],
)
def test_edited_boundaries_are_taken(tmp_path, content):
    (tmp_path / "edited").write_bytes(content)
    assert PhaseMonitor(lags=0, boundaries=tmp_path / "edited").fit(NORMAL).boundaries_ == [50, 160]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("phase,start,end\n1,1,50\n2,60,160\n", "starts at 60"),
        ("phase,start,end\n1,1,50\n2,51,150\n", "160 samples"),
        ("end\n90\n50\n160\n", "not after 90"),
        ("phase,end\n1,50.5\n2,160\n", "50.5"),
        ("phase,stop\n1,50\n2,160\n", "column 'end'"),
        ('{"boundaries": [50, 160], "phases": [{"start": 1, "end": 70, "length": 160}]}', "disagree"),
        ('{"boundaries": [50, 160,]}', "line 1"),
        ('{"boundaries": 3}', "list of boundaries"),
    ],
)
def test_inconsistent_boundaries_are_refused(tmp_path, content, cause):
    (tmp_path / "edited").write_text(content)
    assert cause in refusal("fit", NORMAL, "--boundaries", tmp_path / "edited", "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_impossible_fits_are_refused(tmp_path):
    model = ("-o", tmp_path / "model")
    assert "Missing option '--output'" in refusal("fit", NORMAL)
    assert "--confidence" in refusal("fit", NORMAL, *model, "--confidence", 99)
    assert "--alarm-share" in refusal("fit", NORMAL, *model, "--alarm-share", "nan")
    assert "replace an input" in refusal("fit", NORMAL, "-o", NORMAL)
    wide = np.random.default_rng(0).normal(size=(3, 5000, 12))
    with pytest.raises(DlsppError, match="at least 3"):
        PhaseMonitor().fit(wide[:2, :4])
    with pytest.raises(DlsppError, match="GB of memory"):
        PhaseMonitor(lags=10, boundaries=[12]).fit(read_batches(wide, axes="bvt"))


@pytest.mark.parametrize("name", ["boundaries-1.csv", "boundaries-1.json"])
def test_boundary_files_of_every_format_version_open(name):
    fitted = PhaseMonitor(boundaries=MODELS / name).fit(NORMAL)
    assert fitted.boundaries_ == [80, 136, 160]
    assert name.endswith(".csv") or fitted.settings_["lags"] == 2


@pytest.mark.parametrize("constants", [0, 1])
def test_a_lone_variable_without_memory_is_watched_by_q(constants, tmp_path):
    batches = np.random.default_rng(0).normal(size=(21, 1 + constants, 40))
    batches[:, 1:], batches[20, 0, 20:] = 5.0, 8.0
    np.save(tmp_path / "old.npy", batches[:20])
    np.save(tmp_path / "new.npy", batches[20:])
    fitted = result("fit", tmp_path / "old.npy", "--axes", "bvt", "-o", tmp_path / "model")
    assert {phase["components"] for phase in fitted["phases"]} == {0}
    [batch] = result("monitor", tmp_path / "model", tmp_path / "new.npy", "--axes", "bvt", "-o", tmp_path / "out")[
        "batches"
    ]
    assert batch["alarms"][0]["onset"] == 21
