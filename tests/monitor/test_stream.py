"""`dlspp monitor` on files and on standard input."""

import gzip
import io
import json
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli import PhaseMonitor
from tests.support import COMMAND, SAMPLES, refusal, result, run

FAULTY = SAMPLES / "faulty.csv"
LINES = FAULTY.read_text(encoding="utf-8").splitlines(keepends=True)
FRAME = pd.read_csv(FAULTY)


@pytest.fixture(scope="module")
def whole(model):
    return run("monitor", model, FAULTY).out


def streamed(model, content, *options):
    done = run("monitor", model, "-", *options, stdin=content)
    assert done.code == 0, done.err
    return done


def both_ways(model, content, folder, *options):
    """The output, which must be the same from a file and from a stream, and the stream's messages."""
    (folder / "data.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    done = streamed(model, content, *options)
    assert run("monitor", model, folder / "data.csv", *options).out == done.out
    return done


def test_the_sample_faults_are_named_and_dated(model, whole):
    batches = result("monitor", model, FAULTY)["batches"]
    causes = [batch["top_variables"][:1] for batch in batches]
    assert causes == [[], ["pH"], ["feed_rate [L/h]"], ["dissolved_oxygen [%]"]]
    assert [batch["alarms"][0]["onset"] for batch in batches[1:]] == pytest.approx([60, 94, 100], abs=4)
    rows = pd.read_csv(io.StringIO(whole))
    assert ",".join(rows) == "batch,sample,phase,t2,t2_limit,q,q_limit,combined,combined_limit,alarm"
    for batch in batches:
        own = rows[rows.batch == batch["batch"]]
        assert batch["first_alarm"] == next(iter(own["sample"][own.alarm == 1]), None)
        assert batch["over_limit"]["either"] == ((own.t2 > own.t2_limit) | (own.q > own.q_limit)).sum()


@given(rows=st.integers(1, len(LINES) - 1))
def test_a_streamed_prefix_gives_the_lines_of_the_whole_file(model, whole, rows):
    assert streamed(model, "".join(LINES[: rows + 1])).out.splitlines() == whole.splitlines()[: rows + 1]


def test_interleaved_rows_are_answered_in_their_order(model, whole):
    mixed, lines = FRAME.sort_values("time [h]", kind="stable"), whole.splitlines()
    assert streamed(model, mixed.to_csv(index=False)).out.splitlines()[1:] == [lines[row + 1] for row in mixed.index]


def test_each_row_is_answered_before_the_next_arrives(model, whole, tmp_path):
    command = [*COMMAND, "monitor", model, "-", "-o", tmp_path, "--fail-on-alarm"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        answers = []
        for line in [LINES[0] + LINES[1], *LINES[2:260]]:
            process.stdin.write(line)
            process.stdin.flush()
            answers += [process.stdout.readline() for _ in range(line.count("\n"))]
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 3
    assert answers == whole.splitlines(keepends=True)[:260]
    assert (tmp_path / "samples.csv").read_text() == "".join(answers)
    assert pd.read_csv(tmp_path / "alarms.csv").raised.tolist() == [61]


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
        ("Fermenter 2\n\n" + FRAME.iloc[:, ::-1].to_csv(sep="\t", index=False, quoting=1)).encode("utf-16"),
        FRAME.rename(columns=lambda name: name.split(" [")[0].upper()).assign(note="a, b").to_csv(index=False),
        "".join([*LINES[:161], "\n", LINES[0], *LINES[161:]]).rstrip(),
        gzip.compress(FAULTY.read_bytes()),
        FRAME.melt(["batch", "time [h]"], var_name="tag").to_csv(index=False),
    ],
    ids=["european", "titled", "renamed", "joined", "gzip", "tall"],
)
def test_spellings_change_nothing(model, whole, tmp_path, content):
    assert both_ways(model, content, tmp_path).out == whole


def test_bad_lines_are_reported_and_the_stream_goes_on(model, whole):
    bad = ["nonsense\n", LINES[20], LINES[31].replace("15.5", "soon"), LINES[31].replace("15.5", "1e9"), '"a,\n']
    done = streamed(model, "".join(LINES[:31] + bad).encode() + b"\xff\x00\n" + "".join(LINES[31:]).encode())
    assert done.out == whole
    assert all(f"Skipped line {line}" in done.err for line in (32, 34, 36, 37))
    assert "come again" in done.err and "its time, 1000000000, is out of line" in done.err


def test_gaps_and_absent_variables_are_reported_and_scored_alike(model, tmp_path):
    gappy = FRAME.drop(columns="agitation [rpm]").drop(index=[0, 1, 30, 31, 32]).astype(object)
    gappy.loc[[2, 50], "pH"], gappy.loc[70:90, "temperature [°C]"], gappy.iloc[99, 2:] = "Bad", -9999, None
    done = both_ways(model, gappy.to_csv(index=False), tmp_path)
    assert "has no agitation" in done.err and "no value for pH" in done.err
    rows = pd.read_csv(io.StringIO(done.out))
    assert rows.groupby("batch", sort=False).alarm.any().tolist() == [False, True, True, True]
    assert np.flatnonzero(rows.isna().any(axis=1)).tolist() == [99]  # the row with no value at all


def test_a_file_mends_no_row_with_a_later_one(model, whole, tmp_path):
    again, untimed = LINES[31].replace("15.5", "15"), LINES[32].replace("16.0", "")
    assert both_ways(model, "".join([*LINES[:31], again, untimed, *LINES[31:]]), tmp_path).out == whole


def test_a_sensor_that_is_known_to_be_broken_can_be_ignored(model, tmp_path):
    rows = pd.read_csv(io.StringIO(both_ways(model, "".join(LINES), tmp_path, "--ignore", "ph,time").out))
    assert rows.groupby("batch", sort=False).alarm.any().tolist() == [False, False, True, True]


