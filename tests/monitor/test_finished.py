"""Checks of whole phases and batches, and what an alarm says."""

import io

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import PhaseMonitor, read_batches
from tests.faults import generated, stepped_within, wandering
from tests.support import ROOT, SAMPLES, reference, result, run

FRAME = pd.read_csv(SAMPLES / "faulty.csv")
NORMAL = FRAME[FRAME.batch == "normal"]


@pytest.mark.parametrize("way", ["file", "stream"])
def test_a_batch_that_stops_early_is_a_fault_only_if_it_is_finished(model, tmp_path, way):
    (tmp_path / "short.csv").write_text(text := NORMAL[:120].to_csv(index=False), encoding="utf-8")
    command = ("monitor", model, "-" if way == "stream" else tmp_path / "short.csv")
    assert result(*command, stdin=text)["batches"][0]["status"] == "unfinished"
    assert run(*command, "--fail-on-alarm", stdin=text).code == 0
    [batch] = result(*command, "--finished", stdin=text)["batches"]
    [alarm] = batch["alarms"]
    assert (alarm["kind"], alarm["raised"], alarm["variables"]) == ("duration", 120, [])
    assert alarm["description"] == "40 samples shorter than normal"
    done = run(*command, "--finished", "--fail-on-alarm", stdin=text)
    assert done.code == 3 and pd.read_csv(io.StringIO(done.out)).alarm.sum() == (way == "file")


def test_a_whole_normal_batch_is_normal_either_way(model):
    monitor = PhaseMonitor.load(model)
    assert [monitor.statuses(NORMAL, finished=finished).status[0] for finished in (False, True)] == ["normal"] * 2


def test_a_step_that_overruns_alarms_while_it_runs():
    rng = np.random.default_rng(0)

    def batch(middle):
        steps = np.repeat([1, 2, 3], [rng.integers(27, 34), middle, rng.integers(27, 34)])
        return pd.DataFrame(rng.normal(size=(len(steps), 3)) + 5 * steps[:, None], columns=list("abc")).assign(
            step=steps
        )

    monitor = PhaseMonitor(align="step").fit([batch(rng.integers(27, 34)) for _ in range(40)])
    first = monitor.alarms([batch(200)[:120]]).iloc[0]
    assert (first.kind, first.variables) == ("duration", "") and 60 < first.raised < 85


def test_a_phase_is_judged_when_it_ends():
    """A variable that has gone quiet is in its band at every row."""
    normal, fresh = generated(0, 80, 20, phases=1, latents=1, noise=1.0)
    monitor, course = PhaseMonitor(lags=0, boundaries=[70, 150]).fit(normal), normal.mean(axis=0)
    fresh[:, 2, :70] = course[2, :70] + 0.2 * (fresh[:, 2, :70] - course[2, :70])
    alarms = monitor.alarms(fresh[:, :, :75]).query("kind in ('profile', 'feature')")
    assert len(alarms) >= 16 and set(alarms.raised) == {71}
    assert alarms.description.str.match(r"x3 0\.\d+ times as unsteady").all()


@pytest.mark.parametrize("kind", ["offsets", "walks"])
def test_a_batchs_own_level_hides_no_step(kind):
    shares = []
    for seed in range(4):
        batches, within = wandering(seed, 110, kind, 1)
        monitor, (faulty, _) = PhaseMonitor().fit(batches[:60]), stepped_within(batches[60:], within, seed)
        shares.append([monitor.predict(faulty).mean(), monitor.predict(batches[60:]).mean()])
    caught, false = np.mean(shares, axis=0)
    assert caught >= 0.9 and false <= 0.1


def test_an_alarm_gives_the_time_direction_and_size(model, tmp_path):
    warm = NORMAL.copy()
    warm.loc[90:, "jacket_temperature [°C]"] += 12
    run("monitor", model, "-", "-o", tmp_path, stdin=warm.to_csv(index=False))
    alarm, shares = pd.read_csv(tmp_path / "alarms.csv").iloc[0], pd.read_csv(tmp_path / "contributions.csv")
    assert (alarm.onset, alarm.onset_time, alarm.raised_time) == (91, 45.5, alarm.raised / 2)
    assert pd.Series([alarm.description]).str.match(r"jacket_temperature (stepped up by 1[123] °C|1[123] °C above)")[0]
    assert shares.variable[shares.contribution.idxmax()] == "jacket_temperature [°C]"
    assert shares.contribution.sum() == pytest.approx(1)


