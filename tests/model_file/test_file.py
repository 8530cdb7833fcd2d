"""Models of every release open, and a model holds all that was fitted."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli import PhaseMonitor, read_batches
from dlspp_cli.model_file.file import read_model
from tests.support import ROOT, SAMPLES, refusal, run
from tests.warped import warped_batches

MODELS, FAULTY = ROOT / "tests" / "models", SAMPLES / "faulty.csv"


@pytest.mark.parametrize("method", ["none", "step", "indicator", "dtw"])
def test_models_of_format_1_open_and_score_as_they_did(method, tmp_path):
    done = run("monitor", MODELS / f"format-1-{method}.model", MODELS / "batch.csv", "--format", "json")
    assert done.code == 0, done.err
    [batch], expected = json.loads(done.out)["batches"], json.loads((MODELS / "format-1.json").read_text())[method]
    scores = PhaseMonitor.load(MODELS / f"format-1-{method}.model").scores(MODELS / "batch.csv")
    assert [batch["first_alarm"], batch["top_variables"][0]] == expected["alarm"]
    assert [scores.t2.sum(), scores.q.sum()] == pytest.approx(expected["sums"], rel=1e-9)
    PhaseMonitor.load(MODELS / f"format-1-{method}.model").save(tmp_path / "again")
    assert PhaseMonitor.load(tmp_path / "again").scores(MODELS / "batch.csv").equals(scores)


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_a_damaged_model_is_refused(tmp_path_factory, place, cut):
    whole = (MODELS / "format-1-step.model").read_bytes()
    at, path = int(place * len(whole)), tmp_path_factory.mktemp("damaged") / "model"
    path.write_bytes(whole[:at] if cut else whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    message = refusal("monitor", path, MODELS / "batch.csv")
    assert "damaged" in message or "not a dlspp model" in message


def test_a_newer_model_and_a_file_that_is_none_are_refused(tmp_path):
    newer = json.loads((MODELS / "format-1-step.model").read_text()) | {"version": 99}
    (tmp_path / "model").write_text(json.dumps(newer))
    assert "newer dlspp" in refusal("monitor", tmp_path / "model", FAULTY)
    assert "not a dlspp model" in refusal("monitor", FAULTY, FAULTY)
    assert "nowhere" in refusal("monitor", tmp_path / "nowhere", FAULTY)


@pytest.mark.parametrize("align", ["none", "linear", "step", "indicator", "dtw"])
def test_a_saved_alignment_treats_finished_and_running_batches_as_before(tmp_path, align):
    runs, ends = warped_batches(0, count=9, samples=60, warp=0.2 * (align != "none"), variation=0.01)
    frames = [pd.DataFrame(values, columns=list("abcdef")) for values in runs]
    frames = [frame.assign(step=1 + (frame.index > own[1])) for frame, own in zip(frames, ends, strict=True)]
    fitted = PhaseMonitor(2, 2, 0, align=align, indicator="e" if align == "indicator" else None).fit(frames[1:])
    fitted.save(tmp_path / "model")
    assert PhaseMonitor.load(tmp_path / "model").scores(frames[:1]).equals(fitted.scores(frames[:1]))
    new, models = read_batches(frames[:1]), (fitted.result_.model, read_model(tmp_path / "model"))
    np.testing.assert_array_equal(*(model.alignment.apply(new).cube.values() for model in models))


def test_a_loaded_monitor_has_the_parameters_that_it_was_fitted_with(tmp_path):
    monitor = PhaseMonitor(3, 2, min_length=9, method="top-down", cost="line", align="linear", alarm_share=0.1)
    monitor.fit(SAMPLES / "export.csv").save(tmp_path / "model")
    loaded = PhaseMonitor.load(tmp_path / "model")
    assert loaded.get_params() == monitor.get_params()
    assert (loaded.n_features_in_, loaded.feature_names_in_[2]) == (8, "pH")


def test_codes_that_the_training_batches_were_read_with_are_kept(tmp_path):
    frame = pd.read_csv(SAMPLES / "fermenter.csv")
    frame.loc[[*range(5, 9), *range(6300, 6310)], "pH"] = -9999
    PhaseMonitor(4, 2, 1).fit(read_batches(frame, missing=[-9999])[:-1]).save(tmp_path / "model")
    new, monitor = frame[frame.batch == "F040"], PhaseMonitor.load(tmp_path / "model")
    assert monitor.predict(new).tolist() == monitor.predict(read_batches(new)).tolist() == [False]


def test_an_updated_model_of_format_2_opens_and_scores_as_it_did():
    monitor = PhaseMonitor.load(MODELS / "format-2.model")
    scores, alarms = monitor.scores(MODELS / "batch.csv"), monitor.alarms(MODELS / "batch.csv", finished=True)
    assert [scores.t2.sum(), scores.q.sum()] == pytest.approx([1954.57107, 2.17907709], rel=1e-7)
    assert alarms.severity.tolist() == pytest.approx([19.2758, 2.0335], rel=1e-4)


@pytest.mark.parametrize(("finished", "last"), [(False, [11.21813643, 9.41468603]), (True, [11.18258286, 9.53185494])])
def test_a_model_of_format_3_forecasts_as_it_did(finished, last):
    monitor, lines = PhaseMonitor.load(MODELS / "format-3.model"), pd.DataFrame({"batch": ["B99"], "line": ["b"]})
    made = monitor.forecasts(MODELS / "batch.csv", finished=finished, outcomes=lines)
    assert made[["predicted", "low"]].to_numpy().ravel() == pytest.approx([11.58671509, 9.83484017, *last], rel=1e-8)


def test_a_model_of_format_3_alarms_as_it_did():
    batch = pd.read_csv(MODELS / "batch.csv")
    alarms = PhaseMonitor.load(MODELS / "format-3.model").alarms(
        batch.eval("pressure = pressure + 0.15"), finished=True
    )
    assert dict(zip(alarms.kind, alarms.severity, strict=True)) == pytest.approx(
        {"bias": 3.381071, "feature": 3.879171}
    )
