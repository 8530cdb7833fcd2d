"""The usual way to predict an outcome: each batch is one long row. As a script, it cross-validates both models.

`python -m tests.benchmarks.unfolded TRAJECTORIES OUTCOMES TARGET`
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import KFold

MOST_COMPONENTS = 10


def unfold(frames):
    """Batches × variables × samples. What a batch lacks altogether is the mean."""
    cube = np.array([frame.interpolate(limit_direction="both").to_numpy().T for frame in frames])
    return np.where(np.isnan(cube), np.nanmean(cube, axis=0), cube)


def pls(known, outcomes, new):
    """A cell's scale has a floor, of half its variable's usual one. Inner folds choose the components."""
    mean, scale = known.mean(axis=0), known.std(axis=0)
    scale = np.maximum(scale, np.sqrt((scale**2).mean(axis=1, keepdims=True)) / 2)
    known, new = (((cube - mean) / np.where(scale > 0, scale, 1)).reshape(len(cube), -1) for cube in (known, new))

    def by_components(rows, values, others):
        model = PLSRegression(MOST_COMPONENTS, scale=False).fit(rows, values)
        return values.mean() + np.cumsum(model.transform(others) * model.y_loadings_[0], axis=1)

    errors = sum(
        ((by_components(known[inner], outcomes[inner], known[out]) - outcomes[out, None]) ** 2).sum(axis=0)
        for inner, out in KFold(5, shuffle=True, random_state=0).split(known)
    )
    return by_components(known, outcomes, new)[:, errors.argmin()]


def extra_trees(known, outcomes, new):
    trees = ExtraTreesRegressor(100, max_features=0.3, min_samples_leaf=2, n_jobs=-1, random_state=0)
    return trees.fit(known.reshape(len(known), -1), outcomes).predict(new.reshape(len(new), -1))


def cross_predict(peer, cube, outcomes, splits):
    """NaN is no outcome."""
    predicted = np.empty(len(outcomes))
    for known, new in splits:
        known = known[~np.isnan(outcomes[known])]
        predicted[new] = peer(cube[known], outcomes[known], cube[new])
    return predicted


def r2(outcomes, predicted):
    return 1 - np.nanmean((outcomes - predicted) ** 2, axis=0) / np.nanvar(outcomes, axis=0)


if __name__ == "__main__":
    table, results = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2], index_col="batch")[sys.argv[3]]
    batches = {name: frame.drop(columns=["batch", "time"]) for name, frame in table.groupby("batch")}
    values, folds = unfold(batches[name] for name in results.index), KFold(5, shuffle=True, random_state=0)
    for model in (pls, extra_trees):
        print(
            model.__name__,
            r2(results.to_numpy(), cross_predict(model, values, results.to_numpy(), folds.split(values))),
        )
