"""Learning a predictor: a committee of linear models and forests, blended by how each does on batches it never saw."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, quantile
from dlspp_cli.quality.forest import Forest
from dlspp_cli.quality.linear import shrunken_coefficients
from dlspp_cli.quality.predictor import COVERED, Lesson, Predictor
from dlspp_cli.quality.ranges import Ranges
from dlspp_cli.quality.trees import grow_forest

_MEMBERS = 4
#: The weight that a blend starts from counts for this many batches.
_START_COUNTS = 4


def learn_predictor(lesson: Lesson) -> tuple[Predictor, Floats]:
    """Also gives each batch's prediction by the member of the committee that left it out."""
    features, outcomes, families = lesson
    ranges, mean, scale = Ranges.learn(features), float(outcomes.mean()), float(outcomes.std())
    used, coefficients = np.flatnonzero(ranges.scale > 0), np.zeros(features.shape[1])
    if not (len(used) and scale):
        return Predictor(ranges, mean, coefficients, None, 0.0, _margin(outcomes - mean)), np.full(len(outcomes), mean)
    scores, wanted = ranges.standardize(features)[:, used], (outcomes - mean) / scale
    (by_line, by_trees), intercept, forests = np.empty((2, len(wanted))), 0.0, []
    # Shuffled, as campaigns or vessels may take turns.
    members = np.random.default_rng(0).permutation(len(wanted)) % _MEMBERS
    for member in range(_MEMBERS):
        out = members == member
        known, values = scores[~out], wanted[~out]
        centre, level = known.mean(axis=0), values.mean()
        line = shrunken_coefficients(known - centre, values - level, families[:, used])
        coefficients[used] += line / _MEMBERS
        intercept += (level - centre @ line) / _MEMBERS
        forests.append(grow_forest(known, values, member))
        by_line[out], by_trees[out] = level + (scores[out] - centre) @ line, forests[-1].predict(scores[out])
    share = _weight(by_trees - by_line, wanted - by_line, start=0.5)
    blended = by_line + share * (by_trees - by_line)
    # What is left of the weight goes to the mean, which is the best forecast where the features know nothing.
    trust = _weight(blended, wanted, start=1.0)
    held_out, of_line, of_trees = mean + scale * trust * blended, scale * trust * (1 - share), scale * trust * share
    trees = Forest.joined(forests)
    forest = Forest(trees.roots, used[trees.feature], trees.value, trees.children) if of_trees else None
    margin = _margin(outcomes - held_out)
    return Predictor(ranges, mean + of_line * intercept, of_line * coefficients, forest, of_trees, margin), held_out


def _weight(offered: Floats, wanted: Floats, start: float) -> float:
    """By least squares, from 0 to 1."""
    size, pull = float(offered @ offered), _START_COUNTS / len(wanted)
    return float(np.clip((wanted @ offered / size + pull * start) / (1 + pull), 0, 1)) if size else 0.0


def _margin(errors: Floats) -> float:
    """A new error is as likely to fall into any of the n + 1 gaps that n errors leave."""
    count = len(errors)
    return float(quantile(np.abs(errors), min((COVERED * (count + 1) - 1) / (count - 1), 1.0)))
