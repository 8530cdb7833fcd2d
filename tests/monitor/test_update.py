"""Noticing that a process has moved, and `dlspp update`."""

import numpy as np
import pytest

from dlspp_cli import DlsppError, PhaseMonitor
from tests.faults import etch_campaigns, fault_shares, generated
from tests.support import ROOT, SAMPLES, refusal, result, run


@pytest.fixture(scope="module")
def campaigns():
    """A monitor, more batches of its campaign, and those of another."""
    normal, fresh = generated(0, 50, 110, samples=80)
    offset = normal.std(axis=0).mean(axis=1, keepdims=True) * np.random.default_rng(0).normal(0, 4, (10, 1))
    return PhaseMonitor().fit(normal), fresh[:50], fresh[50:] + offset


def test_a_stale_model_says_so_and_its_update_knows_both_campaigns(campaigns, tmp_path):
    monitor, old, new = campaigns
    monitor.save(model := tmp_path / "old.model")
    np.save(first := tmp_path / "first.npy", new[:10])
    assert f"dlspp update {model}" in run("monitor", model, first).err
    before = model.read_bytes()
    assert result("update", model, first, "-o", tmp_path / "new.model")["shape"]["batches"] == 60
    assert model.read_bytes() == before
    updated = PhaseMonitor.load(tmp_path / "new.model")
    assert updated.predict(new[10:]).mean() <= 0.12 and updated.predict(old).mean() <= 0.12
    assert fault_shares(updated, new, new[10:], "step", np.random.default_rng(0))[0] >= 0.9
    assert updated.scores(new[10:12]).equals(monitor.updated(new[:10]).scores(new[10:12]))


def test_different_faults_are_no_move(campaigns):
    monitor, old, _ = campaigns
    faulty = old[:10] + 20 * old.std(axis=0) * np.eye(10)[:, :, None]
    assert monitor.predict(faulty).all() and "process-moved" not in monitor.notes(faulty).kind.tolist()


def test_what_cannot_be_learned_is_refused(campaigns, model, tmp_path):
    monitor, _, new = campaigns
    with pytest.raises(DlsppError, match="at least 3"):
        monitor.updated(new[:2])
    with pytest.raises(DlsppError, match="stop well before"):
        monitor.updated(new[:5, :, :30])
    models, output = ROOT / "tests" / "models", ("-o", tmp_path / "new")
    assert "format 1" in refusal("update", models / "format-1-none.model", models / "batch.csv", *output)
    assert "the model knows 40" in refusal("update", model, SAMPLES / "fermenter.csv", *output)
    assert "no values for pH" in refusal("update", model, SAMPLES / "faulty.csv", "--ignore", "pH", *output)
    assert "replace an input" in refusal("update", model, SAMPLES / "faulty.csv", "-o", model)


def test_fit_tests_on_the_latest_batches(tmp_path):
    normal, _ = generated(1, 50, 0, samples=60)
    normal[40:, 2] += 20 * normal[:, 2].std(axis=0)
    np.save(tmp_path / "moved.npy", normal)
    fitted = result("fit", tmp_path / "moved.npy", "--keep-batches", "all", "-o", tmp_path / "model")
    assert fitted["latest"] == {"batches": 10, "alarms": 10}


def test_each_etch_campaign_is_learned_from_ten_wafers():
    false = caught = 0
    for _, earlier, new, faulty in etch_campaigns():
        monitor = PhaseMonitor().fit(earlier).updated(new[:10])
        false, caught = false + monitor.predict(new[10:]).sum(), caught + monitor.predict(faulty).sum()
    assert false <= 8 and caught >= 16
