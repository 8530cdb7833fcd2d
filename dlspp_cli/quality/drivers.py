"""The few features that an outcome goes with.

They are taken one at a time: the one that explains most of what is left, for as long as it beats the best that
shuffled outcomes find among all features. One that later ones make needless is dropped again.

A reading is never quite what the outcome hangs on. One of the same phase or variable may share its errors (a
disturbance, a sensor's offset, a row's place), and then explains much by making up for them, with no bearing on the
outcome. Such a feature is taken, so that no likeness of it stands in, but it is not named.
"""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.maths.arrays import Floats, quantile
from dlspp_cli.quality.candidates import Candidates
from dlspp_cli.quality.design import Feature

_MOST = 8
#: Whole phases and their parts share the chance of a false driver.
_SHUFFLES, _BY_CHANCE = 400, 0.02
#: A driver must explain this share of the outcome's variance: in a long history, trifles beat chance too.
_LEAST_SHARE = 0.01
#: A part of a phase is named only if it makes the outcomes this much likelier than any whole phase does.
_PART_ODDS = 100.0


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


def find_drivers(candidates: Candidates, outcomes: Floats) -> list[Driver]:
    """The strongest first."""
    centred = outcomes - outcomes.mean()
    chosen, scores, drivers = _choose(candidates, centred), candidates.scores, []
    slopes = np.linalg.lstsq(scores[:, chosen], centred)[0]
    for place, slope, share in zip(chosen, slopes, _shares(scores[:, chosen], centred), strict=True):
        feature, deviation = candidates.features[place], candidates.deviations[place]
        step = 1.0 if feature.category else float(f"{deviation:.1g}")
        together = candidates.named_with(place)
        either_way, hidden = bool(candidates.sides[:, place].any()), bool(slope * (centred @ scores[:, place]) < 0)
        drivers.append(Driver(feature, either_way, step, float(slope * step / deviation), hidden, share, together))
    return sorted(drivers, key=lambda driver: -driver.importance)


def _choose(candidates: Candidates, outcomes: Floats) -> list[int]:
    random, chosen, scores = np.random.default_rng(0), list[int](), candidates.scores
    least, named = _LEAST_SHARE * outcomes @ outcomes, {}
    for _ in range(min(2 * _MOST, len(outcomes) // 5) if candidates.features else 0):
        if len(chosen) == _MOST or (found := _next(candidates, outcomes, chosen, random)) is None:
            break
        best, chance = found
        named[best] = _stands_alone(candidates, outcomes, chosen, best, chance)
        chosen.append(best)
        for place in chosen[:-1]:
            directions, left = _beyond(scores[:, chosen], outcomes, [n for n, one in enumerate(chosen) if one != place])
            if (left @ directions[:, chosen.index(place)]) ** 2 < least:
                chosen.remove(place)
    return [place for place in chosen if named[place]]


def _next(
    candidates: Candidates, outcomes: Floats, chosen: list[int], random: np.random.Generator
) -> tuple[int, float] | None:
    """Also gives the gain that chance would have reached."""
    directions, left = _beyond(candidates.scores, outcomes, chosen)
    count, sums = len(left), left @ directions
    shuffled = (random.permuted(np.tile(left, (_SHUFFLES, 1)), axis=1) @ directions) ** 2
    # Shuffling spreads the errors over all the degrees of freedom again.
    shuffled *= (count - 1) / (count - 1 - len(chosen))
    of_one_batch = (left[:, None] * directions * np.sign(sums)).max(axis=0) > np.abs(sums) / 2
    # One that moves with a driver is named with it. By itself, it would seem to undo a part of that one.
    barred = np.any([of_one_batch, candidates.one_sided(left), *map(candidates.moving_with, chosen)], axis=0)
    gains, best = np.where(barred, 0.0, sums**2), None
    whole, needed = np.array([feature.part is None for feature in candidates.features]), 0.0
    for among in (whole, ~whole):
        gain = float(gains.max(where=among, initial=0.0))
        chance = float(quantile(shuffled.max(axis=1, where=among, initial=0.0), 1 - _BY_CHANCE / 2))
        if gain > max(chance, needed, float(_LEAST_SHARE * outcomes @ outcomes)):
            best = int(np.argmax(among & (gains >= (1 - 1e-9) * gain))), chance  # of equals, the first is the plainest
            needed = left @ left - (left @ left - gain) / _PART_ODDS ** (2 / count)
    return best


def _stands_alone(candidates: Candidates, outcomes: Floats, chosen: list[int], place: int, chance: float) -> bool:
    """Whether it beats chance, the same way, without those chosen whose errors it may share. A condition has none."""
    near = candidates.near(place) & (candidates.features[place].phase > 0)
    sums = []
    for others in (chosen, [other for other in chosen if not near[other]]):
        directions, left = _beyond(candidates.scores[:, [*others, place]], outcomes, list(range(len(others))))
        sums.append(float(left @ directions[:, -1]))
    echo = any(candidates.echoes(place, other, outcomes) for other in chosen)
    return sums[0] * sums[1] > 0 and sums[1] ** 2 > chance and not echo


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
