"""The fast routines behind the predictions, each against a slow and obvious one."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor

from dlspp_cli.data.batches import Batch
from dlspp_cli.quality.blend import Member, weigh
from dlspp_cli.quality.design import Design
from dlspp_cli.quality.folds import Folds
from dlspp_cli.quality.forest import Forest
from dlspp_cli.quality.linear import ridge
from dlspp_cli.quality.predictor import Lesson
from dlspp_cli.quality.ranges import Ranges
from dlspp_cli.quality.recorder import Recorder
from dlspp_cli.quality.trees import as_forest


def test_a_forest_of_arrays_predicts_as_scikit_learns_trees_do():
    rng = np.random.default_rng(0)
    (known, new), outcomes = rng.normal(size=(2, 60, 5)), rng.normal(size=60)
    trees = [ExtraTreeRegressor(max_depth=depth, random_state=0).fit(known, outcomes) for depth in (1, 4, None)]
    expected = np.mean([tree.predict(new) for tree in trees], axis=0)
    assert Forest.joined(list(map(as_forest, trees))).predict(new) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("features", [4, 50])
def test_ridge(features):
    rng = np.random.default_rng(0)
    values, outcomes = rng.normal(size=(20, features)), rng.normal(size=20)
    assert ridge(values, outcomes) == pytest.approx(Ridge(fit_intercept=False).fit(values, outcomes).coef_)


def slow_fold(folds, stage, fold):
    """The predictions and the margin of one fold, by a committee that is learned for it and for this stage alone."""
    features, outcomes, families = (
        folds.lesson.features[:, stage],
        folds.lesson.outcomes,
        folds.lesson.families[:, stage],
    )
    new, inner, outer = folds.of_batch == fold, np.zeros((2, len(outcomes))), []
    for other in set(folds.of_batch) - {fold}:
        out = folds.of_batch == other
        known = outcomes[~new & ~out]
        scores = Ranges.learn(features[~new & ~out]).standardize(features)
        seed = folds.pairs.index(tuple(sorted([fold, other])))
        member = Member.learn(scores[~new & ~out], (known - known.mean()) / known.std(), families, 2, seed)
        offered = known.mean() + known.std() * member.predict(scores) - outcomes[~new].mean()
        inner[:, out] = offered[:, out]
        outer.append(offered[:, new])
    weights, margin = weigh(inner[:, ~new], outcomes[~new] - outcomes[~new].mean())
    return outcomes[~new].mean() + weights @ np.mean(outer, axis=0), margin


@pytest.mark.parametrize("batches", [17, 53])
def test_folds_that_share_their_members_predict_as_each_would_alone(batches):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(batches, 6))
    outcomes, features[3, 1] = features[:, 0] + features[:, 4] ** 2, np.nan
    folds = Folds(Lesson(features, outcomes, rng.integers(2, size=(3, 6))), [np.arange(2), np.array([0, 3, 4])], 2)
    for stage, tested in zip(folds.stages, folds.tests(map(folds.offers, folds.pairs)), strict=True):
        for fold in (0, 3):
            (predicted, margin), own = slow_fold(folds, stage, fold), tested.only(folds.of_batch == fold)
            assert [*own.predicted, own.margins[0]] == pytest.approx([*predicted, margin], rel=1e-4)


def slow_features(design, values, samples):
    """Of a batch that comes to every sample, a tick a row."""
    rows, features = np.column_stack([values, 2.0 * np.arange(len(values))]), []
    away = np.array([rows[samples == sample].mean(axis=0) for sample in range(12)]) - design.course
    for start, end in pairwise((0, *design.ends)):
        own, time = rows[(start <= samples) & (samples < end)], np.linspace(-0.5, 0.5, end - start)
        trend, level = np.polyfit(time, away[start:end, :-1], 1)
        spread = (away[start:end, :-1] - np.outer(time, trend)).std(axis=0)
        windows = [
            away[first:last].mean(axis=0) for first, last in pairwise((0, *design.windows)) if start < last <= end
        ]
        features += [
            2.0 * (len(own) - (start == 0)),
            *level,
            *trend,
            *spread,
            *own[-1, :-1],
            0,
            0,
            *np.ravel(windows, "F"),
        ]
        for part, count in ((own, len(windows)), (rows[samples < end], design.windows.index(end) + 1)):
            features += [*part[:, :-1].repeat(count, axis=0).reshape(count, -1, 2).mean(axis=1).ravel("F")]
    return features


@given(seed=st.integers(0, 999), cuts=st.sets(st.integers(1, 11)))
def test_the_recorder_gives_the_same_features_however_the_rows_are_cut(seed, cuts):
    rng = np.random.default_rng(seed)
    design = Design((5, 12), (2, 5, 8, 12), (5, 9), np.arange(2), rng.normal(size=(12, 3)), 2.0, True, True)
    samples = np.repeat(np.arange(12), rng.integers(1, 4, 12))
    values, ticks, recorder = rng.normal(size=(len(samples), 2)), np.arange(len(samples)), Recorder(design, None)
    for rows in map(slice, [0, *sorted(cuts)], [*sorted(cuts), None]):
        list(recorder.add(Batch("", values[rows]), samples[rows], ticks[rows]))
    recorder.close()
    assert recorder.features == pytest.approx(slow_features(design, values, samples))


def test_a_batch_that_never_ends_is_thinned_however_its_rows_are_cut():
    design = Design((2, 4), (2, 4), (2, 3), np.arange(1), np.zeros((4, 2)), None, False, True)
    ticks, recorders = np.arange(999.0), {7: Recorder(design, None), 999: Recorder(design, None)}
    for size, recorder in recorders.items():
        for rows in (slice(first, first + size) for first in range(0, 999, size)):
            list(recorder.add(Batch("", ticks[rows, None]), ticks[rows].clip(0, 3).astype(int), ticks[rows]))
        recorder.close()
    np.testing.assert_array_equal(recorders[7].features, recorders[999].features)
    assert recorders[7].features[design.edges[1]] >= 997
