"""Learning a predictor: a committee of linear models and forests, blended by how each does on batches it never saw."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, quantile
from dlspp_cli.quality.forest import Forest
from dlspp_cli.quality.linear import shrunken_coefficients
from dlspp_cli.quality.predictor import COVERED, Lesson, Predictor
from dlspp_cli.quality.ranges import Ranges
from dlspp_cli.quality.trees import grow_forest

_MEMBERS = 4
#: Of each member.
TREES = 12
#: The weight that a blend starts from counts for this many batches.
_START_COUNTS = 4


class Member(NamedTuple):
    """A line and a forest, learned from the same batches. Their features and outcomes are standardized."""

    intercept: float
    line: Floats
    forest: Forest

    @classmethod
    def learn(cls, scores: Floats, wanted: Floats, families: Ints, trees: int, seed: int) -> Self:
        varying = scores.any(axis=0)
        used, line = np.flatnonzero(varying | ~varying.any()), np.zeros(scores.shape[1])
        known = scores[:, used]
        centre, level = known.mean(axis=0), wanted.mean()
        line[used] = shrunken_coefficients(known - centre, wanted - level, families[:, used])
        forest = grow_forest(known, wanted, trees, seed)
        return cls(level - centre @ line[used], line, replace(forest, feature=used[forest.feature]))

    def predict(self, scores: Floats) -> Floats:
        """By the line and by the trees, as 2 × batches."""
        return np.array([self.intercept + scores @ self.line, self.forest.predict(scores)])


def learn_predictor(lesson: Lesson) -> tuple[Predictor, Floats]:
    """Also gives each batch's prediction by the member of the committee that left it out."""
    features, outcomes, families = lesson
    ranges, mean, scale = Ranges.learn(features), float(outcomes.mean()), float(outcomes.std()) or 1.0
    scores, wanted = ranges.standardize(features), (outcomes - mean) / scale
    offered, members = np.empty((2, len(wanted))), []
    # Shuffled, as campaigns or vessels may take turns.
    left_out_by = np.random.default_rng(0).permutation(len(wanted)) % _MEMBERS
    for member in range(_MEMBERS):
        out = left_out_by == member
        members.append(Member.learn(scores[~out], wanted[~out], families, TREES, member))
        offered[:, out] = members[-1].predict(scores[out])
    weights, margin = weigh(offered, wanted)
    (of_line, of_trees), (intercepts, lines, forests) = (scale * weights).tolist(), zip(*members, strict=True)
    intercept, coefficients = mean + of_line * float(np.mean(intercepts)), of_line * np.mean(lines, axis=0)
    forest = Forest.joined(forests) if of_trees else None
    held_out = mean + scale * weights @ offered
    return Predictor(ranges, intercept, coefficients, forest, of_trees, scale * margin), held_out


def weigh(offered: Floats, wanted: Floats) -> tuple[Floats, float]:
    """The weights of the line and the trees, and the margin of their blend.

    They are `offered` by members that left each batch out, and like the `wanted` outcomes, less the outcomes' mean.
    """
    by_line, by_trees = offered
    share = _weight(by_trees - by_line, wanted - by_line, start=0.5)
    shares = np.array([1 - share, share])
    # What is left of the weight goes to the mean, which is the best forecast where the features know nothing.
    weights = shares * _weight(shares @ offered, wanted, start=1.0)
    return weights, _margin(wanted - weights @ offered)


def _weight(offered: Floats, wanted: Floats, start: float) -> float:
    """By least squares, from 0 to 1."""
    size, pull = float(offered @ offered), _START_COUNTS / len(wanted)
    return float(np.clip((wanted @ offered / size + pull * start) / (1 + pull), 0, 1)) if size else 0.0


def _margin(errors: Floats) -> float:
    """A new error is as likely to fall into any of the n + 1 gaps that n errors leave."""
    count = len(errors)
    return float(quantile(np.abs(errors), min((COVERED * (count + 1) - 1) / (count - 1), 1.0)))
