"""The features' ranges in the batches that were learned from, and how far a new batch lies outside them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask, known_mean, quantile
from dlspp_cli.maths.moments import is_frozen

#: A batch is unlike the others if it lies twice as far out as this share of them do, each left out in turn.
_USUAL, _FARTHER = 0.95, 2.0
#: In widths of its range.
_FAR_CONDITION = 0.5


@dataclass(frozen=True)
class Ranges:
    """A feature that never differed has a `scale` of 0. `limit` is for `unlike`, and `gappy` marks the features that
    some of the batches lacked.
    """

    mean: Floats
    scale: Floats
    low: Floats
    high: Floats
    gappy: Mask
    limit: float

    @classmethod
    def learn(cls, features: Floats) -> Self:
        mean, gaps = np.nan_to_num(known_mean(features)), np.isnan(features)
        filled = np.where(gaps, mean, features)
        ordered = np.sort(filled, axis=0)
        low, high = ordered[0].copy(), ordered[-1].copy()
        scale = np.where(is_frozen(low, high), 0.0, filled.std(axis=0))
        low_of_rest = np.where(filled == low, ordered[1], low)
        high_of_rest = np.where(filled == high, ordered[-2], high)
        usual = float(quantile(_overall(_beyond(filled, low_of_rest, high_of_rest)), _USUAL))
        return cls(mean, scale, low, high, np.asarray(gaps.any(axis=0)), _FARTHER * usual)

    def standardize(self, features: Floats) -> Floats:
        """What is missing is taken to be usual. No line is followed further than a range's width beyond it."""
        width = self.high - self.low
        held = features.clip(self.low - width, self.high + width)
        return np.asarray(np.nan_to_num((held - self.mean) / np.where(self.scale > 0, self.scale, np.inf)))

    def unlike(self, features: Floats, conditions: int) -> Mask:
        """The first features are `conditions`. No monitor watches those, so each is also judged by itself."""
        beyond = _beyond(np.where(np.isnan(features), self.mean, features), self.low, self.high)
        return np.asarray((_overall(beyond) > self.limit) | (beyond[:, :conditions] > _FAR_CONDITION).any(axis=1))

    def incomplete(self, features: Floats) -> Mask:
        """Whether each batch lacks something that all those that were learned from had."""
        return np.asarray((np.isnan(features) & ~self.gappy & (self.scale > 0)).any(axis=1))


def _beyond(features: Floats, low: Floats, high: Floats) -> Floats:
    """How far each lies outside its range, in widths of that range."""
    width = np.where(is_frozen(low, high), np.inf, high - low)
    return np.asarray(np.maximum(np.maximum(low - features, features - high), 0) / width)


def _overall(beyond: Floats) -> Floats:
    """By logarithms, as some features are all but constant in most batches."""
    return np.asarray(np.sqrt((np.log1p(beyond) ** 2).sum(axis=1)))
