"""A column that only looks like a step aligns the batches if that fits, and is otherwise a variable."""

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import PhaseMonitor, read_batches
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.settings import ReadSettings
from tests.exports import streamed_batches
from tests.support import result
from tests.warped import warped_batches


def with_column(make, **shape):
    batches, ends = warped_batches(0, count=16, samples=80, missing=0, **shape)
    frames = [pd.DataFrame(values, columns=list("abcdef")) for values in batches]
    for number, (frame, own) in enumerate(zip(frames, ends, strict=True)):
        frame.insert(2, "mode", make(np.arange(len(frame)), own, number))
    return pd.concat(frame.assign(batch=f"B{number}") for number, frame in enumerate(frames))


def true_steps(rows, ends, number):
    return 10 * np.searchsorted(ends, rows, side="right")


def test_true_steps_align_and_a_new_level_is_unknown():
    frame = with_column(true_steps)
    found = result("partition", "-", "-C", 2, stdin=frame.to_csv(index=False))
    assert (found["alignment"], found["shape"]["variables"]) == ("step", 6)
    expected = PhaseMonitor(phases=2).fit(frame).result_.model.expected
    new = frame[frame.batch == "B0"].replace({"mode": {20: 25}})
    for source in (new, read_batches(new)):
        batches, _ = read_as_trained(source, ReadSettings(), expected)
        assert batches.roles.step_guessed
        np.testing.assert_array_equal(batches[0].steps < 0, new["mode"] == 25)
    [streamed], _ = streamed_batches(new.to_csv(index=False), read_batches(frame))
    np.testing.assert_array_equal(streamed.steps < 0, new["mode"] == 25)
    first = PhaseMonitor(phases=2).fit(frame).alarms(new).iloc[0]
    assert (first.kind, first.variables, first.raised) == ("step", "mode", (new["mode"] == 25).argmax() + 1)


def test_a_pump_that_starts_once_is_a_variable():
    text = with_column(lambda rows, ends, number: 1 * (rows > 8 + number * 29 % 50)).to_csv(index=False)
    for command in ("partition", "inspect"):
        assert result(command, "-", stdin=text)["variables"] == ["a", "b", "mode", "c", "d", "e", "f"]
    assert result("partition", "-", "--step", "mode", stdin=text)["alignment"] == "step"


@pytest.mark.parametrize("way", ["file", "stream", "batches"])
def test_a_wrong_set_point_raises_an_alarm(tmp_path, way):
    frame = with_column(true_steps, warp=0)
    frame.to_csv(tmp_path / "a.csv", index=False)
    result("fit", tmp_path / "a.csv", "-C", 2, "-o", tmp_path / "model")
    new = frame[frame.batch.isin(["B0", "B1"])].replace({"mode": {20: 25}})
    new.to_csv(path := tmp_path / "b.csv", index=False)
    if way == "batches":
        batches, absent = read_as_trained(
            read_batches(new), ReadSettings(), PhaseMonitor.load(tmp_path / "model").result_.model.expected
        )
        assert not absent and 25 in batches[0].values[:, 2]
    else:
        found = result("monitor", tmp_path / "model", path if way == "file" else "-", stdin=path.read_bytes())
        assert [batch["top_variables"][0] for batch in found["batches"]] == ["mode", "mode"]
