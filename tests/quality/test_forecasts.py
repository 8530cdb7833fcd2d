"""Forecasts of a monitor, in files and streams."""

import json
import subprocess
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import PhaseMonitor, read_batches
from dlspp_cli.read import facts
from tests.outcomes import as_table, planted
from tests.support import COMMAND, ROOT, SAMPLES, refusal, result, run

FAULTY, LOG, LAB = SAMPLES / "faulty.csv", SAMPLES / "log.csv", SAMPLES / "lab.csv"
LOG_LINES = LOG.read_text(encoding="utf-8").splitlines(keepends=True)


def fitted(folders, *arguments):
    path = folders.mktemp("model") / "model"
    assert (done := run("fit", *arguments, "-C", 4, "-o", path)).code == 0, done.err
    return path


@pytest.fixture(scope="module")
def even(tmp_path_factory):
    return fitted(tmp_path_factory, SAMPLES / "fermenter.csv", "--outcomes", SAMPLES / "outcomes.csv")


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    return fitted(tmp_path_factory, LOG, "--outcomes", LAB, "--targets", "titre", "--conditions", "medium")


def forecasts(model, lines, *options):
    return [batch["forecasts"] for batch in result("monitor", model, "-", *options, stdin="".join(lines))["batches"]]


def test_each_phase_ends_with_a_forecast_that_is_doubtful_after_an_alarm(even, tmp_path):
    normal, offset, *_ = result("monitor", even, FAULTY, "-o", tmp_path)["batches"]
    assert [(one["phase"], one["sample"]) for one in normal["forecasts"]] == list(
        enumerate(PhaseMonitor.load(even).boundaries_, 1)
    )
    widths = [one["high"] - one["low"] for one in normal["forecasts"]]
    assert widths[0] > widths[1] > widths[2] > 0
    assert [one["doubtful"] for one in normal["forecasts"] + offset["forecasts"]] == [False] * 5 + [True] * 3
    table = pd.read_csv(tmp_path / "forecasts.csv")
    assert table.predicted[:4].tolist() == pytest.approx([one["predicted"] for one in normal["forecasts"]])
    assert table.predicted.tolist() == pytest.approx(PhaseMonitor.load(even).forecasts(FAULTY).predicted.tolist())


@pytest.mark.parametrize("rows", [30, 60, 120, 160, 260])
def test_a_forecast_owes_nothing_to_later_rows(uneven, rows, tmp_path):
    (tmp_path / "whole.csv").write_text("".join(LOG_LINES[:500]), encoding="utf-8")
    whole = [
        one["forecasts"] for one in result("monitor", uneven, tmp_path / "whole.csv", "--outcomes", LAB)["batches"]
    ]
    early = result("monitor", uneven, "-", "--outcomes", LAB, stdin="".join(LOG_LINES[:rows]))["batches"]
    assert [one["forecasts"] for one in early] == [
        [forecast for forecast in own if forecast["sample"] <= one["samples"]]
        for own, one in zip(whole, early, strict=False)
    ]


def test_a_finished_batch_is_forecast_from_all_its_rows(uneven):
    running, finished = (forecasts(uneven, LOG_LINES[:250], "--outcomes", LAB, *more) for more in ([], ["--finished"]))
    assert finished[0][:3] == running[0][:3]
    assert finished[0][3]["sample"] == 165 > running[0][3]["sample"]
    assert (len(running[1]), [one["doubtful"] for one in finished[1]]) == (1, [False, True])


def test_a_block_of_rows_is_announced_in_their_order(uneven):
    said = run("monitor", uneven, "-", "--finished", stdin="".join([LOG_LINES[0], *LOG_LINES[1850:2030]])).err
    marks = ["after phase 1", "after phase 2", "Alarm in", "after phase 4", "is finished"]
    assert sorted(marks, key=said.index) == marks


def test_conditions_count_and_their_lack_is_said(uneven, tmp_path):
    def first(medium):
        (tmp_path / "lab.csv").write_text(f"Start,Medium\n2024-03-04T09:30,{medium}\n2024-01-01T00:00,standard\n")
        return forecasts(uneven, LOG_LINES[:178], "--outcomes", tmp_path / "lab.csv")[0][-1]

    assert first("Enriched")["predicted"] - first("standard")["predicted"] > 0.5
    assert [first(medium)["doubt"] for medium in ("standard", "new", "")] == ["", "incomplete", "incomplete"]
    assert "no --outcomes gives medium" in run("monitor", uneven, LOG).err


