"""C, A and d from the data, and the evidence for each boundary."""

import csv
import gc
import io
import shlex
import weakref

import numpy as np
import pytest

from dlspp_cli import PhasePartitioner
from dlspp_cli.choose.batch_tests import BatchTests
from dlspp_cli.choose.parallel_analysis import shares_above_chance
from dlspp_cli.choose.placement import inverse_of_lower
from dlspp_cli.choose.views import Views
from dlspp_cli.choose.witnesses import Witnesses
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.cube import Cube
from dlspp_cli.search import exact
from tests import twins
from tests.processes import generate
from tests.support import SAMPLES, refusal, result, run

FERMENTER = SAMPLES / "fermenter.npz"


@pytest.mark.parametrize(
    ("phases", "latents", "order", "drift"),
    [(1, 2, 1, 0), (1, 1, 2, 1), (2, 1, 0, 0), (4, 3, 1, 0), (5, 2, 2, 1), (8, 2, 1, 0)],
)
def test_auto_recovers_a_known_process(phases, latents, order, drift):
    process = generate(11, 60, 12, 300, phases, latents=latents, order=order, weak=0.4, drift=drift)
    found = PhasePartitioner().fit(process.values)
    assert [found.settings_[name] for name in ("phases", "components", "lags")] == [phases, latents, order]
    assert np.abs(np.subtract(found.boundaries_, process.ends)).max() <= order + 2
    assert list(found.reasons_) == ["phases", "components", "lags"]


def test_noise_has_one_phase_and_no_memory():
    found = PhasePartitioner().fit(np.random.default_rng(0).normal(size=(25, 6, 200)))
    assert (found.boundaries_, found.settings_["lags"]) == ([200], 0)


def test_a_delayed_variable_sets_the_lags():
    rng = np.random.default_rng(1)
    source = rng.normal(size=(30, 1, 122))
    values = np.hstack([source[:, :, 2:], source[:, :, 2:], source[:, :, :-2]]) + 0.3 * rng.normal(size=(30, 3, 120))
    assert PhasePartitioner().fit(values).settings_["lags"] == 2


def test_a_change_in_dynamics_alone_is_found():
    rng = np.random.default_rng(2)
    driver = rng.normal(size=(40, 1, 160))
    for sample in range(1, 160):
        driver[:, :, sample] = (0.8 if sample < 70 else -0.8) * driver[:, :, sample - 1] + 0.6 * driver[:, :, sample]
    first, last = PhasePartitioner().fit(driver + 0.3 * rng.normal(size=(40, 5, 160))).boundaries_
    assert (abs(first - 70) <= 3, last) == (True, 160)


def test_the_elbow_ignores_the_length_of_the_curve():
    found = [result("partition", FERMENTER, "--max-phases", most) for most in (4, 5, 30, 500)]
    assert [run["boundaries"] for run in found] == [found[0]["boundaries"]] * 4
    assert found[0]["clear_elbow"]
    short = result("partition", FERMENTER, "--max-phases", 3)
    assert (len(short["boundaries"]), short["clear_elbow"], short["runners_up"]) == (3, False, [4])


def test_drift_is_said_to_have_no_clear_elbow(tmp_path):
    np.save(path := tmp_path / "drift.npy", generate(3, 80, 10, 300, 1, noise=0.2, drift=1).values)
    found = result("partition", path)
    assert (found["boundaries"], found["clear_elbow"], 2 in found["runners_up"]) == ([300], False, True)
    assert "no clear elbow" in found["reasons"]["phases"]


@pytest.mark.parametrize("seed", range(8))
def test_resolved_settings_give_the_same_phases(seed):
    values = generate(seed, 25, 6, 200, 3 + seed, noise=0.9, weak=0.5, drift=1).values
    found = PhasePartitioner().fit(values)
    assert PhasePartitioner(**found.settings_).fit(values).boundaries_ == found.boundaries_


def test_refine_meets_a_count_past_the_elbow():
    found = result("partition", FERMENTER, "-C", 12, "-A", 2, "-d", 0, "--refine")
    assert len(found["boundaries"]) == 12
    assert {36, 80, 136} <= set(found["boundaries"])


def test_auto_respects_the_minimum_length():
    assert min(phase["length"] for phase in result("partition", FERMENTER, "-L", 40)["phases"]) >= 40


def test_elbow_suggests_what_partition_does():
    survey, found = result("elbow", FERMENTER), result("partition", FERMENTER)
    assert survey["suggested"] == {"phases": 4, "components": 2, "lags": 1}
    assert [curve["components"] for curve in survey["curves"]] == [1, 2, 3, 4, 5]
    assert survey["curves"][1]["boundaries"] == found["boundaries"]
    assert result(*shlex.split(survey["command"])[1:])["boundaries"] == found["boundaries"]


