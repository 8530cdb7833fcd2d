"""`dlspp partition` as users meet it."""

import csv
import io
import json
import shlex
import signal
import subprocess

import numpy as np
import pytest

from tests.processes import generate
from tests.support import COMMAND, SAMPLES, refusal, result, run

FERMENTER = SAMPLES / "fermenter.npz"
GIVEN = ["-C", 4, "-A", 2, "-d", 0]
ENDS = [36, 80, 136, 160]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("name", ["fermenter.csv", "fermenter.npz"])
def test_files_and_standard_input_give_the_known_phases(name):
    assert result("partition", SAMPLES / name, *GIVEN)["boundaries"] == ENDS
    assert result("partition", "-", *GIVEN, stdin=(SAMPLES / name).read_bytes())["boundaries"] == ENDS


def test_a_pipe_gets_only_the_phase_table():
    done = run("partition", FERMENTER)
    assert done.out.splitlines()[0].startswith("phase,start,end,length,cost,start_time,end_time,duration,")
    assert len(rows(done.out)) == 4
    assert all(f"{letter} = " in done.err for letter in "CAd")


def test_json_has_the_fixed_fields():
    found = result("partition", FERMENTER, *GIVEN)
    assert found["shape"] == {"batches": 40, "variables": 8, "samples": 160}
    assert found["variables"][:3] == ["temperature", "jacket_temperature", "pH"]
    fixed = {"phases": 4, "components": 2, "lags": 0, "min_length": 1, "method": "bottom-up", "cost": "q"}
    assert fixed.items() <= found["settings"].items()
    assert {"phase": 2, "start": 37, "end": 80, "length": 44}.items() <= found["phases"][1].items()


def test_the_folder_holds_what_was_printed(tmp_path):
    done = run("partition", FERMENTER, *GIVEN, "-o", folder := tmp_path / "new" / "out")
    names = ["batch_phases.csv", "boundaries.csv", "boundaries.json", "elbow.csv", "report.html"]
    assert sorted(path.name for path in folder.iterdir()) == names
    assert (folder / "boundaries.csv").read_text() == done.out
    record = json.loads((folder / "boundaries.json").read_text())
    assert record == result("partition", FERMENTER, *GIVEN)
    [chosen] = [row for row in rows((folder / "elbow.csv").read_text()) if row["chosen"] == "1"]
    assert (chosen["boundaries"], float(chosen["cost"])) == ("36 80 136 160", record["cost"])
    assert len(rows((folder / "batch_phases.csv").read_text())) == 40 * 4


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--cost", "line"],
        ["--bootstrap", 5, "--seed", 3],
        ["--method", "sliding-window", "--threshold", 150],
        ["--ignore", "pH,agitation", "-L", 30],
    ],
)
def test_the_recorded_command_gives_the_result_again(options):
    found = result("partition", SAMPLES / "fermenter.csv", *options)
    assert result(*shlex.split(found["command"])[1:])["phases"] == found["phases"]


def test_a_threshold_bounds_every_phase():
    found = result("partition", FERMENTER, "-A", 2, "-d", 0, "--method", "sliding-window", "--threshold", 20)
    assert found["settings"]["phases"] == len(found["phases"]) > 4
    assert max(phase["cost"] for phase in found["phases"]) <= 20


def test_the_mean_trajectory_needs_no_components_or_lags(tmp_path):
    levels = np.repeat([[2, 5, 5], [1, 1, 9]], [10, 15, 5], axis=1) * [[1e-6], [1e6]]
    wiggles = 1 + 0.001 * np.random.default_rng(0).normal(size=(3, 2, 30))
    np.save(path := tmp_path / "steps.npy", levels * wiggles)
    found = result("partition", path, "--cost", "mean")
    assert found["boundaries"] == [10, 25, 30]
    assert found["settings"]["components"] is found["settings"]["lags"] is None
    assert [change["moving"] for change in found["changes"]] == [found["variables"][:1], found["variables"][1:]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-C 161", "161 phases do not fit into 160 samples. Give --phases at most 160"),
        ("-C 0", "--phases cannot be 0"),
        ("-C 2.5", "--phases cannot be 2.5"),
        ("-A 16 -d 1", "Give --components at most 15"),
        ("-A 0", "--components cannot be 0"),
        ("-d 160", "Give --lags at most 159"),
        ("-d -1", "--lags cannot be -1"),
        ("-L 161", "Give --min-length at most 160"),
        ("-C 9 -L 20 --method exact", "Give --phases at most 8, or --min-length at most 17"),
        ("--method best", "one of bottom-up, top-down"),
        ("--threshold 3", "Add --method sliding-window"),
        ("--threshold nan --method sliding-window", "finite"),
        ("--threshold 3 -C 2 --method sliding-window", "Give only one"),
        ("--refine --method exact", "bottom-up"),
        ("--refine --cost eros", "--cost q"),
        ("--bootstrap 999999999", "past the limit"),
    ],
)
def test_impossible_settings(options, words):
    assert words in refusal("partition", FERMENTER, *options.split())


