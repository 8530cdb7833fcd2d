"""The features' ranges in the batches that were learned from, and how far a new batch lies outside them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask, known_mean, quantile
from dlspp_cli.maths.moments import is_frozen

#: A batch is unlike the others if it lies twice as far out as this share of them do, each left out in turn.
_USUAL, _FARTHER = 0.95, 2.0
#: In widths of its range.
_FAR_CONDITION = 0.5
#: A share of a phase's samples.
_MORE_GAPS = 0.25


@dataclass(frozen=True)
class Ranges:
    """A feature that never differed has a `scale` of 0. `limit` is for `unlike`."""

    mean: Floats
    scale: Floats
    low: Floats
    high: Floats
    limit: float

    @classmethod
    def learn(cls, features: Floats) -> Self:
        filled = with_usual(features)[0]
        ordered = np.sort(filled, axis=0)
        low_of_rest = np.where(filled == ordered[0], ordered[1], ordered[0])
        high_of_rest = np.where(filled == ordered[-1], ordered[-2], ordered[-1])
        usual = float(quantile(_overall(_beyond(filled, low_of_rest, high_of_rest)), _USUAL))
        return replace(cls.unlimited(features), limit=_FARTHER * usual)

    @classmethod
    def unlimited(cls, features: Floats) -> Self:
        """Enough to standardize by."""
        filled, mean = with_usual(features)
        low, high = filled.min(axis=0), filled.max(axis=0)
        return cls(mean, np.where(is_frozen(low, high), 0.0, filled.std(axis=0)), low, high, np.inf)

    def standardize(self, features: Floats) -> Floats:
        """What is missing is taken to be usual. No line is followed further than a range's width beyond it."""
        width = self.high - self.low
        held = features.clip(self.low - width, self.high + width)
        return np.asarray(np.nan_to_num((held - self.mean) / np.where(self.scale > 0, self.scale, np.inf)))

    def unlike(self, features: Floats, kinds: np.ndarray) -> Mask:
        """No monitor watches the conditions, so each of those is also judged by itself."""
        beyond = _beyond(np.where(np.isnan(features), self.mean, features), self.low, self.high)
        far_conditions = beyond[:, kinds == "condition"] > _FAR_CONDITION
        return np.asarray((_overall(beyond) > self.limit) | far_conditions.any(axis=1))

    def incomplete(self, features: Floats, kinds: np.ndarray) -> Mask:
        """Whether each batch lacks a condition, or far more of a variable in a phase than is usual."""
        gappy = (kinds == "gaps") & (features > self.mean + 3 * self.scale + _MORE_GAPS)
        needed = np.isin(kinds, ("condition", "category", "duration")) & (self.scale > 0)
        return np.asarray((gappy | (needed & np.isnan(features))).any(axis=1))


def with_usual(features: Floats) -> tuple[Floats, Floats]:
    """Batches × features with each gap filled by its feature's mean, and those means."""
    mean = np.nan_to_num(known_mean(features))
    return np.where(np.isnan(features), mean, features), mean


def _beyond(features: Floats, low: Floats, high: Floats) -> Floats:
    """How far each lies outside its range, in widths of that range."""
    width = np.where(is_frozen(low, high), np.inf, high - low)
    return np.asarray(np.maximum(np.maximum(low - features, features - high), 0) / width)


def _overall(beyond: Floats) -> Floats:
    """By logarithms, as some features are all but constant in most batches."""
    return np.asarray(np.sqrt((np.log1p(beyond) ** 2).sum(axis=1)))