def test_each_partition_of_elbow_has_the_command_that_gives_it():
    options = ["elbow", FERMENTER, "-A", "1-2", "--method", "bottom-up,top-down", "--max-phases", 5]
    rows, curves = list(csv.DictReader(io.StringIO(run(*options).out))), result(*options)["curves"]
    for row in rows:
        again = result(*shlex.split(row["command"])[1:])
        assert (" ".join(map(str, again["boundaries"])), again["cost"]) == (
            row["boundaries"],
            pytest.approx(float(row["cost"])),
        )
    assert [row["command"] for row in rows if row["chosen"] == "1"] == [curve["command"] for curve in curves]
    shown = run(*options, "--format", "table").out
    assert all(curve["command"] in shown for curve in curves)


def test_the_reason_the_evidence_and_the_curve_tell_one_story(tmp_path):
    found = result("partition", FERMENTER, "-o", tmp_path)
    kept = {cut["end"]: cut["evidence"] for cut in found["evidence"] if cut["kept"]}
    rival = max(cut["evidence"] for cut in found["evidence"] if not cut["kept"])
    assert (list(kept), rival < 1 <= min(kept.values())) == (found["boundaries"][:-1], True)
    assert all(f"{evidence:.2f} times" in found["reasons"]["phases"] for evidence in (min(kept.values()), rival))
    [chosen] = [
        row for row in csv.DictReader(io.StringIO((tmp_path / "elbow.csv").read_text())) if row["chosen"] == "1"
    ]
    assert (chosen["boundaries"], float(chosen["cost"])) == ("36 80 136 160", found["cost"])


def test_the_evidence_for_the_components_gives_their_count():
    survey = result("elbow", FERMENTER, "-d", 0)
    evidence = survey["component_evidence"]
    assert sum(share >= evidence["needed"] for share in evidence["shares_above_chance"]) == 2


def test_held_out_cost_is_a_pca_of_the_other_half(tmp_path):
    values = generate(5, 8, 4, 30, 1).values
    np.savez(path := tmp_path / "data.npz", X=values, batches=list("abcdefgh"))
    [curve] = result("elbow", path, "-A", 2, "-d", 1, "--max-phases", 1)["curves"]
    slices, residual = np.array(twins.lagged_slices(values, 1)), 0
    halves = [slices[:, first::2].reshape(-1, 8) for first in (0, 1)]
    for fitted, scored in (halves, halves[::-1]):
        axes = np.linalg.svd(fitted).Vh[:2]
        residual += np.square(scored - scored @ axes.T @ axes).sum()
    assert curve["held_out_costs"] == pytest.approx([residual / 8 / 30])


def test_elbow_overlays_methods_and_draws_them():
    methods = ["bottom-up", "top-down", "sliding-window", "exact"]
    options = ["elbow", FERMENTER, "-A", 2, "-d", 1, "--max-phases", 8, "--method", ",".join(methods)]
    costs = {curve["method"]: np.array(curve["costs"]) for curve in result(*options)["curves"]}
    assert all((costs["exact"] <= costs[method] + 1e-12).all() for method in methods)
    drawn = run(*options, "--format", "table").out
    assert all(words in drawn for words in ("(1)", "4: exact", "┼", "Suggested: dlspp partition"))


def test_elbow_takes_lists_and_ranges():
    curves = result("elbow", FERMENTER, "-A", "1,3-4,20", "-d", 0)["curves"]
    assert [curve["components"] for curve in curves] == [1, 3, 4]
    assert "a range such as 1-5" in refusal("elbow", FERMENTER, "-A", "5-1")
    assert "usable columns" in refusal("elbow", FERMENTER, "-A", "20", "-d", 0)


def test_a_boundary_names_what_changed(tmp_path):
    rng = np.random.default_rng(4)
    follows = np.repeat([[1, 1, 1, 0], [1, 1, 0, -1]], 30, axis=0).T
    values = rng.normal(size=(80, 1, 60)) * follows + 0.3 * rng.normal(size=(80, 4, 60))
    values = np.hstack([np.ones((80, 1, 60)), values])
    np.savez(path := tmp_path / "data.npz", X=values, variables=["frozen", "a", "b", "old", "new"])
    one, two = (result("partition", path, "-C", phases, "-A", 1, "-d", 0) for phases in (1, 2))
    [change] = two["changes"]
    assert (change["end"], change["entering"], change["leaving"]) == (30, ["new"], ["old"])
    assert change["strength"] == pytest.approx(one["cost"] - two["cost"])
    assert [set(phase["leading_variables"]) for phase in two["phases"]] == [{"a", "b", "old"}, {"a", "b", "new"}]
    assert two["phases"][0]["explained_variance"] == pytest.approx(1 - two["phases"][0]["cost"] / (4 * 30 * 79 / 80))
    for pair in change["correlations"]:
        assert abs(pair["after"] - pair["before"]) == pytest.approx(1 / 1.09, abs=0.06)


