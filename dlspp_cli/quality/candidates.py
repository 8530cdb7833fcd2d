"""The features that may be named as drivers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Self

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Mask, median, running_sum
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.quality.design import Design, Feature
from dlspp_cli.quality.ranges import with_usual

#: Kinds that an engineer can act on. The others serve only to predict.
_NAMED = ("condition", "category", "duration", "level", "trend", "spread")
#: These may have an optimum, so their distance from the usual value is a candidate too.
_PEAKED = ("condition", "duration", "level")
#: In standard errors.
_EACH_SIDE = 2.0
#: Features that correlate this much move together.
_TOGETHER = 0.8
#: A part of a phase begins and ends at the edges of at most so many blocks.
_BLOCKS = 12


@dataclass(frozen=True)
class Candidates:
    """`scores` are standardized. For a distance from the usual value, `sides` says on which each batch lies.

    `slips` has what each score gains where time warping errs, and is 0 for batches that were not warped.
    """

    features: list[Feature]
    scores: Floats
    deviations: Floats
    sides: np.ndarray
    slips: Floats

    @classmethod
    def of(cls, values: Floats, design: Design, warped: bool) -> Self:
        """`values` are those that are known of whole batches."""
        filled, features = with_usual(values)[0], [design.features[place] for place in design.known[-1]]
        plain = [(feature, own) for feature, own in zip(features, filled.T, strict=True) if feature.kind in _NAMED]
        peaked = [(feature, own - median(own)) for feature, own in plain if feature.kind in _PEAKED]
        plain += _parts(filled, features)
        every = [feature for feature, _ in plain + peaked]
        both = np.column_stack([own for _, own in plain] + [np.abs(away) for _, away in peaked])
        sides = np.zeros(both.shape, np.int8)
        sides[:, len(plain) :] = np.sign([away for _, away in peaked]).T
        varying = np.flatnonzero(~is_frozen(both.min(axis=0), both.max(axis=0)))
        both, named = both[:, varying], [every[place] for place in varying]
        deviations, slips = both.std(axis=0), np.zeros(len(every))
        if warped:
            slips[: len(plain)] = [design.slip(feature) for feature, _ in plain]
        scores = (both - both.mean(axis=0)) / deviations
        return cls(named, scores, deviations, sides[:, varying], slips[varying] / deviations)

    def correlations(self, place: int) -> Floats:
        """Their sizes, with each candidate."""
        return np.asarray(np.abs(self.scores[:, place] @ self.scores) / len(self.scores))

    def near(self, place: int) -> Mask:
        """Those of its phase, and those of its variable in other phases."""
        own = self.features[place]
        return np.array(
            [
                one.phase == own.phase or (one.column == own.column and one.phase * own.phase > 0)
                for one in self.features
            ]
        )

    def moving_with(self, place: int) -> Mask:
        return np.asarray((self.correlations(place) >= _TOGETHER) & self.near(place))

    def echoes(self, place: int, other: int, outcomes: Floats) -> bool:
        """Whether it may go with the outcomes only as a warp takes a part of the other's offset for a change of pace.

        A rising variable that is high passes for one that is further on, and then the other rising ones seem low.
        """
        pair = [place, other]
        slips = self.slips[pair] * np.sign(outcomes @ self.scores[:, pair])
        return self.features[place].phase == self.features[other].phase and bool(slips.prod() < -1)

    def named_with(self, place: int) -> tuple[Feature, ...]:
        """The other variables that move with one in its phase, the closest first."""
        own, correlations = self.features[place], self.correlations(place)
        closest: dict[int | None, Feature] = {own.column: own}
        for other in np.argsort(-correlations, kind="stable")[: np.count_nonzero(correlations >= _TOGETHER)]:
            if (self.features[other].phase, self.features[other].part) in ((own.phase, own.part), (own.phase, None)):
                closest.setdefault(self.features[other].column, self.features[other])
        return tuple(closest.values())[1:]

    def one_sided(self, outcomes: Floats) -> Mask:
        """The distances that do not go with the outcomes alike on both sides. A few far batches make such."""
        evidence, distances = [], np.asarray(self.sides.any(axis=0))
        scores, sides = self.scores[:, distances], self.sides[:, distances]
        for side in (sides > 0, sides < 0):
            count = np.maximum(side.sum(axis=0), 1)
            x, y = (side * (one - (side * one).sum(axis=0) / count) for one in (scores, outcomes[:, None]))
            sizes = np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0) / count)
            evidence.append((x * y).sum(axis=0) / np.where(sizes > 1e-9 * outcomes.std(), sizes, np.inf))
        alike = (np.min(evidence, axis=0) > _EACH_SIDE) | (np.max(evidence, axis=0) < -_EACH_SIDE)
        distances[distances] = ~alike
        return distances


def _parts(values: Floats, features: Sequence[Feature]) -> Iterator[tuple[Feature, Floats]]:
    """Levels and durations over runs of a phase's windows, as what counts may be only a part of it."""
    windows = [(place, one.part) for place, one in enumerate(features) if one.kind == "window" and one.part]
    for (phase, column), members in groupby(windows, lambda one: (features[one[0]].phase, features[one[0]].column)):
        places, parts = zip(*members, strict=True)
        own, (starts, ends) = values[:, places].T, np.array(parts).T
        sums, edges = running_sum(own * (ends - starts)[:, None]), even_windows(len(own), _BLOCKS)[0].tolist()
        for first, stop in combinations([*edges, len(own)], 2):
            part = int(starts[first]), int(ends[stop - 1])
            if stop - first == len(own):
                continue
            if column is not None:
                yield Feature(phase, "level", column, part=part), (sums[stop] - sums[first]) / (part[1] - part[0])
            elif stop - first > 1:  # the clock's means in two windows show the time between their middles
                middles = int(starts[first] + ends[first]) // 2, int(starts[stop - 1] + ends[stop - 1]) // 2
                yield Feature(phase, "duration", None, part=middles), own[stop - 1] - own[first]


def correlation_map(candidates: Candidates, outcomes: Floats, variables: int, phases: int) -> Floats:
    """For each variable, and last the duration, in each phase: the strongest correlation of a plain feature."""
    found = np.zeros((variables + 1, phases))
    correlations = (outcomes - outcomes.mean()) @ candidates.scores / (len(outcomes) * outcomes.std())
    for place in np.argsort(np.abs(correlations)):
        feature = candidates.features[place]
        if feature.phase and not feature.part and not candidates.sides[:, place].any():
            found[variables if feature.column is None else feature.column, feature.phase - 1] = correlations[place]
    return found
