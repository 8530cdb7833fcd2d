"""The few features that an outcome goes with.

They are taken one at a time: the one that explains most of what is left, for as long as it beats the best that
shuffled outcomes find among all features. One that later ones make needless is dropped again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask, known_mean, median, quantile
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.quality.design import Feature

#: Kinds that an engineer can act on. The others serve only to predict.
_NAMED = ("condition", "category", "duration", "level", "trend", "spread")
#: These may have an optimum, so their distance from the usual value is a candidate too.
_PEAKED = ("condition", "duration", "level")
_MOST = 8
_SHUFFLES, _BY_CHANCE = 400, 0.025
#: In standard errors.
_EACH_SIDE = 2.0
#: Features that correlate this much move together.
_TOGETHER = 0.8
#: A driver must explain this share of the outcome's variance: in a long history, trifles beat chance too.
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Driver:
    """A `step` more of the feature goes with `effect` more of the outcome, where the other drivers stay the same.

    With `either_way`, it is a step further from the usual value, up or down. One that is `hidden` goes the other way
    when it is looked at alone. `importance` is the share of the outcome's variance that it adds to the stronger
    drivers. `together` are other variables' features that move with it.
    """

    feature: Feature
    either_way: bool
    step: float
    effect: float
    hidden: bool
    importance: float
    together: tuple[Feature, ...]


def find_drivers(values: Floats, outcomes: Floats, features: Sequence[Feature]) -> list[Driver]:
    """The strongest first. `values` is batches × features."""
    candidates, centred = _Candidates.of(values, features), outcomes - outcomes.mean()
    chosen, scores, drivers = _choose(candidates, centred), candidates.scores, []
    slopes = np.linalg.lstsq(scores[:, chosen], centred)[0]
    for place, slope, share in zip(chosen, slopes, _shares(scores[:, chosen], centred), strict=True):
        feature, deviation = candidates.features[place], candidates.deviations[place]
        step = 1.0 if feature.category else float(f"{deviation:.1g}")
        together = _together(candidates.correlations(place), candidates.features, feature)
        either_way, hidden = bool(candidates.sides[:, place].any()), bool(slope * (centred @ scores[:, place]) < 0)
        drivers.append(Driver(feature, either_way, step, float(slope * step / deviation), hidden, share, together))
    return sorted(drivers, key=lambda driver: -driver.importance)


@dataclass(frozen=True)
class _Candidates:
    """`scores` are standardized. For a distance from the usual value, `sides` says on which each batch lies."""

    features: list[Feature]
    scores: Floats
    deviations: Floats
    sides: Floats

    @classmethod
    def of(cls, values: Floats, features: Sequence[Feature]) -> Self:
        places = [place for place, feature in enumerate(features) if feature.kind in _NAMED]
        peaked = [place for place in places if features[place].kind in _PEAKED]
        filled = np.where(np.isnan(values), np.nan_to_num(known_mean(values)), values)
        away = filled[:, peaked] - median(filled[:, peaked])
        both = np.column_stack([filled[:, places], np.abs(away)])
        sides = np.column_stack([np.zeros((len(values), len(places))), np.sign(away)])
        varying = np.flatnonzero(~is_frozen(both.min(axis=0), both.max(axis=0)))
        both, named = both[:, varying], [features[place] for place in np.array(places + peaked)[varying]]
        return cls(named, (both - both.mean(axis=0)) / both.std(axis=0), both.std(axis=0), sides[:, varying])

    def correlations(self, place: int) -> Floats:
        """Their sizes, with each candidate."""
        return np.asarray(np.abs(self.scores[:, place] @ self.scores) / len(self.scores))

    def moving_with(self, place: int) -> Mask:
        """Those of its phase, and those of its variable in other phases."""
        own = self.features[place]
        near = [
            one.phase == own.phase or (one.column == own.column and one.phase * own.phase > 0) for one in self.features
        ]
        return np.asarray((self.correlations(place) >= _TOGETHER) & near)

    def one_sided(self, outcomes: Floats) -> Mask:
        """The distances that do not go with the outcomes alike on both sides. A few far batches make such."""
        evidence = []
        for side in (self.sides > 0, self.sides < 0):
            count = np.maximum(side.sum(axis=0), 1)
            x, y = (side * (one - (side * one).sum(axis=0) / count) for one in (self.scores, outcomes[:, None]))
            sizes = np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0) / count)
            evidence.append((x * y).sum(axis=0) / np.where(sizes > 1e-9 * outcomes.std(), sizes, np.inf))
        alike = (np.min(evidence, axis=0) > _EACH_SIDE) | (np.max(evidence, axis=0) < -_EACH_SIDE)
        return np.asarray(self.sides.any(axis=0) & ~alike)


def _choose(candidates: _Candidates, outcomes: Floats) -> list[int]:
    random, chosen, scores = np.random.default_rng(0), list[int](), candidates.scores
    least = _LEAST_SHARE * outcomes @ outcomes
    for _ in range(min(2 * _MOST, len(outcomes) // 5) if candidates.features else 0):
        directions, left = _beyond(scores, outcomes, chosen)
        shuffled = random.permuted(np.tile(left, (_SHUFFLES, 1)), axis=1)
        chance = float(quantile(((shuffled @ directions) ** 2).max(axis=1), 1 - _BY_CHANCE))
        # Shuffling spreads the errors over all the degrees of freedom again.
        chance *= (len(left) - 1) / (len(left) - 1 - len(chosen))
        # One that moves with a driver is named with it. By itself, it would seem to undo a part of that one.
        barred = np.any([candidates.one_sided(left), *map(candidates.moving_with, chosen)], 0)
        gains = np.where(barred, 0.0, (left @ directions) ** 2)
        if gains.max() <= max(chance, least) or len(chosen) == _MOST:
            break
        chosen.append(int(np.argmax(gains >= (1 - 1e-9) * gains.max())))  # of equals, the first is the plainest
        for place in chosen[:-1]:
            directions, left = _beyond(scores[:, chosen], outcomes, [n for n, one in enumerate(chosen) if one != place])
            if (left @ directions[:, chosen.index(place)]) ** 2 < least:
                chosen.remove(place)
    return chosen


def _beyond(scores: Floats, outcomes: Floats, chosen: list[int]) -> tuple[Floats, Floats]:
    """What the chosen features leave of each other one, at length 1, and of the outcomes."""
    basis = np.linalg.qr(scores[:, chosen])[0]
    rest = scores - basis @ (basis.T @ scores)
    lengths = np.linalg.norm(rest, axis=0)
    return rest / np.where(lengths > 1e-6, lengths, np.inf), outcomes - basis @ (basis.T @ outcomes)


def _shares(scores: Floats, outcomes: Floats) -> list[float]:
    """What each feature adds, if they are taken in the order of what they add."""
    shares: dict[int, float] = {}
    while len(shares) < scores.shape[1]:
        directions, left = _beyond(scores, outcomes, list(shares))
        gains = (left @ directions) ** 2 / (outcomes @ outcomes)
        gains[list(shares)] = -1
        shares[int(gains.argmax())] = float(gains.max())
    return [shares[place] for place in range(len(shares))]


def _together(correlations: Floats, features: Sequence[Feature], driver: Feature) -> tuple[Feature, ...]:
    """In its phase, one for each variable, the closest first."""
    closest: dict[int | None, Feature] = {driver.column: driver}
    for place in np.argsort(-correlations, kind="stable")[: np.count_nonzero(correlations >= _TOGETHER)]:
        if features[place].phase == driver.phase:
            closest.setdefault(features[place].column, features[place])
    return tuple(closest.values())[1:]
