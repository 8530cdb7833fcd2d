"""Wrong clocks, holds and reused names: no batch is called normal that was not watched."""

import io
import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exports import arriving
from tests.support import COMMAND, SAMPLES, refusal, result, run

FRAME, TIME = pd.read_csv(SAMPLES / "faulty.csv"), "time [h]"
NORMAL, FAULTY = (FRAME[FRAME.batch == name].reset_index(drop=True) for name in ("normal", "pH_offset"))


def streamed(model, frame, *options):
    return result("monitor", model, "-", *options, stdin=frame.to_csv(index=False))["batches"]


def shifted(frame, rows, hours):
    return frame.assign(**{TIME: frame[TIME] + hours * frame.index.isin(rows)})


def scores(model, frame):
    return pd.read_csv(io.StringIO(run("monitor", model, "-", stdin=frame.to_csv(index=False)).out))


@pytest.mark.parametrize("hours", [-1e6, -9, 4, 20, 300, 1e9])
@pytest.mark.parametrize("rows", [[0], [20], [20, 21], range(20, 160)], ids=["first", "one", "two", "rest"])
def test_a_wrong_time_hides_no_fault_and_makes_none(model, rows, hours):
    [quiet], [faulty] = (streamed(model, shifted(frame, rows, hours)) for frame in (NORMAL, FAULTY))
    assert quiet["status"] == "normal" and quiet["samples"] + quiet["skipped"] == 160
    assert faulty["top_variables"][0] == "pH" and 58 <= faulty["first_alarm"] <= 63


@pytest.mark.parametrize("start", [10, 50, 100])
def test_a_hold_and_lost_rows_are_told_apart(model, start):
    whole = scores(model, NORMAL)
    held, lost = shifted(NORMAL, range(start, 160), 15), NORMAL.drop(range(start, start + 30))
    assert scores(model, held).equals(whole)
    assert scores(model, lost).phase.tolist() == whole.phase[lost.index].tolist()
    assert "hold" in [note["kind"] for note in streamed(model, held)[0]["notes"]]
    assert [(batch["status"], batch["unscored"]) for batch in streamed(model, lost)] == [("unwatched", 30)]


@pytest.mark.parametrize("hours", [0, 100, 5000])
@pytest.mark.parametrize("rows", [70, 160])
def test_a_name_that_starts_over_is_a_new_run(model, rows, hours):
    both = pd.concat([NORMAL[:rows], shifted(FAULTY, range(160), hours).assign(batch="normal")])
    found = [(batch["batch"], batch["samples"], batch["status"]) for batch in streamed(model, both)]
    assert found == [("normal", rows, "normal" if rows == 160 else "unfinished"), ("normal #2", 160, "alarm")]


def test_rows_that_are_sent_again_change_nothing(model):
    assert scores(model, pd.concat([NORMAL[:90], NORMAL[60:], NORMAL])).equals(scores(model, NORMAL))


@settings(max_examples=15)
@given(jumps=st.lists(st.tuples(st.integers(0, 159), st.integers(1, 160), st.integers(-200, 200)), max_size=3))
def test_rows_give_the_same_lines_however_they_arrive(model, jumps):
    from dlspp_cli.model_file.file import read_model
    from dlspp_cli.pipeline.monitor import watch_stream
    from dlspp_cli.read.settings import ReadSettings

    frame = FAULTY
    for first, count, hours in jumps:
        frame = shifted(frame, range(first, first + count), hours)

    def levels(lines_at_a_time):
        with arriving(frame.to_csv(index=False), lines_at_a_time):
            updates = list(watch_stream(read_model(model), ReadSettings()))
        return np.concatenate([scored.levels for update in updates for scored in update.scored])

    np.testing.assert_array_equal(levels(1), levels(500))
    assert len(levels(500)) >= 160 - 4 * len(jumps)


def test_skipped_lines_make_a_batch_unwatched_in_every_output(model, tmp_path):
    lines = NORMAL.to_csv(index=False).splitlines(keepends=True)
    text = "".join(lines[:131] + [line.replace(",", ",,", 1) for line in lines[131:]])
    done = run("monitor", model, "-", "-o", tmp_path, "--fail-on-alarm", stdin=text)
    assert done.code == 3 and "Batch normal is unwatched: 30 rows" in done.err
    [batch] = json.loads((tmp_path / "batches.json").read_text())["batches"]
    assert (batch["status"], batch["skipped"], batch["alarm"]) == ("unwatched", 30, False)
    assert "Skipped line 132" in batch["notes"][0]["message"]
    assert pd.read_csv(tmp_path / "batches.csv").status.tolist() == ["unwatched"]
    assert "unwatched" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "options", "code"), [("SIGTERM", [], 143), ("SIGHUP", ["--fail-on-alarm"], 3)])
def test_a_signal_completes_the_folder(model, tmp_path, name, options, code):
    command = [*COMMAND, "monitor", model, "-", "-o", tmp_path, *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        process.stdin.write(FAULTY[:100].to_csv(index=False))
        process.stdin.flush()
        answers = [process.stdout.readline() for _ in range(101)]
        process.send_signal(getattr(signal, name))
        assert process.wait(60) == code
    assert (tmp_path / "samples.csv").read_text() == "".join(answers)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_signal_completes_the_folder_of_files_too(model, tmp_path):
    copies = [NORMAL.assign(batch=f"copy {number}") for number in range(600)]
    pd.concat(copies).to_parquet(tmp_path / "many.parquet")
    command = [*COMMAND, "monitor", model, tmp_path / "many.parquet", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        header = process.stdout.readline()  # the full pipe holds it up from here on
        process.send_signal(signal.SIGTERM)
        printed = header + process.stdout.read()
    record = json.loads((tmp_path / "out" / "batches.json").read_text())
    assert process.returncode == 143 and (tmp_path / "out" / "samples.csv").read_text() == printed
    assert f"Stopped after {len(record['batches'])} of 600 batches." in record["notes"][-1]["message"]


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("ending", [">&-", ">&- 2>&-", "2>&1 | true"])
def test_closed_outputs_lose_no_file_and_no_exit_code(model, tmp_path, ending):
    command = [*COMMAND, "monitor", model, SAMPLES / "faulty.csv", "-o", tmp_path, "--fail-on-alarm"]
    done = subprocess.run(["bash", "-o", "pipefail", "-c", f'"$@" {ending}', "-", *command], capture_output=True)
    assert done.returncode == 3 and b"Traceback" not in done.stderr and (tmp_path / "report.html").exists()


@pytest.mark.skipif(not Path("/proc/self").is_dir(), reason="needs a folder that takes no files")
def test_an_unwritable_folder_is_refused_before_the_first_row(model):
    assert "Cannot write" in refusal("monitor", model, "-", "-o", "/proc/self/out", stdin=NORMAL.to_csv(index=False))
