"""`dlspp review`, and the screening that the other commands do."""

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import BatchReviewer, PhaseMonitor, PhasePartitioner, read_batches
from tests.faults import generated
from tests.histories import KINDS, generated_history, labelled, normal_batches
from tests.support import SAMPLES, reference, refusal, result, run

MIXED = (SAMPLES / "fermenter.csv", SAMPLES / "faulty.csv")
CAUSES = {"pH_offset": "pH", "feed_drift": "feed_rate [L/h]", "oxygen_stuck": "dissolved_oxygen [%]"}


def test_the_sample_faults_are_flagged_with_their_variables_in_plant_units():
    batches = result("review", *MIXED)["batches"]
    assert [batch["batch"] for batch in batches] == list(read_batches(list(MIXED)).names)
    reasons = {batch["batch"]: batch["reasons"][0] for batch in batches if batch["abnormal"]}
    assert {name: reason["variable"] for name, reason in reasons.items()} == CAUSES
    assert all(batch["abnormal"] == (batch["score"] > 1) for batch in batches)
    assert reasons["pH_offset"]["observed"] - reasons["pH_offset"]["usual"] == pytest.approx(0.06, abs=0.04)


@pytest.mark.parametrize("command", ["partition", "elbow", "fit"])
def test_commands_set_them_aside_unless_they_are_kept(command, tmp_path):
    def aside(*options):
        found = result(command, *MIXED, "-o", tmp_path / command, *options)
        assert found["shape"]["batches"] == 44 - len(found["set_aside"])
        return set(found["set_aside"])

    assert aside() == set(CAUSES)
    assert aside("--keep-batches", "PH_OFFSET") == set(CAUSES) - {"pH_offset"}
    assert aside("--keep-batches", "all") == set()
    assert "nothing" in refusal(command, *MIXED, "-o", tmp_path / command, "--keep-batches", "nothing")


def test_setting_aside_is_the_same_as_excluding():
    screened, excluded = (result("partition", *MIXED, *more) for more in ((), ("--exclude-batches", ",".join(CAUSES))))
    assert (screened["boundaries"], screened["phases"]) == (excluded["boundaries"], excluded["phases"])


def test_a_fifth_of_different_faults_are_found():
    histories = [generated_history(seed, 60, 0.2, alike=False)[0] for seed in range(3)]
    flagged = np.concatenate([BatchReviewer(1).fit_predict(batches) for batches, _ in histories])
    bad = np.concatenate([bad for _, bad in histories])
    assert flagged[bad].mean() >= 0.8 and flagged[~bad].mean() <= 0.02


@pytest.mark.parametrize("seed", range(3))
def test_a_fifth_with_one_step_do_not_hide_each_other(seed):
    batches, _ = generated(seed, 60, 0)
    batches[::5, 2, 80:] += 3 * batches[:, 2, 80:].std(axis=0)
    assert np.flatnonzero(BatchReviewer(1).fit_predict(batches)).tolist() == list(range(0, 60, 5))


@pytest.mark.parametrize("kind", KINDS)
def test_normal_batches_stay(kind):
    assert np.mean([BatchReviewer(1).fit_predict(normal_batches(seed, 40, kind)) for seed in range(3)]) <= 0.02


def test_a_second_campaign_is_a_group_with_a_course_of_its_own():
    normal, fresh = generated(0, 60, 40, samples=80)
    offset = 15 * normal.std(axis=0).mean(axis=1, keepdims=True) * (np.arange(10) % 2)[:, None]
    normal[40:] += offset
    fresh[20:] += offset
    reviewer = BatchReviewer().fit(normal)
    assert reviewer.batches_.group.tolist() == [1] * 40 + [2] * 20 and not reviewer.abnormal_.any()
    monitor = PhaseMonitor().fit(normal)
    assert monitor.predict(fresh).mean() <= 0.15
    assert monitor.predict(fresh[:20] + offset / 2).all()


def test_a_drift_is_named_and_allowed_for():
    normal, fresh = generated(1, 60, 20, samples=80)
    step = normal[:, 3].std(axis=0).mean() / 20
    normal[:, 3] += step * np.arange(60)[:, None]
    fresh[:, 3] += step * np.arange(60, 80)[:, None]
    reviewer, monitor = BatchReviewer().fit(normal), PhaseMonitor().fit(normal)
    assert "x4" in reviewer.drift_ and not reviewer.abnormal_.any()
    assert "drift-allowed" in [note.kind for note in monitor.notes_]
    blamed = [
        one.alarms(fresh).variables.str.startswith("x4").sum()
        for one in (monitor, PhaseMonitor(keep_batches="all").fit(normal))
    ]
    assert blamed[0] <= min(3, blamed[1] / 3)


