"""False alarms and detection, on reference data and on generated processes."""

import json

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import PhaseMonitor, read_batches
from dlspp_cli.sample.fermenter import ENDS, STEPS, simulate
from tests.faults import FAULTS, etch, fault_shares, film_coating, generated, held_out, over_limit, with_steps
from tests.support import reference, result

PAPER = ("-C", 10, "-A", 1, "-d", 2)


def shares_over_limit(batches):
    samples = sum(batch["samples"] for batch in batches)
    return {name: sum(batch["over_limit"][name] for batch in batches) / samples for name in ("t2", "q")}


@pytest.mark.parametrize("confidence", ["0.99", "0.95"])
def test_theory_limits_give_the_published_rates(tmp_path, confidence):
    expected = json.loads(reference("penicillin/expected.json").read_text())["monitor"]
    options = (*PAPER, "--limits", "theory", "--confidence", confidence)
    fitted = result("fit", reference("penicillin/train.npz"), *options, "-o", tmp_path / "model")
    assert [phase["components"] for phase in fitted["phases"]] == expected["components"]
    batches = result("monitor", tmp_path / "model", reference("penicillin/test.npz"))["batches"]
    assert shares_over_limit(batches) == pytest.approx(expected["share_over_theory_limit"][confidence], abs=1e-9)


@pytest.mark.parametrize("other_units", [False, True])
def test_penicillin_keeps_its_rates_and_finds_both_faults(other_units):
    rng = np.random.default_rng(0)
    factor, offset = (10 ** rng.uniform(-4, 4, 10), rng.uniform(-300, 300, 10)) if other_units else (np.ones(10), 0)
    training, test = (np.load(reference(f"penicillin/{name}.npz"))["X"] for name in ("train", "test"))
    faults = pd.read_csv(reference("penicillin/faults.csv"))
    faults.iloc[:, 2:] = (faults.iloc[:, 2:] + offset) * factor
    training, test = (((cube.swapaxes(1, 2) + offset) * factor).swapaxes(1, 2) for cube in (training, test))
    monitor = PhaseMonitor(10, 1, 2).fit(read_batches(training, variables=list(faults.columns[2:])))
    assert all(0.003 <= share <= 0.015 for share in over_limit(monitor.scores(test)))
    assert monitor.predict(test).sum() <= 8
    first = monitor.alarms(faults).drop_duplicates("batch").set_index("batch")
    assert 100 <= first.raised["agitator_step"] <= 103 and first.onset["agitator_step"] == 100
    assert 150 <= first.raised["feed_ramp"] <= 160
    assert first.variables["agitator_step"].startswith("agitator_power")
    assert first.variables["feed_ramp"].startswith("substrate_feed_rate")


def test_twelve_film_coating_batches_are_enough():
    scores = []
    for monitor, training, fold in held_out(film_coating(), 5):
        scores.append(monitor.scores(fold))
        assert monitor.predict(with_steps(fold, training)).all()
        assert "few-batches" in [note.kind for note in monitor.notes_]
    assert over_limit(pd.concat(scores))[1] <= 0.03


def test_most_faulty_wafers_alarm_and_few_normal_ones():
    normal, faulty = etch()
    counts = [(monitor.predict(faulty).sum(), monitor.predict(fold).sum()) for monitor, _, fold in held_out(normal, 4)]
    found, false = np.mean(counts, axis=0)
    assert len(faulty) == 20 and found >= 14 and false <= 3


@pytest.fixture(scope="module")
def processes():
    data = [generated(seed, 50, 100, latents=1 + seed % 3, order=seed % 2 + 1) for seed in range(4)]
    return [(PhaseMonitor().fit(normal), normal, fresh) for normal, fresh in data]


def test_the_rates_hold_on_new_batches(processes):
    shares = np.mean([over_limit(monitor.scores(fresh)) for monitor, _, fresh in processes], axis=0)
    assert shares == pytest.approx([0.01, 0.01], abs=0.004)
    assert 0.01 <= np.mean([monitor.predict(fresh) for monitor, _, fresh in processes]) <= 0.09


@pytest.mark.parametrize("kind", FAULTS)
def test_faults_are_caught_and_named(processes, kind):
    rng = np.random.default_rng(1)
    shares = [fault_shares(monitor, normal, fresh[:30], kind, rng) for monitor, normal, fresh in processes]
    assert min(np.mean(shares, axis=0)) >= 0.9


@pytest.mark.filterwarnings("ignore:.*not watched")
def test_gaps_are_evidence_of_nothing(processes):
    rng, alarms = np.random.default_rng(2), []
    for monitor, _, fresh in processes:
        gappy = np.where(rng.random(fresh.shape) < 0.05, np.nan, fresh)[:40]
        gappy[:, 2, 30:90] = gappy[:, 5] = gappy[:, :, 100:105] = np.nan
        alarms.append(monitor.predict(gappy))
    assert np.mean(alarms) <= 0.09


def test_the_share_of_alarms_follows_the_option():
    normal, fresh = generated(5, 150, 300, samples=60, phases=1)
    assert PhaseMonitor(1, lags=1, alarm_share=0.3).fit(normal).predict(fresh).mean() == pytest.approx(0.3, abs=0.1)


def test_an_abnormal_training_batch_is_named_and_does_not_blind_the_monitor():
    normal, fresh = generated(6, 60, 30)
    spoiled = normal.copy()
    spoiled[17, 4, 50:] += 12 * normal[:, 4].std(axis=0).mean()
    monitor = PhaseMonitor().fit(spoiled)
    kept = PhaseMonitor(keep_batches="all").fit(spoiled)
    assert monitor.set_aside_ == ["18"]
    assert kept.abnormal_batches_[["batch", "variable"]].values.tolist() == [["18", "x5"]]
    for each in (monitor, kept):
        assert fault_shares(each, normal, fresh, "step", np.random.default_rng(0))[0] >= 0.9


def uneven_batches(rng, count):
    """Fermenter runs whose steps vary by a fifth, with a totalizer that stands still in the first step."""
    frames = []
    for number in range(count):
        ends = (np.diff([0, *ENDS]) * rng.uniform(0.8, 1.2, 4)).round().astype(int).cumsum()
        run, rows = simulate(rng, tuple(ends.tolist())), np.arange(ends[-1])
        frame = pd.DataFrame(run.values, columns=list("abcdefgh")).assign(batch=number, time=rows)
        frames.append(frame.assign(step=np.take(STEPS, run.steps), fed=np.interp(rows, ends, [0, 30, 80, 100])))
    return pd.concat(frames)


@pytest.mark.parametrize("align", ["step", "indicator", "linear", "dtw"])
def test_uneven_batches_are_placed_without_their_future(align):
    rng = np.random.default_rng(3)
    training, fresh = uneven_batches(rng, 40), uneven_batches(rng, 30)
    monitor = PhaseMonitor(4, 2, 1, align=align, indicator="fed" if align == "indicator" else None).fit(training)
    whole = monitor.scores(fresh)
    assert max(over_limit(whole)) < 0.025 and monitor.predict(fresh).mean() <= 0.2
    assert (whole.phase.to_numpy() == fresh.step.map(STEPS.index).to_numpy() + 1).mean() > 0.9
    unfinished = monitor.scores(fresh[fresh.time < 70])
    pd.testing.assert_frame_equal(unfinished, whole[whole["sample"] <= 70].reset_index(drop=True), check_exact=True)
    first = monitor.alarms(fresh.assign(c=fresh.c + 0.15 * (fresh.time >= 60))).drop_duplicates("batch")
    assert len(first) == 30 and first.variables.str.startswith("c").mean() >= 0.8
