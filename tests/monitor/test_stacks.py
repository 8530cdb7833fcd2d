"""Batches that are worked on together give what each gives by itself."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dlspp_cli import PhaseMonitor
from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.maths.moments import Moments
from dlspp_cli.monitor.charts import Charts
from dlspp_cli.monitor.contrast_sums import ContrastSums
from dlspp_cli.monitor.contrasts import Contrasts
from dlspp_cli.monitor.profile import whole_profiles
from dlspp_cli.monitor.row_sums import RowSums
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.stack import Stack, stackable
from dlspp_cli.monitor.views import views_of
from dlspp_cli.prepare.scaling import Scaling, scaling_of
from tests.faults import generated
from tests.monitor.twin import lagged_scatters, profile_view
from tests.support import SAMPLES

ENDS, FINISH = (19, 42, 61), 55


def unruly(seed, count, gaps=0.04):
    """Batches of any length, whose rows stand still, step back, or follow lost ones."""
    rng, batches = np.random.default_rng(seed), []
    for length in rng.integers(1, 80, count):
        steps = rng.choice([1, 0, -2, 6], length, p=[0.87, 0.06, 0.03, 0.04]) * (np.arange(length) > 0)
        values = np.where(rng.random((length, 4)) < gaps, np.nan, rng.normal(size=(length, 4)))
        batches.append(TimedRows(values, steps.cumsum().clip(0, ENDS[-1] - 1), np.maximum(steps, 1).cumsum() - 1.0))
    return batches


@pytest.fixture(scope="module")
def baseline():
    """Of two groups, with samples after the model's end."""
    normal, _ = generated(4, 30, 0, variables=4, samples=ENDS[-1])
    normal = (normal - normal.mean(axis=0)) / normal.std(axis=0) + np.linspace(0, 1, ENDS[-1])
    monitor = PhaseMonitor(lags=2, boundaries=list(ENDS)).fit(normal[:20]).updated(normal[20:] - 1)
    baseline = monitor.result_.model.baseline
    return replace(baseline, timing=replace(baseline.timing, finish=FINISH))


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_stack_gives_the_bits_of_single_rows(baseline, gaps):
    batches = unruly(0, 45, gaps)
    charts, in_bulk = Charts(baseline, len(batches)), Charts(baseline, len(batches), in_bulk=True)
    together, finished = charts.read(Stack.of(batches)), charts.finish()
    np.testing.assert_allclose(in_bulk.read(Stack.of(batches)).charts, together.charts, rtol=1e-8, atol=1e-12)
    for member, batch in enumerate(batches):
        alone, own = Charts(baseline), together.of_member(member, len(batch.ticks))
        rows = [alone.read(Stack.of([TimedRows(*(each[None] for each in row))])) for row in zip(*batch, strict=True)]
        assert np.array_equal(
            np.concatenate([row.charts for row in rows], axis=1)[..., 0], together.charts[:, : len(rows), member]
        )
        assert np.array_equal(np.concatenate([row.of_member(0, 1).evidence for row in rows], axis=1), own.evidence)
        assert np.array_equal([row.signals.q[0, 0] for row in rows], own.signals.q)
        assert np.array_equal(alone.finish().charts[..., 0], finished.charts[..., member])


@pytest.mark.parametrize("gap", [0, 5, 300, 512, 1540, 2999])
def test_contrasts_keep_their_bits_when_the_first_gap_comes(gap):
    values, ticks = np.random.default_rng(0).normal(size=(3000, 1, 2)), np.arange(3000.0)[:, None]
    values[gap, 0, 1], contrasts = np.nan, Contrasts()
    pieces = [list(contrasts(values[rows], ticks[rows])) for rows in np.split(np.arange(3000), [max(gap, 1)])]
    assert np.array_equal(np.concatenate(pieces, axis=1), list(Contrasts()(values, ticks)), equal_nan=True)


