"""The normal batches in one view of their profiles, and how far another batch lies from them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, damped, known_mean, median
from dlspp_cli.maths.shrinkage import Shrunken
from dlspp_cli.monitor.by_phase import dot
from dlspp_cli.monitor.progress import at_least_usual
from dlspp_cli.monitor.views import View

#: However alike the batches are, each feature is taken to vary by this much, in the rows' deviations.
_FLOORS = {"level": 0.05, "trend": 0.15, "spread": 0.05, "highest": 0.15, "lowest": 0.15}
#: Past this many deviations a feature counts by its logarithm, so that one heavy tail does not decide the distance.
_FAR = 3.0
#: A feature's tail on either side is this share of the batches, or this many. A Gaussian tail, whose mean excess is
#: about half a deviation, counts as so many batches beside them.
_TAIL, _TAIL_BATCHES, _GAUSSIAN_BATCHES, _GAUSSIAN_EXCESS = 0.1, 6, 3, 0.5
#: Past this, far above any threshold, a height counts by its logarithm, so that severities compare between charts.
_FAR_HEIGHT = 50.0
#: Heights are given as among so many tails, so that views of any size compare.
_TAILS = 20
_LEAST_DISTANCE, _LEAST_DEVIATION = 1.0, 0.05


class Distance(NamedTuple):
    """`size` is in deviations of the normal batches' distances. The others have an entry for each feature.
    All have a leading axis of batches.

    `away` is from the group's mean, `alone` the same in deviations, and `in_line` what the other features leave of it.
    """

    size: Floats
    away: Floats
    alone: Floats
    in_line: Floats


@dataclass(frozen=True)
class Norm:
    """Each group's mean features, their scale, and the `axes` of their shrunken covariance with what each `explains`.

    `gain` turns what they leave into a squared distance. The rest are of held-out batches:
    what is `left` of each feature, and the spread of their distances.

    Each feature has an upper and a lower tail, which start so far from the centre, `edges`, and have a mean `excess`.
    """

    centres: Floats
    scale: Floats
    axes: Floats
    explains: Floats
    gain: float
    left: Floats
    usual_distance: float
    distance_deviation: float
    edges: Floats
    excess: Floats

    @classmethod
    def learn(cls, rows: Floats, groups: Ints, view: View, row_scale: Floats) -> Self:
        """`rows` is batches × the view's entries, and `row_scale` each variable's usual deviation in its own units."""
        sizes = np.bincount(groups)
        centres = np.array([known_mean(rows[groups == group]) for group in range(len(sizes))])
        away, floors = np.nan_to_num(rows - centres[groups]), _floors(view, centres[0], row_scale)
        scale = np.maximum(np.sqrt((away**2).sum(axis=0) / max(len(rows) - len(sizes), 1)), floors)
        covariance = Shrunken.of(scores := damped(away / scale, _FAR))
        left, leverage = covariance.unexplained(scores)
        left /= np.maximum(1 - 1 / sizes[groups] - leverage, 1e-3)[:, None]
        gain = 1 + len(rows) / covariance.ridge
        distances = _evened((left * scores).sum(axis=1) * gain)
        usual = float(median(distances))
        deviation = max(float(np.sqrt(2 * np.mean(np.maximum(distances - usual, 0) ** 2))), _LEAST_DEVIATION)
        left = np.maximum(np.sqrt(np.mean(left**2, axis=0)), floors / scale / 2)
        kept = covariance.explained > 1e-6
        return cls(
            centres,
            scale,
            np.ascontiguousarray(covariance.axes[:, kept]),
            covariance.explained[kept],
            gain,
            left,
            usual,
            deviation,
            *_tails(away, scale, floors),
        )

    def distance(self, values: Floats, groups: Ints) -> Distance:
        """Of batches × features. A missing feature takes its expected value given the others."""
        away = values - self.centres[groups]
        gaps = np.isnan(away)
        away[gaps] = 0.0
        scores = damped(away / self.scale, _FAR)
        for batch in np.flatnonzero(gaps.any(axis=1)):
            axes = self.axes[gaps[batch]]
            among_gaps = np.eye(len(axes)) - (weighted := axes * self.explains) @ axes.T
            scores[batch, gaps[batch]] = np.linalg.solve(among_gaps, weighted @ (scores[batch] @ self.axes))
        left = scores - (scores[:, None] @ self.axes * self.explains @ self.axes.T)[:, 0]
        size = (_evened(dot(left, scores) * self.gain) - self.usual_distance) / self.distance_deviation
        return Distance(np.maximum(size, 0.0), away, scores, left / self.left * ~gaps)

    def furthest(self, values: Floats, groups: Ints) -> Distance:
        """By single features: each one's height in its tail, which is taken to be exponential."""
        away = np.nan_to_num(values - self.centres[groups])
        heights = np.max((np.array([away, -away]) - self.edges[:, None]) / self.excess[:, None], axis=0)
        heights = damped(np.where(np.isnan(values), 0.0, heights.clip(0)), _FAR_HEIGHT)
        size = np.maximum(heights.max(axis=1) - np.log(self.edges.size / _TAILS), 0.0)
        return Distance(size, away, damped(away / self.scale, _FAR), heights)


def _tails(away: Floats, scale: Floats, floors: Floats) -> tuple[Floats, Floats]:
    count = min(max(round(_TAIL * len(away)), _TAIL_BATCHES), len(away) // 2)
    ordered = np.sort([away, -away], axis=1)[:, -1 - count :]
    excess = np.maximum((ordered - ordered[:, :1]).sum(axis=1) / max(count, 1), _GAUSSIAN_EXCESS * floors)
    believed = count / (count + _GAUSSIAN_BATCHES)
    return ordered[:, 0], excess**believed * (_GAUSSIAN_EXCESS * scale) ** (1 - believed)


def _floors(view: View, usual: Floats, row_scale: Floats) -> Floats:
    units = (row_scale if feature in ("highest", "lowest") else np.ones_like(row_scale) for feature in view.features)
    floors = np.repeat(
        [_FLOORS[feature] * unit for feature, unit in zip(view.features, units, strict=True)], len(view.parts)
    )
    return np.concatenate([np.maximum(floors, 1e-300), at_least_usual(0.0, usual[len(floors) :])])


def _evened(squared: Floats) -> Floats:
    """Squared distances on a scale on which their spread is nearly even."""
    return np.asarray(np.log(np.maximum(squared, 0.0) + _LEAST_DISTANCE))