def test_a_drift_is_allowed_for_both_ways_in_a_history_too_long_to_profile_whole():
    batches, _ = generated(1, 520, 0, variables=4, samples=30, phases=1)
    batches[:, 3] += np.linspace(0, 3, 520)[:, None] * batches[:, 3].std(axis=0).mean()
    fresh = np.arange(520) % 5 == 2
    monitor = PhaseMonitor(1).fit(batches[~fresh])
    assert "drift-allowed" in [note.kind for note in monitor.notes_] and monitor.predict(batches[fresh]).mean() <= 0.1


def test_a_short_dropout_makes_no_phase():
    normal, _ = generated(2, 30, 0)
    spoiled = normal.copy()
    spoiled[7, :, 20:23] = 500.0
    assert PhasePartitioner().fit(spoiled).boundaries_ == pytest.approx(
        PhasePartitioner().fit(normal).boundaries_, abs=1
    )


def test_too_few_batches_are_not_judged():
    normal, _ = generated(3, 4, 0)
    normal[0] += 100
    assert PhasePartitioner(2, 2, 1).fit(normal).set_aside_ == []


def test_units_and_order_change_no_score():
    batches = np.array(generated_history(4, 30, 0.1, False)[0].batches).swapaxes(1, 2)
    converted = (batches + 1e3) * 10.0 ** np.linspace(-6, 6, batches.shape[1])[:, None]
    np.testing.assert_allclose(*(BatchReviewer(1).fit(one).scores_ for one in (batches, converted[:, ::-1])), rtol=0.01)


def test_a_training_batch_is_known_by_its_values():
    frame = pd.read_csv(SAMPLES / "fermenter.csv")
    monitor, again = PhaseMonitor(4, 2, 1).fit(frame), frame[frame.batch == "F003"].assign(batch="other")
    assert "trained-on" in monitor.notes(again).kind.tolist()
    assert "trained-on" not in monitor.notes(again.assign(pH=again.pH + 0.001)).kind.tolist()


def test_names_stay_text(tmp_path):
    frame = pd.concat(map(pd.read_csv, MIXED)).replace("pH_offset", "=<img src=x>\x1b[2J")
    done = run("review", "-", "-o", tmp_path, stdin=frame.to_csv(index=False))
    assert "\n'=<img" in done.out and "\x1b" not in done.out + done.err
    assert "<img src=x>" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_known_bad_batches_of_the_reference_data():
    batches, bad = labelled("etch")
    flagged = BatchReviewer(1).fit_predict(batches)
    assert flagged[bad].sum() >= 15 and flagged[~bad].sum() <= 3
    sbr = result("review", reference("sbr/SBR.mat"), "--key", "X", "--batch-length", 200)["batches"]
    assert sbr[33]["abnormal"] and sbr[36]["abnormal"]
    assert result("partition", reference("penicillin/train.npz"), "-C", 2, "-A", 1, "-d", 0)["set_aside"] == []


@pytest.mark.parametrize(
    ("command", "shape", "job"),
    [
        (["review"], (6, 20_000, 12), "Screening"),
        (["review", "-C", 2], (6, 3000, 130), "Modelling"),
        (["partition", "-d", 10], (6, 3000, 12), "Modelling"),
        (["elbow", "-d", 10], (6, 3000, 12), "Modelling"),
    ],
)
def test_a_job_past_the_limit_is_refused_before_the_screening(tmp_path, monkeypatch, command, shape, job):
    monkeypatch.delattr("dlspp_cli.review.measures.learn_course")
    np.save(tmp_path / "wide.npy", np.random.default_rng(0).normal(size=shape))
    message = refusal(*command, tmp_path / "wide.npy", "--axes", "bvt")
    assert job in message and "GB of memory" in message


def test_a_gross_batch_shows_though_over_a_quarter_stand_out():
    rows = pd.read_csv(reference("dryer/dryer.csv"))
    rows.loc[rows.iloc[:, 0] == 70, ["DryerTemp", "JacketTemperature"]] += 30
    review = BatchReviewer(1).fit(rows)
    assert review.batches_.set_index("batch").abnormal["70"]
    assert review.abnormal_.sum() <= 18
    assert "widened" in [note.kind for note in review.notes_]