@pytest.mark.parametrize("lags", [0, 1, 3])
def test_the_lagged_scatter_matches_its_slow_twin(lags):
    batches, sums, phase_of = unruly(1, 12, gaps=0), RowSums(ENDS, 4, lags), phase_of_samples(ENDS)
    more = RowSums(ENDS, 4, lags)
    for own, members in ((sums, batches[:1]), (sums, batches[1:7]), (more, batches[7:])):
        own.add(stack := Stack.of(members), stack.values)
    sums.include(more)
    np.testing.assert_allclose(sums.scatter(), lagged_scatters(batches, phase_of, lags), atol=1e-10)
    assert sums.batches.tolist() == [sum(phase in phase_of[own.samples] for own in batches) for phase in range(3)]


def test_profiles_match_their_slow_twin():
    batches, course = unruly(2, 40, gaps=0.15), np.random.default_rng(0).normal(size=(ENDS[-1], 4))
    stack = Stack.of(batches)
    for view, values in zip(views_of(ENDS), whole_profiles(stack, stack.values, ENDS, course, FINISH), strict=True):
        due_at = np.inf if view.phase is None else (*ENDS[:-1], FINISH)[view.phase]
        wanted = np.array([profile_view(view, batch, due_at, course) for batch in batches])
        np.testing.assert_allclose(values[:, : wanted.shape[1]], wanted, atol=1e-9)


def test_contrasts_of_even_batches_are_summed_as_any_others():
    values, clock = np.random.default_rng(3).normal(size=(9, ENDS[-1], 4)), np.arange(ENDS[-1])
    batches = [TimedRows(own, clock, 1.0 * clock) for own in values]
    batches.append(TimedRows(*(each[:30] for each in batches[0])))
    norms, unit = [], np.ones(values.shape[1:])
    for parts in ([batches], [batches[:-1], batches[-1:]]):
        sums = ContrastSums(ENDS, Scaling(0 * unit, unit, 10.0))
        for stack in map(Stack.of, parts):
            sums.add(stack, stack.values, np.ones_like(stack.values))
        norms.append(sums.norm(0.0))
    np.testing.assert_allclose(norms[0].scale, norms[1].scale)
    np.testing.assert_allclose(norms[0].precision, norms[1].precision, atol=1e-12)


def test_no_scale_is_under_half_the_median_deviation():
    cases = np.random.default_rng(0).normal(size=(5, 30, 4))
    cases[:, :12, 0], cases[:, :13, 1], cases[:, :, 2], cases[:, :, 3] = 0.0, 0.0, np.arange(30.0), -3.0
    halves = [np.median(cases[:, first:, column].std(axis=0, ddof=1)) / 2 for column, first in enumerate((12, 13))]
    np.testing.assert_allclose(scaling_of(Moments.of(cases), textbook=False).scale[0], [*halves, 29e-4, 3e-7])


def test_no_stack_is_mostly_padding():
    sizes = [10] * 5 + [500] + [10] * 5 + [10**6] * 2
    assert list(map(len, stackable(sizes, int))) == [5, 2, 4, 1, 1]


@pytest.mark.parametrize("finished", [False, True])
def test_a_file_scores_the_same_in_stacks_of_any_size(model, monkeypatch, finished):
    monitor, rows = PhaseMonitor.load(model), pd.read_csv(SAMPLES / "faulty.csv")
    rows = rows.drop(index=[*range(120, 160), *range(200, 230), *range(400, 405)])
    together = monitor.result(rows, finished=finished)
    monkeypatch.setattr("dlspp_cli.monitor.stack._VALUES", 1)
    apart = monitor.result(rows, finished=finished)
    assert together.record() == apart.record() and together.page() == apart.page()
    assert pd.DataFrame(together.table()).equals(pd.DataFrame(apart.table()))


def test_a_fit_does_not_depend_on_the_cores(tmp_path, monkeypatch):
    normal, _ = generated(5, 25, 0, variables=4, samples=40)
    for cores in (1, 2):
        monkeypatch.setattr("dlspp_cli.monitor.calibrate.cores", lambda cores=cores: cores)
        PhaseMonitor(phases=2, lags=1).fit(normal).save(tmp_path / str(cores))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