def test_a_batchs_phases_are_in_its_own_rows_and_clock(model, tmp_path):
    run("monitor", model, "-", "-o", tmp_path, stdin=NORMAL.drop(range(10, 15)).to_csv(index=False))
    phases, ends = pd.read_csv(tmp_path / "batch_phases.csv"), np.array(PhaseMonitor.load(model).boundaries_)
    assert phases.end.tolist() == list(ends - 5) and phases.end_time.tolist() == list(ends / 2)


def test_the_impurity_in_sbr_34_is_dated_and_placed():
    sbr = read_batches(reference("sbr/SBR.mat"), key="X", batch_length=200)
    monitor = PhaseMonitor().fit(sbr[[name for name in sbr.names if name not in ("34", "37")]])
    first = monitor.alarms(sbr[["34"]]).iloc[0]
    assert 95 <= first.onset <= 110
    assert len({"T COOLING", "T R. JACKT", "ENERGY REL"} & set(first.variables.split("; "))) >= 2


def test_a_model_of_format_1_does_not_call_half_a_batch_normal():
    models = ROOT / "tests" / "models"
    half = "".join((models / "batch.csv").read_text().splitlines(keepends=True)[:6])
    [batch] = result("monitor", models / "format-1-none.model", "-", "--finished", stdin=half)["batches"]
    assert batch["status"] == "unfinished"


def test_an_erratic_variable_blunts_no_other():
    """The first one bursts in a fifth of the batches. The others step under offsets, which only `change` sees."""
    caught = []
    for seed in range(3):
        rng, (batches, within) = np.random.default_rng(seed), wandering(seed, 100, "offsets", 4)
        bursts = np.zeros((100, 1, batches.shape[2]))
        for burst in bursts[::5, 0]:
            burst[rng.integers(20, 130) :][:6] = 10 ** rng.uniform(0.7, 1.5)
        faulty, _ = stepped_within(batches[60:], within, seed)
        calm = np.zeros_like(bursts[60:])
        monitor = PhaseMonitor(keep_batches="all").fit(beside(batches[:60], bursts[:60], rng))
        caught.append(monitor.predict(beside(faulty, calm, rng)).mean())
    assert np.mean(caught) >= 0.9


def beside(batches, first, rng):
    return np.concatenate([first + rng.normal(size=first.shape), batches], axis=1)


def test_a_peak_is_judged_by_its_own_side_of_a_skewed_spread():
    """Normal peaks are often far above 20, and never below it."""
    rng, bump = np.random.default_rng(0), np.exp(-(np.linspace(-12, 12, 80) ** 2))

    def with_peaks(peaks):
        return rng.normal(0, 0.1, (len(peaks), 2, 80)) + peaks[:, None, None] * [bump, 0 * bump]

    monitor = PhaseMonitor(1, keep_batches="all").fit(with_peaks(20 + rng.exponential(5, 200)))
    alarms = monitor.alarms(with_peaks(np.full(20, 15.0))).query("kind == 'feature'")
    assert alarms.batch.nunique() >= 18 and alarms.description.str.match(r"x1 .* below normal").all()
    assert monitor.predict(with_peaks(20 + rng.exponential(5, 200))).mean() <= 0.07


def test_an_aborted_batch_alarms_though_a_few_normal_ones_are_as_short():
    rng = np.random.default_rng(0)

    def ramps(lengths):
        return [np.column_stack([np.arange(n) + rng.normal(0, 0.3, n), rng.normal(size=n)]) for n in lengths]

    lengths = np.where(np.arange(200) % 70 == 5, 76, rng.normal(100, 5, 200).round().astype(int))
    monitor = PhaseMonitor(1, keep_batches="all", align="indicator", indicator="x1").fit(ramps(lengths))
    assert monitor.predict(ramps([76] * 20), finished=True).all()
    assert monitor.predict(ramps(rng.normal(100, 5, 100).round().astype(int)), finished=True).mean() <= 0.07