def test_data_that_cannot_be_split(tmp_path):
    values, path = generate(0, 6, 3, 30, 1).values, tmp_path / "data.npy"
    np.save(path, values[:1])
    assert "batch" in refusal("partition", path, *GIVEN)
    np.save(path, values[[0, 0, 0]])
    assert "Nothing varies from batch to batch" in refusal("partition", path, *GIVEN)
    np.save(path, values[:, [0, 0, 0]] * [[1], [2], [-3]])
    assert "would be made up" in refusal("partition", path, *GIVEN)
    np.save(path, values * 1e200)
    assert "too large" in refusal("partition", path, *GIVEN)


@pytest.mark.parametrize("shape", [(2, 1, 1), (2, 1, 2), (3, 1, 30), (2, 2, 2), (2, 3, 5), (5, 2, 9), (2, 4, 60)])
@pytest.mark.parametrize("command", ["partition", "elbow"])
def test_tiny_data_gets_an_answer_or_a_message(tmp_path, shape, command):
    np.save(path := tmp_path / "tiny.npy", np.random.default_rng(0).normal(size=shape))
    done = run(command, path, "--axes", "bvt", "-o", tmp_path, "--format", "table")
    assert done.code == 0 or (shape[1] == 1 and "Only one variable varies" in done.err)


def test_jobs_past_the_limits_are_refused(tmp_path):
    np.save(path := tmp_path / "wide.npy", np.random.default_rng(0).normal(size=(3, 5000, 20)))
    for command in (["partition"], ["elbow"], ["fit", "-o", tmp_path / "model"]):
        assert "GB of memory" in refusal(*command, path, "--axes", "bvt", "-d", 10)


def test_an_input_is_never_replaced(tmp_path):
    (path := tmp_path / "elbow.csv").write_bytes(original := (SAMPLES / "fermenter.csv").read_bytes())
    assert "would replace an input" in refusal("partition", path, "-o", tmp_path)
    assert "is a file, not a folder" in refusal("partition", path, "-o", path)
    assert "among the inputs" in refusal("partition", tmp_path, "-o", tmp_path)
    with path.open() as redirected:
        done = subprocess.run([*COMMAND, "partition", "-", "-o", tmp_path], stdin=redirected, capture_output=True)
    assert done.returncode == 2
    assert ([entry.name for entry in tmp_path.iterdir()], path.read_bytes()) == (["elbow.csv"], original)


def test_a_failed_write_leaves_the_old_files(tmp_path, monkeypatch):
    run("partition", FERMENTER, *GIVEN, "-o", tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    write = type(tmp_path).write_bytes

    def full_disk(path, content):
        write(path, content[:10])
        if "report" in path.name:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_bytes", full_disk)
    assert "No space left" in refusal("partition", FERMENTER, "-C", 2, "-o", tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("form", ["csv", "table"])
def test_a_closed_pipe_ends_quietly(form):
    command = [*COMMAND, "partition", FERMENTER, *map(str, GIVEN), "--format", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode == 0
    assert "Error" not in errors


def test_an_interrupt_ends_quietly(tmp_path):
    command = [*COMMAND, "partition", SAMPLES / "export.csv", "--bootstrap", "99999", "-o", tmp_path]
    listening = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listening) as process:
        process.stderr.readline()  # the notes come just before the resampling
        process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert (process.returncode, "Traceback" in errors, list(tmp_path.iterdir())) == (130, False, [])


@pytest.mark.parametrize("step", ["touch", "write_bytes"])
def test_an_interrupt_just_after_a_file_is_made_leaves_none(step, tmp_path, monkeypatch):
    make = getattr(type(tmp_path), step)

    def interrupted(*arguments):
        make(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(type(tmp_path), step, interrupted)
    assert run("partition", FERMENTER, *GIVEN, "-o", tmp_path).code == 130
    assert list(tmp_path.iterdir()) == []


def test_a_list_option_may_be_given_again():
    found = result("partition", FERMENTER, *GIVEN, "--ignore", "pH,agitation", "--ignore", "feed_rate")
    assert found["shape"]["variables"] == 5
