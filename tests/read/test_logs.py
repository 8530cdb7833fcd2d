"""Continuous logs are cut into batches, in files and on streams."""

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import DlsppError, read_batches
from tests.exports import assert_same_batches, plant_rows, streamed_batches
from tests.support import refusal, result, run

STARTS = ("2024-05-13 08:10:00", "2024-05-13 08:50:00", "2024-05-13 09:30:00", "2024-05-13 10:10:00")


def log():
    """Four batches of 30 rows, with 10 idle rows before, between and after them."""
    place = np.arange(170) % 40 - 10
    frame = plant_rows(1, 170).drop(columns="batch")
    return frame.assign(running=(place >= 0).astype(int), mode=np.where(place >= 0, "In use", "off"))


def stepped(idle=0, labels=(1, 2, 3)):
    place = np.arange(170) % 40 - 10
    return log().drop(columns=["running", "mode"]).assign(Step=[labels[k // 10] if k >= 0 else idle for k in place])


def said(batches):
    return " ".join(note.message for note in batches.notes)


@pytest.mark.parametrize(
    "condition",
    ["running > 0", "RUNNING=1 and flow >= -1e3", "mode == 'in use'", "mode != off or flow < 0", '"running" <> 0'],
)
def test_each_stretch_that_meets_the_condition_is_a_batch_named_by_its_start(saved, condition):
    batches = saved(log(), batch_when=condition, ignore=["running", "mode"])
    assert (batches.names, batches.lengths, batches.variables) == (STARTS, (30,) * 4, ("flow", "pH"))
    np.testing.assert_array_equal(batches[1].values, log()[["flow", "pH"]][50:80])
    assert "left out 50 idle rows" in said(batches) and "partial" not in said(batches)


@pytest.mark.parametrize(
    "condition", ["running", "running > 0 and", "__import__('os').getpid() > 0", "flow == high", "speed > 0"]
)
def test_a_condition_is_never_code(saved, condition):
    with pytest.raises(DlsppError, match="batch_when"):
        saved(log(), batch_when=condition)


def test_a_flicker_or_a_gap_neither_splits_a_batch_nor_makes_one(saved):
    frame = log().astype({"running": object})
    frame.loc[[20, 61, 62, 63], "running"], frame.loc[[4, 44, 45], "running"] = 0, 1
    frame.loc[100:108, "running"] = "Bad"
    batches = saved(frame, batch_when="running > 0")
    assert (batches.names, batches.lengths) == (STARTS, (30,) * 4)
    for lines_at_a_time in (1, 6, 999):
        assert_same_batches(streamed_batches(frame.to_csv(index=False), batches, lines_at_a_time)[0], batches)
    frame = log()
    frame.loc[60:65, "running"] = 0
    assert len(saved(frame, batch_when="running > 0")) == 5
    assert len(saved(frame, batch_when="running > 0", batch_pause="8min")) == 4


def test_a_batch_goes_on_below_a_header_in_another_order(saved):
    text = log()[:52].to_csv(index=False) + log()[52:].iloc[:, ::-1].to_csv(index=False)
    batches = saved(log(), batch_when="mode != off")
    assert_same_batches(streamed_batches(text, batches)[0], batches)


def test_a_log_is_cut_at_its_pauses(saved):
    frame = log().query("running > 0")[["time", "flow", "pH"]]
    batches = saved(frame, batch_pause="5min")
    assert (batches.names, batches.lengths) == (STARTS, (30,) * 4)
    assert_same_batches(streamed_batches(frame.to_csv(index=False), batches)[0], batches)
    hours = frame.assign(time=frame.index / 60)
    assert saved(hours.rename(columns={"time": "Time [h]"}), batch_pause="5min").lengths == (30,) * 4
    assert saved(hours, batch_pause=0.1).lengths == (30,) * 4
    with pytest.raises(DlsppError, match="unit of time is not known"):
        saved(hours, batch_pause="5min")


@pytest.mark.parametrize("frame", [stepped(), stepped("Idle", ("fill", "heat", "drain"))])
def test_a_step_that_starts_over_cuts_by_itself(saved, frame):
    batches = saved(frame)
    assert (batches.names, batches.lengths, len(batches.steps)) == (STARTS, (30,) * 4, 3)
    assert_same_batches(streamed_batches(frame.to_csv(index=False), batches)[0], batches)
    assert len(saved(frame, batch="none")) == 1


def test_an_unnamed_step_cuts_but_a_switch_does_not(saved):
    frame = stepped().query("Step > 0").drop(columns="time").rename(columns={"Step": "Tag7"})
    assert saved(frame).names == ("row 1", "row 31", "row 61", "row 91")
    assert len(saved(log().drop(columns="mode"))) == 1


def test_partial_batches_are_said_to_be(saved):
    for batches in (saved(log()[25:145], batch_when="running > 0"), saved(stepped()[25:145])):
        assert "may be partial: 2024-05-13 08:25:00, 2024-05-13 10:10:00." in said(batches)


@pytest.mark.parametrize(("frame", "options"), [(log(), {"batch_when": "running > 0"}), (stepped(), {})])
def test_a_batch_may_span_the_files_of_a_log(tmp_path, frame, options):
    for name, rows in (("b", frame[:65]), ("a", frame[64:100]), ("c", frame[100:])):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    batches = read_batches(tmp_path, **options)
    assert (batches.names, batches.lengths) == (STARTS, (30,) * 4)


def test_each_vessel_is_cut_by_itself(saved):
    frame = pd.concat([log().assign(vessel=name) for name in ("R1", "R2")]).sort_values("time")
    assert saved(frame, batch="vessel", batch_when="running > 0").names[3:5] == (f"R1 {STARTS[3]}", f"R2 {STARTS[0]}")


def test_a_tall_log_is_cut_by_a_tag_that_is_logged_on_change(saved):
    tall = log().melt("time", ["flow", "pH", "mode"], "tag")
    tall = tall[(tall.tag != "mode") | (tall.value != tall.value.shift())]
    assert saved(tall, batch_when="mode != off").lengths == (30,) * 4


def test_the_one_batch_error_offers_the_likely_cut():
    assert "--batch-when 'running > 0'" in refusal("partition", "-", stdin=log().to_csv(index=False))
    assert "--batch-pause '5min'" in refusal("partition", "-", stdin=log().query("running > 0").to_csv(index=False))


def test_a_model_keeps_its_cut(tmp_path):
    log().to_csv(path := tmp_path / "log.csv", index=False)
    result("fit", path, "--batch-when", "running > 0", "--ignore", "running", "-o", tmp_path / "model")
    filed, piped = (run("monitor", tmp_path / "model", name, stdin=path.read_bytes()) for name in (path, "-"))
    assert filed.out == piped.out and filed.out.count(STARTS[2]) == 30
    assert "left out 50 idle rows" in piped.err and "partial" not in piped.err
    assert "may be partial" in run("monitor", tmp_path / "model", "-", stdin=log()[:25].to_csv(index=False)).err
    log()[10:40].drop(columns="running").to_csv(path, index=False)
    assert [one["batch"] for one in result("monitor", tmp_path / "model", path)["batches"]] == ["log"]


def test_a_model_of_named_batches_cuts_a_log_by_its_steps(tmp_path):
    frame = stepped().query("Step > 0")
    frame.assign(batch=np.repeat(list("abcd"), 30)).drop([12, 55]).to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(path := tmp_path / "log.csv", index=False)
    result("fit", tmp_path / "a.csv", "--align", "step", "-o", tmp_path / "model")
    for name in (path, "-"):
        found = result("monitor", tmp_path / "model", name, stdin=path.read_bytes())["batches"]
        assert tuple(one["batch"] for one in found) == (STARTS if name == path else ("stdin", *STARTS[1:]))
