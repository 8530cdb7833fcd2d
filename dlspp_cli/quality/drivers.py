"""The few features that an outcome goes with.

They are taken one at a time: the one that explains most of what is left, for as long as it beats the best that
shuffled outcomes find among all features. One that later ones make needless is dropped again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dlspp_cli.maths.arrays import Floats, known_mean, median, quantile
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.quality.design import Feature

#: Kinds that an engineer can act on. The others serve only to predict.
_NAMED = ("condition", "category", "duration", "level", "trend", "spread")
#: These may have an optimum, so their distance from the usual value is a candidate too.
_PEAKED = ("condition", "duration", "level")
_MOST = 8
_SHUFFLES, _BY_CHANCE = 400, 0.025
#: Features that correlate this much move together.
_TOGETHER = 0.8
#: A driver must explain this share of the outcome's variance: in a long history, trifles beat chance too.
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Driver:
    """A `step` more of the feature goes with `effect` more of the outcome, where the other drivers stay the same.

    With `either_way`, it is a step further from the usual value, up or down. `importance` is the share of the outcome's
    variance that it adds to the stronger drivers. `together` are other variables' features that move with it.
    """

    feature: Feature
    either_way: bool
    step: float
    effect: float
    importance: float
    together: tuple[Feature, ...]


def find_drivers(values: Floats, outcomes: Floats, features: Sequence[Feature]) -> list[Driver]:
    """The strongest first. `values` is batches × features."""
    places = [place for place, feature in enumerate(features) if feature.kind in _NAMED]
    peaked = [place for place in places if features[place].kind in _PEAKED]
    filled = np.where(np.isnan(values), np.nan_to_num(known_mean(values)), values)
    candidates = np.column_stack([filled[:, places], np.abs(filled[:, peaked] - median(filled[:, peaked]))])
    varying = np.flatnonzero(~is_frozen(candidates.min(axis=0), candidates.max(axis=0)))
    named = [features[place] for place in np.array(places + peaked)[varying]]
    deviations = candidates[:, varying].std(axis=0)
    scores = (candidates[:, varying] - candidates[:, varying].mean(axis=0)) / deviations
    centred = outcomes - outcomes.mean()
    chosen = _choose(scores, centred, varying >= len(places)) if len(varying) else []
    slopes = np.linalg.lstsq(scores[:, chosen], centred)[0] / deviations[chosen]
    drivers = []
    for place, slope, share in zip(chosen, slopes, _shares(scores[:, chosen], centred), strict=True):
        feature = named[place]
        step = 1.0 if feature.category else float(f"{deviations[place]:.1g}")
        together = _together(np.abs(scores[:, place] @ scores) / len(scores), named, feature)
        drivers.append(Driver(feature, bool(varying[place] >= len(places)), step, float(slope * step), share, together))
    return sorted(drivers, key=lambda driver: -driver.importance)


def _choose(scores: Floats, outcomes: Floats, either_way: np.ndarray) -> list[int]:
    random, chosen = np.random.default_rng(0), list[int]()
    for _ in range(min(2 * _MOST, len(outcomes) // 5)):
        directions, left = _beyond(scores, outcomes, chosen)
        gains = (left @ directions) ** 2
        shuffled = random.permuted(np.tile(left, (_SHUFFLES, 1)), axis=1)
        # Shuffling spreads the errors over all the degrees of freedom again.
        chance = float(quantile(((shuffled @ directions) ** 2).max(axis=1), 1 - _BY_CHANCE))
        needed = max(chance * (len(left) - 1) / (len(left) - 1 - len(chosen)), _LEAST_SHARE * outcomes @ outcomes)
        # A skewed feature's distance from its median is nearly the feature itself, which is the plainer thing to say.
        best = int(np.argmax(np.round(gains / (outcomes @ outcomes), 9) * np.where(either_way, _TOGETHER, 1.0)))
        if gains[best] <= needed or len(chosen) == _MOST:
            break
        chosen.append(best)
        for place in chosen[:-1]:
            directions, left = _beyond(scores[:, chosen], outcomes, [n for n, one in enumerate(chosen) if one != place])
            if (left @ directions[:, chosen.index(place)]) ** 2 < _LEAST_SHARE * outcomes @ outcomes:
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
