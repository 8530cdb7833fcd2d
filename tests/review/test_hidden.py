"""Bad batches that a drift, each other, or the scale of a variable could hide."""

import pickle

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import BatchReviewer, PhaseMonitor
from tests.faults import generated
from tests.histories import plant_mix
from tests.support import reference


def drifting(seed):
    batches, _ = generated(seed, 60, 0, samples=80)
    deviation = batches.std(axis=0).mean(axis=1)
    return batches + np.linspace(0, 2, 60)[:, None, None] * deviation[:, None], deviation


@pytest.mark.parametrize("bad", [slice(54, 60), slice(20, 28)])
def test_a_gross_fault_that_lasts_is_no_drift(bad):
    batches, deviation = drifting(0)
    batches[bad, 4] += 30 * deviation[4]
    reviewer = BatchReviewer(1).fit(batches)
    assert reviewer.drift_ and np.flatnonzero(reviewer.abnormal_).tolist() == list(range(60))[bad]


@pytest.mark.parametrize("variable", ["DryerTemp", "JacketTemperature"])
def test_a_shared_fault_shows_in_a_history_with_oddities_of_its_own(variable):
    rows = pd.read_csv(reference("dryer/dryer.csv"))
    batch, row = rows.iloc[:, 0], rows.groupby(rows.columns[0]).cumcount()
    deviation = np.sqrt(rows[variable][row < 89].groupby(row).var().mean())
    rows.loc[(batch % 7 == 3) & (row > 50), variable] += 4 * deviation
    abnormal = BatchReviewer(1).fit(rows).batches_.set_index("batch").abnormal
    assert abnormal[abnormal.index.astype(int) % 7 == 3].mean() >= 0.8


@pytest.mark.parametrize(("side", "words"), [(1, "peaks at"), (-1, "dips to")])
def test_a_sharp_peak_is_judged_by_its_height_wherever_it_comes(side, words):
    rng = np.random.default_rng(0)
    batches = rng.normal(size=(40, 3, 200))
    heights = np.where(np.arange(40) % 10 == 3, 24.0, 30.0) + rng.normal(0, 0.3, 40)
    for batch, height, top in zip(batches, heights, rng.integers(149, 152, 40), strict=True):
        batch[1, top - 3 : top + 4] = side * height * np.array([0.2, 0.5, 0.8, 1, 0.8, 0.5, 0.2])
    batches[20, 1, 149:152] = np.nan
    table = BatchReviewer(1).fit(batches).batches_.query("abnormal")
    assert sorted(table.batch.astype(int)) == [4, 14, 24, 34]
    assert table.reasons.str.match(rf"phase 1: x2 {words} -?2[34]\.\d+, usually \w+ -?(29|30)\.").all()


def test_a_mild_fault_that_lasted_does_not_blind_the_monitor():
    """The abnormal wafers follow each other, as a campaign's do."""
    (batches, _), _, faulty = plant_mix("wafer", 1, 135, 15)
    assert PhaseMonitor().fit(batches).predict(faulty).mean() >= 0.8


def peaked(heights, seed=0):
    """The second variable peaks at sample 60, and the first drifts over the batches."""
    batches = np.random.default_rng(seed).normal(size=(len(heights), 3, 100))
    batches[:, 0] += np.linspace(0, 3, len(heights))[:, None]
    batches[:, 1, 58:63] += np.outer(heights, [0.3, 0.7, 1, 0.7, 0.3])
    return batches


@pytest.mark.parametrize(("bad", "height"), [(slice(52, 60), 140.0), (slice(2, 60, 5), 260.0)])
def test_wrong_peaks_at_the_end_or_in_a_fifth_are_flagged(bad, height):
    heights = np.random.default_rng(1).normal(200, 5, 60)
    heights[bad] += height - 200
    reviewer = BatchReviewer(1).fit(peaked(heights))
    assert np.flatnonzero(reviewer.abnormal_).tolist() == list(range(60))[bad]
    assert pickle.loads(pickle.dumps(reviewer)).batches_.equals(reviewer.batches_)


def test_a_run_that_may_be_a_campaign_blunts_the_monitor_only_so_far():
    rng = np.random.default_rng(0)
    batches = rng.normal(size=(80, 4, 60)) + rng.normal(size=(80, 4, 1))
    batches[:60, 0] += np.linspace(0, 3, 60)[:, None]
    batches[20:30, 0] += 20
    batches[60:, 0] += 1.5
    batches[60:, 2, 30:] += 6
    monitor = PhaseMonitor(1).fit(batches[:60])
    assert set(monitor.set_aside_) == set(map(str, range(21, 31)))
    assert monitor.predict(batches[60:]).all() and monitor.predict(batches[20:30] + 0.01).all()


def test_a_leak_shows_in_a_vacuum_that_starts_at_atmospheric_pressure():
    batches = np.random.default_rng(0).normal(size=(40, 2, 120))
    batches[:, 1] = np.where(np.arange(120) < 20, 1e6, 100.0) * (1 + 0.01 * batches[:, 1])
    batches[::13, 1] += 40
    table = BatchReviewer(1).fit(batches).batches_.query("abnormal")
    assert sorted(table.batch.astype(int)) == [1, 14, 27, 40]
    assert table.reasons.str.contains(r"x2 1[34]\d\.\d+, usually (?:99|100)\.").all()


def test_one_aborted_batch_in_the_history_hides_no_other():
    rng = np.random.default_rng(0)
    ramps = [
        np.column_stack([np.arange(n) + rng.normal(0, 0.3, n), rng.normal(size=n)]) for n in rng.integers(95, 106, 31)
    ]
    monitor = PhaseMonitor(1, keep_batches="all", align="indicator", indicator="x1").fit([ramps[0][:55], *ramps[1:25]])
    alarms = monitor.alarms([ramp[:65] for ramp in ramps[25:]], finished=True)
    assert alarms.query("kind == 'duration'").batch.nunique() == 6
