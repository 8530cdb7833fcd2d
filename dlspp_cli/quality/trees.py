"""Growing extremely randomized trees, for what a linear model misses: thresholds, optima and interactions."""

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.quality.forest import Forest

_TREES = 12
#: A split is the best of a third of the features, up to this many.
_MOST_TRIED = 100
#: Leaves grow with a long history, so that time and the model's size do not outgrow it.
_LEAVES = 150


def grow_forest(features: Floats, outcomes: Floats, seed: int) -> Forest:
    """The trees are grown one by one: for so few batches, `ExtraTreesRegressor` spends most of its time around them."""
    tree = ExtraTreeRegressor(
        max_features=min(-(-features.shape[1] // 3), _MOST_TRIED),
        min_samples_leaf=max(2, len(outcomes) // _LEAVES),
        random_state=np.random.RandomState(seed),
    )
    columns = np.asfortranarray(features, np.float32)
    with config_context(skip_parameter_validation=True):
        return Forest.joined([as_forest(tree.fit(columns, outcomes, check_input=False)) for _ in range(_TREES)])


def as_forest(fitted: ExtraTreeRegressor) -> Forest:
    tree = fitted.tree_
    children, leaf = np.column_stack([tree.children_left, tree.children_right]), tree.children_left < 0
    children[leaf] = np.flatnonzero(leaf)[:, None]
    value = np.where(leaf, tree.value[:, 0, 0], tree.threshold).astype(np.float32)
    return Forest(np.zeros(1, np.intp), np.where(leaf, 0, tree.feature), value, children)