def test_the_bootstrap_tells_real_boundaries_from_spare_ones(monkeypatch):
    options = ["partition", FERMENTER, "-C", 5, "-A", 2, "-d", 0, "-L", 5, "--method", "exact", "--bootstrap", 20]
    phases = result(*options)["phases"][:-1]
    real = [phase for phase in phases if phase["end"] in (36, 80, 136)]
    assert [(phase["end_low"], phase["end_high"], phase["found_share"]) for phase in real] == [
        (end, end, 1) for end in (36, 80, 136)
    ]
    assert min(phase["found_share"] for phase in phases) < 0.8
    assert result(*options, "--seed", 1)["phases"][:-1] != phases
    monkeypatch.setattr("dlspp_cli.runtime.parallel.cores", lambda: 1)
    assert result(*options)["phases"][:-1] == phases


def test_phases_are_shown_against_recipe_steps():
    shown = run("partition", SAMPLES / "export.csv", "--format", "table").out
    assert "production" in shown
    assert "Phases need not match recipe steps" in shown


def test_elbow_searches_exactly_once_for_each_number_of_components(monkeypatch):
    asked, search = [], exact.search
    monkeypatch.setattr(exact, "search", lambda *arguments: asked.append(arguments[1]) or search(*arguments))
    result("elbow", FERMENTER, "-A", "2,3", "-d", 1, "-L", 4, "--method", "exact", "--max-phases", 6)
    assert asked == [range(1, 7)] * 2


def test_trials_side_by_side_find_what_they_do_in_turn(tmp_path, monkeypatch):
    np.save(path := tmp_path / "wide.npy", generate(3, 20, 52, 60, 3).values)
    together = result("elbow", path, "--axes", "bvt", "-d", 1)
    monkeypatch.setattr("dlspp_cli.runtime.parallel.cores", lambda: 1)
    assert result("elbow", path, "--axes", "bvt", "-d", 1) == together


def test_the_tests_of_a_history_free_its_scatters_without_the_collector():
    statistics = CubeStatistics(Cube.of(generate(3, 12, 3, 40, 2).values))
    sums = weakref.ref(statistics.scatters(1).sums)
    gc.disable()
    try:
        assert BatchTests(statistics).elimination(1, 1, 4).passed.ends
        del statistics
        assert sums() is None
    finally:
        gc.enable()


def test_parallel_analysis_counts_among_the_columns_that_vary_in_a_window():
    values = generate(5, 30, 8, 20, 2).values
    values[:, :5, 4:9], values[:, :, 12] = 1.0, 2.0
    counts = []
    for rows in values.transpose(2, 0, 1):  # so few samples are a window each
        live = rows[:, np.ptp(rows, axis=0) > 0]
        found = np.linalg.eigvalsh(np.corrcoef(live.T)) if live.size else np.zeros(0)
        counts.append((found > (1 + np.sqrt(live.shape[1] / 29)) ** 2).sum())
    shares = [np.mean(np.array(counts) > fewer) for fewer in range(max(counts) + 1)]
    assert shares_above_chance(CubeStatistics(Cube.of(values)), 0) == pytest.approx(shares)


@pytest.mark.parametrize("room", [0, 10**6])
def test_a_remembered_view_is_a_fresh_one(room, monkeypatch):
    monkeypatch.setattr("dlspp_cli.choose.views._REMEMBERED_CELLS", room)
    witnesses = Witnesses(CubeStatistics(Cube.of(generate(3, 12, 2, 40, 2).values)), None)
    views = Views(witnesses, 1)
    for components in (2, 5, 3, 1):
        fresh = Views(witnesses, 1).changes(5, 17, 30, components)
        assert views.changes(5, 17, 30, components) == pytest.approx(fresh, abs=1e-5)


@pytest.mark.parametrize("size", [1, 47, 101])
def test_the_inverse_by_halves_is_numpys(size):
    rows = np.random.default_rng(size).normal(size=(2, size, 2 * size))
    lower = np.linalg.cholesky(rows @ rows.swapaxes(1, 2))
    assert np.abs(inverse_of_lower(lower) - np.linalg.inv(lower)).max() < 1e-12
