"""`dlspp quality`, and the regressor."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_score

from dlspp_cli import DlsppError, PhaseRegressor, explain_outcomes, read_batches
from tests.outcomes import KINDS, as_table, comes_first, is_planted, plant, planted, planted_pair, planted_uneven
from tests.support import SAMPLES, result, run

LOG, LAB = SAMPLES / "log.csv", SAMPLES / "lab.csv"


def only_target(data, table, **options):
    return explain_outcomes(data, table, **options).record()["targets"][0]


def test_the_sample_log_gives_its_drivers_in_units(tmp_path):
    found = result("quality", LOG, "--outcomes", LAB, "--conditions", "medium", "-o", tmp_path)
    titre, moisture = found["targets"]
    drivers = {(one["phase"], one["variable"], one["direction"]): one for one in titre["drivers"]}
    assert list(drivers) == [(2, "temperature [°C]", -1), (3, "pH", 1), (0, "medium", 1)]
    assert drivers[0, "medium", 1]["effect"] == pytest.approx(1.5, abs=0.3)
    assert titre["drivers"][0]["text"].startswith(
        "temperature higher by 0.07 °C in phase 2 goes with 1.6 g/L less titre"
    )
    r2 = [one["r2"] for one in titre["by_phase"]]
    assert (max(r2[:2]) < 0.2, r2[2] > 0.5, r2[3] > 0.75, r2[4]) == (True, True, True, titre["r2"])
    assert (moisture["skill"], moisture["drivers"]) == (False, [])
    assert "no better than its mean" in moisture["text"]
    predictions = pd.read_csv(tmp_path / "predictions.csv").query("target == 'titre [g/L]' and phase == 4")
    assert (len(predictions), predictions.abnormal.sum()) == (40, 2)
    assert np.sqrt(((predictions.observed - predictions.predicted) ** 2).mean()) == pytest.approx(titre["rmse"])
    assert predictions.observed.between(predictions.low, predictions.high).mean() == titre["coverage"]
    assert "cause" not in run("quality", LOG, "--outcomes", LAB, "--targets", "titre", "-C", 2, "--format", "table").out


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_driver_comes_first(kind):
    process = planted(1, kind=kind)
    assert comes_first(process, explain_outcomes(process.data, process.table).record())


@pytest.mark.parametrize("seed", [3, 18], ids=["misleads the warp", "misleads the tracker"])
def test_one_driver_of_warped_batches_is_named_alone(seed):
    process = planted_uneven(seed)
    record = explain_outcomes(process.data, process.table, phases=4).record()
    assert [is_planted(process, record, driver) for driver in record["targets"][0]["drivers"]] == [True]


def test_two_drivers_of_warped_batches_are_both_named():
    causes = planted_pair(0, 60)
    record = explain_outcomes(causes[0].data, causes[0].table, phases=4).record()
    assert all(
        is_planted(one, record, driver) for one, driver in zip(causes, record["targets"][0]["drivers"], strict=True)
    )


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_outcomes_claim_nothing(seed):
    process = planted(seed, 30)
    target = only_target(process.data, as_table(np.random.default_rng(seed).permutation(process.outcomes)), phases=2)
    assert (target["skill"], target["drivers"], target["decided_by_phase"]) == (False, [], None)


def test_a_duration_drives_in_the_clocks_unit():
    batches = read_batches(SAMPLES / "log.csv")
    hours = [np.count_nonzero(batch.steps == batches.steps.index("feeding")) / 2 for batch in batches]
    [driver, *_] = only_target(batches, pd.DataFrame({"batch": batches.names, "y": 3 * np.array(hours)}))["drivers"]
    assert (driver["phase"], driver["variable"]) == (2, "duration")
    assert driver["effect"] / driver["step"] * 3600 == pytest.approx(3, rel=0.2)
    assert driver["text"].startswith("phase 2 longer by")


def test_an_optimum_is_named_as_one():
    process = planted(2, 120)
    level = process.data[:, 0, process.start : process.end].mean(axis=1)
    [driver, *_] = only_target(process.data, as_table(-np.abs(level - np.median(level))))["drivers"]
    assert (driver["variable"], driver["kind"], driver["direction"]) == ("x1", "level distance", -1)


def test_variables_that_move_together_are_named_together():
    process = planted(3)
    twin = 2 * process.data[:, [int(process.variable[1:]) - 1]] + 1
    twin += 0.01 * twin.std() * np.random.default_rng(0).normal(size=twin.shape)
    [driver] = only_target(np.concatenate([process.data, twin], axis=1), process.table)["drivers"]
    assert {driver["variable"], *driver["with"]} >= {process.variable, f"x{process.data.shape[1] + 1}"}


def test_a_result_that_rests_on_a_few_bad_batches_says_so():
    process, outcomes = planted(4, 60), np.random.default_rng(0).normal(size=60)
    for batch in (5, 17, 30, 41, 52):
        process.data[batch, 0] += 8 * process.data[:, 0].std(axis=0).mean()
        outcomes[batch] -= 12
    target = only_target(process.data, as_table(outcomes))
    assert (target["skill"], target["rests_on"]) == (True, ("6", "18", "31", "42", "53"))
    assert "rests on 5 batches" in target["text"]


def test_forward_in_time_follows_the_timestamps_and_not_the_file():
    log = pd.read_csv(
        SAMPLES / "export.csv", sep=";", decimal=",", skiprows=[0, 1, 3], na_values=["Bad", "I/O Timeout"]
    )
    table = log[log.Step == "feeding"].groupby("Batch").temperature.mean().rename("y")
    backward = pd.concat([frame for _, frame in log.groupby("Batch")][::-1])
    targets = [only_target(frame, table.reset_index(), phases=4) for frame in (log, backward)]
    assert targets[0]["r2_forward"] == pytest.approx(targets[1]["r2_forward"], abs=0.05)


def test_a_held_out_batchs_outcome_has_no_say_in_its_prediction():
    process = planted(5, 20)
    moved = process.outcomes + 3 * (np.arange(20) == 7)
    tables = [explain_outcomes(process.data, as_table(y), phases=2).tables() for y in (process.outcomes, moved)]
    first, second = (pd.DataFrame(one["predictions.csv"]).query("batch == '8'") for one in tables)
    assert first[["predicted", "low"]].equals(second[["predicted", "low"]])
    assert (second.observed - first.observed).tolist() == pytest.approx([3, 3])


def test_the_regressor_is_cross_validated_on_arrays_and_on_batches():
    process = planted(1, 60)
    on_array = cross_val_score(PhaseRegressor(), process.data, process.outcomes, cv=KFold(3))
    on_batches = cross_val_score(PhaseRegressor(), read_batches(process.data), process.outcomes, cv=KFold(3))
    assert on_array.tolist() == pytest.approx(on_batches.tolist())
    assert on_array.mean() > 0.3


def test_the_regressor_takes_conditions_and_several_targets_with_gaps():
    batches, lab = read_batches(LOG), pd.read_csv(LAB)
    wanted = np.column_stack([lab["titre [g/L]"], (lab.medium == "enriched").mask(lab.index == 3).astype(float)])
    fitted = PhaseRegressor(4, conditions="medium", outcomes=LAB).fit(batches[:32], wanted[:32])
    assert (r2_score(wanted[32:], fitted.predict(batches[32:]), multioutput="raw_values") > [0.3, 0.9]).all()
    assert fitted.margin_.shape == (2,)
    with pytest.raises(DlsppError, match="lack pH"):
        fitted.predict(read_batches(LOG, ignore="pH"))
    with pytest.raises(DlsppError, match="another order"):
        fitted.fit(batches, pd.Series(wanted[:, 0], batches.names[::-1]))


@pytest.mark.parametrize(("name", "least"), [("sbr", 0.7), ("bioreactor", 0.79)])
def test_reference_outcomes_are_predicted_as_well_as_by_unfolded_pls(name, least):
    batches, table = plant(name)
    assert np.mean(explain_outcomes(batches, table).table()["r2"]) > least


def staged(offsets, seed=0):
    """Batches of 60 samples, whose first variable has an offset of its own from sample 21 to 40."""
    values = np.random.default_rng(seed).normal(size=(len(offsets), 3, 60))
    values[:, 0, 20:40] += 4 * offsets[:, None]
    return values


def test_a_driver_that_fills_only_a_part_of_its_phase_is_named_with_its_samples():
    offsets = np.random.default_rng(1).normal(size=60)
    values = staged(offsets)
    values[:, 0, :20] += 3 * np.random.default_rng(2).normal(size=(60, 1))
    [driver] = only_target(values, as_table(offsets), phases=1)["drivers"]
    assert (driver["variable"], driver["kind"], driver["direction"]) == ("x1", "level", 1)
    assert (driver["start"], driver["end"]) == (21, 40)


def test_a_boundary_that_is_a_row_late_does_not_date_the_outcome_too_early():
    offsets = np.random.default_rng(1).normal(size=60)
    with mock.patch("dlspp_cli.pipeline.quality.phases_or_whole", return_value=((22, 41, 60), [])):
        target = only_target(staged(offsets), as_table(offsets))
    assert (target["by_phase"][0]["r2"] < 0.1, target["decided_by_phase"]) == (True, 2)


def test_one_bad_reading_makes_no_driver():
    offsets = np.random.default_rng(1).normal(size=40)
    values = staged(offsets)
    values[4, 0, 30] = -300
    assert {driver["kind"] for driver in only_target(values, as_table(offsets), phases=1)["drivers"]} == {"level"}


def test_a_variable_that_only_shares_a_drivers_errors_is_not_named():
    cause, disturbance, other = np.random.default_rng(0).normal(size=(3, 80))
    values = np.random.default_rng(1).normal(size=(80, 3, 30))
    values += np.column_stack([cause + 0.7 * disturbance, disturbance, other])[:, :, None]
    drivers = only_target(values, as_table(cause + 0.6 * other), phases=1)["drivers"]
    assert [driver["variable"] for driver in drivers] == ["x1", "x3"]


def test_an_outcome_that_moves_in_campaigns_says_so():
    rng, levels = np.random.default_rng(0), np.repeat([0.0, 3, -1, 2, 0, 3], 8)
    outcomes, mixed = levels + 0.5 * rng.normal(size=48), rng.permutation(48)
    texts = [
        only_target(staged(levels[order]), as_table(outcomes[order]), phases=1)["text"]
        for order in (np.arange(48), mixed)
    ]
    assert ["campaigns" in text for text in texts] == [True, False]


def test_a_category_that_is_written_as_numbers_is_found():
    rng = np.random.default_rng(0)
    table = as_table(rng.normal(size=45)).assign(supplier=[101, 205, 317] * 15)
    table["y"] += 8 * (table.supplier == 205)
    [driver] = only_target(staged(rng.normal(size=45)), table, conditions="supplier", phases=1)["drivers"]
    assert (driver["category"], driver["effect"]) == ("205", pytest.approx(8, abs=1))


def test_the_regressor_warns_of_batches_that_it_cannot_judge():
    offsets = np.random.default_rng(1).normal(size=30)
    fitted = PhaseRegressor(1).fit(staged(offsets), offsets)
    with pytest.warns(UserWarning, match="lack values"):
        fitted.predict(staged(offsets, 1)[:, :, :20])
    with pytest.warns(UserWarning, match="unlike"):
        fitted.predict(staged(offsets, 1) + 30)
