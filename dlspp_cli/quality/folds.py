"""Testing a predictor on batches that it never saw: in shuffled folds, and forward in time.

In each fold, a member of the committee leaves out one more of the folds. So the member that leaves out two folds sits
on the committees of both, and is learned once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
from sklearn.model_selection import KFold

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.quality.blend import Member, learn_predictor, weigh
from dlspp_cli.quality.predictor import Lesson
from dlspp_cli.quality.ranges import Ranges
from dlspp_cli.quality.validation import Tested

#: A short history cannot spare two fifths of its batches. With more folds, a member learns from as many as in a model.
_FOLDS, _FOLDS_OF_FEW, _FEW = 5, 8, 50
_FORWARD_STEPS = 3


@dataclass(frozen=True)
class Folds:
    """Each of the `stages` has the places of the features to predict from. A member has so many `trees`."""

    lesson: Lesson
    stages: Sequence[Ints]
    trees: int

    @cached_property
    def of_batch(self) -> Ints:
        folds = np.empty(len(self.lesson.outcomes), np.intp)
        splitter = KFold(_FOLDS if len(folds) >= _FEW else _FOLDS_OF_FEW, shuffle=True, random_state=0)
        for fold, (_, new) in enumerate(splitter.split(folds)):
            folds[new] = fold
        return folds

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(self.of_batch.max() + 1), 2))

    def offers(self, pair: tuple[int, int]) -> Floats:
        """For the batches of two folds, by the member that leaves both out, as stages × 2 × batches."""
        (features, outcomes, families), out = self.lesson, np.isin(self.of_batch, pair)
        ranges, mean, scale = Ranges.unlimited(features[~out]), outcomes[~out].mean(), outcomes[~out].std() or 1.0
        known, new = ranges.standardize(features[~out]), ranges.standardize(features[out])
        wanted, seed = (outcomes[~out] - mean) / scale, self.pairs.index(pair)
        offered = [
            Member.learn(known[:, stage], wanted, families[:, stage], self.trees, seed).predict(new[:, stage])
            for stage in self.stages
        ]
        return np.asarray(mean + scale * np.array(offered))

    def tests(self, offers: Iterator[Floats]) -> list[Tested]:
        """Of each stage. It takes the `offers` of each of the pairs."""
        folds = self.of_batch
        by_partner = np.zeros((len(self.stages), 2, folds.max() + 1, len(folds)))
        for pair in self.pairs:
            out = np.flatnonzero(np.isin(folds, pair))
            by_partner[:, :, sum(pair) - folds[out], out] = next(offers)
        return list(map(self._blended, by_partner))

    def _blended(self, by_partner: Floats) -> Tested:
        """A batch's offers stand under the other fold that their member left out."""
        outcomes, members = self.lesson.outcomes, by_partner.shape[1] - 1
        predicted, margins = np.empty((2, len(outcomes)))
        for fold in range(members + 1):
            new = self.of_batch == fold
            mean = outcomes[~new].mean()
            weights, margins[new] = weigh(by_partner[:, fold, ~new] - mean, outcomes[~new] - mean)
            predicted[new] = mean + weights @ (by_partner[:, :, new].sum(axis=1) / members - mean)
        return Tested(outcomes, predicted, margins)


def forward_test(lesson: Lesson) -> Tested:
    """The later half of the batches, a stretch at a time, each from all that came before it."""
    features, outcomes, families = lesson
    edges = np.linspace(-(-len(outcomes) // 2), len(outcomes), _FORWARD_STEPS + 1).astype(np.intp)
    predicted, margins = np.empty((2, len(outcomes)))
    for start, end in pairwise(edges):
        predictor = learn_predictor(Lesson(features[:start], outcomes[:start], families))[0]
        predicted[start:end], margins[start:end] = predictor.predict(features[start:end]), predictor.margin
    return Tested(outcomes, predicted, margins).only(np.arange(len(outcomes)) >= edges[0])