def test_an_overrun_is_reported_and_scored(model, tmp_path):
    longer = FRAME.iloc[[*range(160), 159, 158]].assign(**{"time [h]": [0.5 * row for row in range(1, 163)]})
    done = both_ways(model, longer.to_csv(index=False), tmp_path)
    assert "sample 161: it has run longer" in done.err and done.out.splitlines()[-1].startswith("normal,162,4,")


def test_a_plant_export_streams_by_its_steps(tmp_path):
    export, model = SAMPLES / "export.csv", tmp_path / "model"
    assert result("fit", export, "-o", model)["alignment"] == "step"
    text = export.read_text(encoding="utf-8")
    assert len(both_ways(model, text, tmp_path).out.splitlines()) == text.count("\n") - 3
    assert "the step is none of" in both_ways(model, text.replace("cooling", "harvest"), tmp_path).err
    assert "recipe steps in Step" in refusal("monitor", model, FAULTY)


def test_every_format_works_on_a_stream(model):
    assert (
        result("monitor", model, "-", stdin=FAULTY.read_bytes())["batches"]
        == result("monitor", model, FAULTY)["batches"]
    )
    done = streamed(model, FAULTY.read_bytes(), "--format", "table")
    assert len(done.out.splitlines()) == len(LINES) and done.out.endswith("ALARM\n")
    assert "Alarm in batch pH_offset at sample 61" in done.err


def test_an_endless_stream_lets_go_of_old_batches(model, monkeypatch):
    monkeypatch.setattr("dlspp_cli.pipeline.monitor.OPEN_BATCHES", 2)
    monkeypatch.setattr("dlspp_cli.read.stream.lines._CHUNK_BYTES", 4000)
    batches = result("monitor", model, "-", stdin="".join(LINES + LINES[1:11]))["batches"]
    assert [batch["samples"] for batch in batches] == [160, 160, 160, 160, 10]


def test_a_model_without_names_takes_columns_in_order(tmp_path):
    np.save(tmp_path / "normal.npy", np.load(SAMPLES / "fermenter.npz")["X"])
    model, one = tmp_path / "model", FRAME[160:320]
    result("fit", tmp_path / "normal.npy", "-o", model)
    named = both_ways(model, one.to_csv(index=False), tmp_path)
    assert "Matched the variables in order" in named.err and "): x3 " in named.err
    bare = streamed(model, one.iloc[:, 2:].to_csv(index=False, header=False))
    assert bare.out == named.out.replace("pH_offset", "stdin")


def test_an_alarm_fails_and_a_normal_batch_does_not(model):
    assert run("monitor", model, FAULTY, "--fail-on-alarm").code == 3
    assert run("monitor", model, "-", "--fail-on-alarm", stdin="".join(LINES[:161])).code == 0


def test_data_that_is_not_the_models_is_refused(model):
    assert "tail -n +1" in refusal("monitor", model, "-", stdin="".join(LINES[-10:]))
    assert "No row" in refusal("monitor", model, "-", stdin=LINES[0])
    assert "empty" in refusal("monitor", model, "-")
    assert "lacks the model's variables" in refusal("monitor", model, SAMPLES / "flow.csv")


def test_names_stay_text(model, tmp_path):
    name = "=<img src=x>\x1b[2J"
    (tmp_path / "data.csv").write_text(FRAME.replace("pH_offset", name).to_csv(index=False), encoding="utf-8")
    done = run("monitor", model, tmp_path / "data.csv", "-o", tmp_path / "out")
    assert "\n'=<img" in done.out and "\x1b" not in done.out + done.err
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<img src=x>" not in page and "&lt;img src=x&gt;" in page
    assert json.loads((tmp_path / "out" / "batches.json").read_text())["batches"][1]["alarm"]


def test_an_outage_does_not_pass_for_normal_running(model, tmp_path):
    frame = FRAME[FRAME.batch == "normal"].astype(object)
    frame.iloc[100:, 2:] = "I/O Timeout"
    done = both_ways(model, frame.to_csv(index=False), tmp_path)
    assert pd.read_csv(io.StringIO(done.out))["q"].isna().tolist() == [False] * 100 + [True] * 60
    assert "sample 101: no variable has a value" in done.err
    assert "Unwatched" in run("monitor", model, tmp_path / "data.csv", "--format", "table").out
    with pytest.warns(UserWarning, match="no variable has a value"):
        PhaseMonitor.load(model).predict(frame)


def test_a_jump_of_the_clock_is_reported(model, tmp_path):
    content = FRAME[:160].drop(range(40, 60)).to_csv(index=False)
    assert "sample 41: the clock jumps by 21 samples" in both_ways(model, content, tmp_path).err


def test_a_renamed_variable_is_pointed_out(model, tmp_path):
    renamed = FRAME.rename(columns={"pH": "AIC-201.PV"})
    assert "does not know AIC-201.PV" in both_ways(model, renamed.to_csv(index=False), tmp_path).err
    with pytest.warns(UserWarning, match="no pH.*AIC-201.PV"):
        PhaseMonitor.load(model).predict(renamed)
    assert "absent-variables" in set(PhaseMonitor.load(model).notes(renamed)["kind"])


def test_a_model_never_replaces_a_data_file(tmp_path):
    (path := tmp_path / "other.csv").write_text("a,b\n")
    assert "would replace the data" in refusal("fit", SAMPLES / "fermenter.npz", "-o", path)
    assert path.read_text() == "a,b\n"


def test_a_role_can_be_turned_off(model, whole, tmp_path):
    content = FRAME.assign(step="run").to_csv(index=False)
    assert both_ways(model, content, tmp_path, "--step", "none").out == whole
