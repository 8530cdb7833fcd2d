"""How a batch's latest rows differ from its earlier ones. Its own offset or slow wander cancels in that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.filters import BLOCK, Lagged, Smoothed
from dlspp_cli.monitor.rows import JUMP, pauses_before

#: Each contrast is the mean of so many latest rows, less a mean of those before in which the newest has this weight.
#: A wandering variable needs a short memory, a noisy one a long one.
WINDOW_ROWS, WINDOW_WEIGHTS = (1, 4, 10), (0.6, 0.3, 0.1)
#: Each variable has this many contrasts, side by side.
CONTRASTS = len(WINDOW_ROWS)
#: So many lost rows leave nothing of the earlier ones in any mean.
_FORGOTTEN = 50
#: After so many rows without a gap, the weights repeat with the filter's blocks, down to the last bit.
_SETTLED = 16 * BLOCK


class Contrasts:
    """Takes a stack's deviations in order, any number at a time, and gives those of each window. NaN is a gap."""

    def __init__(self) -> None:
        self._last_three, self._ticks = Lagged(2), np.full(1, np.nan)
        self._sums, self._factors = _WindowSums(), _Factors()

    def __call__(self, deviations: Floats, ticks: Floats) -> Iterator[Floats]:
        pauses, self._ticks = pauses_before(ticks, self._ticks), ticks[-1].copy()
        if not (pauses > JUMP).any():
            return self._of_even(deviations)
        rows = np.where(pauses > JUMP, np.minimum(pauses, _FORGOTTEN), 1).astype(np.intp).cumsum(axis=0) - 1
        even, places = np.full((rows.max() + 1, *deviations.shape[1:]), np.nan), (rows, np.arange(rows.shape[1]))
        even[places] = deviations
        return (contrasts[places] for contrasts in self._of_even(even))

    def _of_even(self, deviations: Floats) -> Iterator[Floats]:
        first, second, third = self._last_three(deviations)
        # The median of three rows passes a step, and no single spike.
        steady, upper = np.minimum(first, second), np.maximum(first, second)
        np.maximum(steady, np.minimum(upper, third, out=upper), out=steady)
        gaps = np.isnan(steady)
        factors = self._factors(gaps, deviations)
        if gaps.any():
            steady[gaps], deviations = 0.0, np.where(np.isnan(deviations), 0.0, deviations)
        for (recent, earlier), (of_recent, of_earlier) in zip(self._sums(steady, deviations), factors, strict=True):
            earlier *= of_earlier
            yield np.subtract(recent * of_recent, earlier, out=earlier)


class _Factors:
    """What each window's two sums are multiplied by. Until a gap comes, that is the same for every batch."""

    def __init__(self) -> None:
        self._rows = 0
        self._weights: _WindowSums | None = None

    def __call__(self, steady_gaps: Mask, deviations: Floats) -> Iterable[Iterable[Floats]]:
        if self._weights is None:
            if not steady_gaps.any():
                first, self._rows = self._rows, self._rows + len(deviations)
                return _factors_without_gaps().take(_like_row(np.arange(first, self._rows)), axis=2)
            self._weights = _WindowSums()
            if self._rows:
                list(self._weights(*np.ones((2, _like_row(self._rows), 1, 1))))
        return _factors(self._weights(np.where(steady_gaps, 0.0, 1.0), np.where(np.isnan(deviations), 0.0, 1.0)))


def _factors(weights: Iterable[tuple[Floats, Floats]]) -> Iterator[tuple[Floats, Floats]]:
    """They give the difference of the means, times the root of their weights: a mean of fewer values is less sure."""
    for rows, (recent, earlier) in zip(WINDOW_ROWS, weights, strict=True):
        root = np.sqrt(recent * earlier * rows)
        root[root == 0] = np.nan
        yield earlier / root, recent / root


@cache
def _factors_without_gaps() -> Floats:
    return np.array(list(_factors(_WindowSums()(*np.ones((2, _SETTLED + BLOCK, 1, 1))))))


def _like_row(rows: Ints | int) -> Ints:
    return np.asarray(np.minimum(rows, _SETTLED + rows % BLOCK))


class _WindowSums:
    """For each window, the sum of the latest `steady` rows, and the weighted sum of the `plain` ones before those."""

    def __init__(self) -> None:
        self._latest = Lagged(max(WINDOW_ROWS) - 1)
        self._earlier = [
            (Smoothed(weight), Lagged(rows + 1)) for rows, weight in zip(WINDOW_ROWS, WINDOW_WEIGHTS, strict=True)
        ]

    def __call__(self, steady: Floats, plain: Floats) -> Iterator[tuple[Floats, Floats]]:
        of_length = {1: self._latest.after_past(steady)}
        for rows, (smoothed, delayed) in zip(WINDOW_ROWS, self._earlier, strict=True):
            yield _moving_sums(of_length, rows)[-len(steady) :], delayed.after_past(smoothed(plain))[: len(plain)]


def _moving_sums(of_length: dict[int, Floats], length: int) -> Floats:
    """Of each run of so many rows, from two shorter runs. `of_length` keeps those that are known."""
    if length not in of_length:
        first = 1 << (length - 1).bit_length() - 1
        of_length[length] = (
            _moving_sums(of_length, first)[: first - length] + _moving_sums(of_length, length - first)[first:]
        )
    return of_length[length]


@dataclass(frozen=True)
class ContrastNorm:
    """Each contrast's `scale` at each sample, and for each window and phase the `precision` of the scaled contrasts."""

    scale: Floats
    precision: Floats

    @cached_property
    def window_scales(self) -> list[Floats]:
        return [np.ascontiguousarray(scale) for scale in np.split(self.scale, CONTRASTS, axis=1)]

    @cached_property
    def unexplained(self) -> Floats:
        """The matrices that leave of each contrast what the others do not explain, in its own deviations."""
        return np.asarray(self.precision / np.sqrt(self.precision.diagonal(0, 2, 3))[:, :, None])
