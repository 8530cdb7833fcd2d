"""Each batch's own boundaries, from its own rows: a left-to-right chain with a Gaussian for each phase."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints, running_sum
from dlspp_cli.maths.interpolate import bridged

#: More rounds would let the phases wander off to whatever else a Gaussian fits.
_ROUNDS = 3
#: Of a feature's variance over all phases. Without it, one that stands still in a phase would decide alone.
_LEAST_VARIANCE = 0.01
#: In deviations. A move counts for no more, since the jump from one phase to the next is usual in neither.
_WILD_MOVE = 4.0


@dataclass(frozen=True)
class PhaseChain:
    """Phases × features, which are each variable's value and its move since the row before."""

    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, batches: Sequence[Floats], ends: Sequence[Ints]) -> "PhaseChain | None":
        """From batches as rows × variables, and a first guess at their ends. None if some phase has no row at all."""
        features = [_features(values) for values in batches]
        chain = cls._of(features, ends)
        for _ in range(_ROUNDS - 1):
            chain = chain and cls._of(features, [best_ends(chain._costs(rows)) for rows in features])
        return chain

    @classmethod
    def _of(cls, features: Sequence[Floats], ends: Sequence[Ints]) -> "PhaseChain | None":
        sums = np.zeros((3, len(ends[0]), features[0].shape[1]))
        origin = np.nan_to_num(features[0][0])  # squares around a far-off zero would lose the digits that matter
        for rows, own in zip(features, ends, strict=True):
            member, centred = np.eye(len(own))[phase_of_samples(own)].T, np.nan_to_num(rows - origin)
            sums += [member @ np.isfinite(rows), member @ centred, member @ np.square(centred)]
        if not sums[0].any(axis=1).all():
            return None
        sums = np.concatenate([sums, sums.sum(axis=1, keepdims=True)], axis=1)
        means, squares = sums[1:] / np.maximum(sums[0], 1)
        variances = np.maximum(squares - means**2, 0.0)
        floor = np.where(variances[-1] > 0, _LEAST_VARIANCE * variances[-1], np.nan)  # NaN leaves a constant out
        return cls(means[:-1] + origin, variances[:-1] + floor)

    def ends(self, values: Floats) -> Ints:
        """The last row of each phase in one batch."""
        return best_ends(self._costs(_features(values)))

    def _costs(self, rows: Floats) -> Floats:
        most = np.repeat([np.inf, _WILD_MOVE**2], rows.shape[1] // 2)
        phases = zip(self.means, self.variances, strict=True)
        costs = (np.minimum((rows - means) ** 2 / variances, most) + np.log(variances) for means, variances in phases)
        return np.column_stack([np.nansum(by_feature, axis=1) for by_feature in costs])


def _features(values: Floats) -> Floats:
    filled = bridged(values)
    return np.hstack([filled, np.diff(filled, axis=0, prepend=filled[:1])])


def best_ends(costs: Floats) -> Ints:
    """The cheapest way through the phases in order, given rows × phases. Each gets a row if there are enough."""
    totals, least = running_sum(costs), int(len(costs) >= costs.shape[1])
    best, entries = totals[:, 0].copy(), []
    best[:least] = np.inf
    for column in totals.T[1:]:
        entries.append(best - column)
        best = np.append([np.inf] * least, np.minimum.accumulate(entries[-1])[: len(column) - least]) + column
    ends = [len(costs)]
    for entry in reversed(entries):
        ends.append(int(entry[: ends[-1] + 1 - least].argmin()))
    return np.array(ends[::-1])