def test_a_live_stream_tells_each_forecast_at_once_and_sees_new_conditions(uneven, tmp_path):
    (lab := tmp_path / "lab.csv").write_text("medium,Start\nstandard,01.01.2024 06:00\nstandard,04.03.2024 09:30\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, "monitor", uneven, "-", "--outcomes", lab], **pipes) as live:
        for lines, batch in ((LOG_LINES[:60], "2024-03-04 09:30:00"), (LOG_LINES[60:240], "2024-03-07 23:30:00")):
            live.stdin.write("".join(lines))
            live.stdin.flush()
            told = next(line for line in live.stderr if line.startswith(f"Batch {batch} after phase 1"))
            assert "90% interval" in told
            assert "Doubtful" not in told
            lab.write_text(LAB.read_text(encoding="utf-8"), encoding="utf-8")
        live.stdin.close()
        live.stderr.read()


def test_a_stream_reads_an_unchanged_table_once(uneven, tmp_path):
    pd.read_csv(LAB).iloc[[1, 5]].to_csv(tmp_path / "lab.csv", index=False)
    with mock.patch.object(facts, "open_tables", wraps=facts.open_tables) as opened:
        made = forecasts(uneven, LOG_LINES[:420], "--outcomes", tmp_path / "lab.csv")
    assert ([own[0]["doubt"] for own in made], opened.call_count) == (["incomplete", "", "incomplete"], 1)


def test_the_predictors_learn_from_the_batches_that_the_monitor_sets_aside(uneven):
    record = json.loads(uneven.read_text())["model"]["record"]
    assert (record["shape"]["batches"], record["targets"][0]["batches"]) == (38, 40)


def test_intervals_cover_new_batches_and_a_far_condition_is_doubtful():
    process, dose = planted(0, 360, samples=60), np.random.default_rng(0).normal(size=360)
    batches, table = read_batches(process.data), process.table.assign(dose=dose, y=process.outcomes + dose)
    monitor = PhaseMonitor(conditions="dose").fit(batches[:120], outcomes=table)
    made = monitor.forecasts(batches[120:], outcomes=table.assign(dose=np.where(table.batch == 360, 12, dose)))
    truth = table.y.to_numpy()[made.batch.astype(int) - 1]
    assert ((made.low <= truth) & (truth <= made.high)).groupby(made.phase).mean().between(0.83, 0.97).all()
    assert set(made.doubt[made.batch == "360"]) == {"unlike"}
    assert (made.doubt == "unlike").mean() < 0.03


def test_an_update_keeps_the_forecasts(even):
    monitor = PhaseMonitor.load(even)
    new = pd.read_csv(SAMPLES / "fermenter.csv").query("batch < 'F006'").eval("pH = pH + 0.001")
    assert monitor.updated(new).forecasts(FAULTY).predicted.equals(monitor.forecasts(FAULTY).predicted)


def test_forecasting_needs_no_scikit_learn(even):
    script = f"import sys; from dlspp_cli.cli.main import execute; execute({['monitor', str(even), str(FAULTY)]})"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'sklearn' not in sys.modules"], check=True)


def test_a_model_without_outcomes_says_so():
    models = ROOT / "tests" / "models"
    assert "no forecasts" in refusal("monitor", models / "format-2.model", models / "batch.csv", "--outcomes", LAB)


def test_a_sensor_that_drops_out_for_much_of_a_phase_makes_the_forecasts_doubtful(even):
    rows = pd.read_csv(FAULTY)[:160]
    rows.loc[45:70, "temperature [°C]"] = np.nan
    assert PhaseMonitor.load(even).forecasts(rows).doubt.tolist() == ["", *["incomplete"] * 3]


def test_conditions_come_from_the_datas_own_columns_and_are_not_monitored():
    rng, names = np.random.default_rng(0), [f"F{number:03}" for number in range(1, 41)]
    table = pd.DataFrame({"batch": names, "line": ["north", "south"] * 20, "dose": rng.normal(size=40)})
    table["impurity"] = np.abs(0.1 * rng.normal(size=40) + 5 * (table.line == "south"))
    rows = pd.read_csv(SAMPLES / "fermenter.csv").iloc[::4].merge(table)
    monitor = PhaseMonitor(1, targets="impurity", conditions=["line", "dose"]).fit(rows[rows.batch < "F039"])
    assert "dose" not in monitor.variables_
    north, south = (monitor.forecasts(rows[rows.batch == name]).iloc[0] for name in names[-2:])
    assert [north.low, north.predicted, south.predicted] == pytest.approx([0, 0, 5], abs=0.4)
    assert (north.low >= 0, "incomplete" in (north.doubt, south.doubt)) == (True, False)


def test_fit_says_when_forecasts_fail_forward_in_time():
    rng, age = np.random.default_rng(0), np.linspace(0, 1, 60)
    values = rng.normal(size=(60, 3, 30)) + 3 * age[:, None, None]
    fitted = PhaseMonitor(1).fit(values, outcomes=as_table(np.sin(5 * age) + 0.1 * rng.normal(size=60)))
    assert any("Forward in time" in line for line in fitted.result_.remarks())
