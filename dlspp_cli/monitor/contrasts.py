"""How a batch's latest rows differ from its earlier ones. Its own offset or slow wander cancels in that."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dlspp_cli.data.phases import Ends, phase_of_samples
from dlspp_cli.maths.arrays import Floats, window_means
from dlspp_cli.maths.moments import Moments
from dlspp_cli.monitor.by_phase import rows_by_phase
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.monitor.rows import JUMP, pauses_before
from dlspp_cli.monitor.stack import Stack
from dlspp_cli.prepare.scaling import Scaling, scaling_of

#: Each contrast is the mean of so many latest rows, less a mean of those before in which the newest has this weight.
#: A wandering variable needs a short memory, a noisy one a long one.
_ROWS, _WEIGHTS = (1, 4, 10), (0.6, 0.3, 0.1)
#: Each variable has this many contrasts, side by side.
CONTRASTS = len(_ROWS)
#: No contrast is taken to vary by less than this share of its variable's deviation.
_FLOOR = 0.02
#: A sample at which the batches happened to agree would raise false alarms, so no scale is under those within reach.
_REACH = 20
_SHRINKAGE = 0.05
#: So many lost rows leave nothing of the earlier ones in any mean.
_FORGOTTEN = 50
#: The first rows are compared with themselves. Under this share of the deviation, what is left is no spread.
_ROUND_OFF = 1e-9


class Contrasts:
    """Takes a stack's deviations in order, any number at a time, and gives those of each window. NaN is a gap."""

    def __init__(self) -> None:
        self._last_three, self._ticks = Lagged(2), np.full(1, np.nan)
        self._sums, self._weights, self._had_gaps = _WindowSums(), _WindowSums(), False

    def __call__(self, deviations: Floats, ticks: Floats) -> list[Floats]:
        pauses, self._ticks = pauses_before(ticks, self._ticks), ticks[-1].copy()
        if not (pauses > JUMP).any():
            return self._of_even(deviations)
        rows = np.where(pauses > JUMP, np.minimum(pauses, _FORGOTTEN), 1).astype(np.intp).cumsum(axis=0) - 1
        even, places = np.full((rows.max() + 1, *deviations.shape[1:]), np.nan), (rows, np.arange(rows.shape[1]))
        even[places] = deviations
        return [contrasts[places] for contrasts in self._of_even(even)]

    def _of_even(self, deviations: Floats) -> list[Floats]:
        first, second, third = self._last_three(deviations)
        # The median of three rows passes a step, and no single spike.
        steady, upper = np.minimum(first, second), np.maximum(first, second)
        np.maximum(steady, np.minimum(upper, third, out=upper), out=steady)
        gaps = np.isnan(steady)
        self._had_gaps |= bool(gaps.any())
        if self._had_gaps:
            own_gaps = np.isnan(deviations)
            steady[gaps], deviations = 0.0, np.where(own_gaps, 0.0, deviations)
            weights = self._weights(1.0 - gaps, 1.0 - own_gaps)
        else:  # one column has the weights of all
            weights = self._weights(*np.ones((2, len(steady), 1, 1)))
        windows, contrasts = zip(_ROWS, self._sums(steady, deviations), weights, strict=True), []
        for rows, (recent, earlier), (recent_weight, earlier_weight) in windows:
            # The difference of the means, times the root of their weights, as a mean of fewer values is less sure.
            root = np.sqrt(recent_weight * earlier_weight * rows)
            root[root == 0] = np.nan
            own = recent * (earlier_weight / root)
            own -= earlier * (recent_weight / root)
            contrasts.append(own)
        return contrasts


class _WindowSums:
    """For each window, the sum of the latest `steady` rows, and the weighted sum of the `plain` ones before those."""

    def __init__(self) -> None:
        self._latest, self._smoothed, self._delayed = Lagged(max(_ROWS) - 1), Smoothed(_WEIGHTS), Lagged(max(_ROWS) + 1)

    def __call__(self, steady: Floats, plain: Floats) -> Iterator[tuple[Floats, Floats]]:
        of_length, delayed = {1: self._latest.after_past(steady)}, self._delayed(self._smoothed(plain))
        recent = (_moving_sums(of_length, rows)[-len(steady) :] for rows in _ROWS)
        return zip(recent, (delayed[rows + 1][:, window] for window, rows in enumerate(_ROWS)), strict=True)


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


class ContrastSums:
    """Gathers how large the contrasts are at each sample, and how the variables' go together in each phase."""

    def __init__(self, ends: Ends, scaling: Scaling) -> None:
        self._phase_of, self._scaling, variables = phase_of_samples(ends), scaling, scaling.mean.shape[1]
        self._scatter = np.zeros((CONTRASTS, len(ends), variables, variables))
        self._rows = np.ones(len(ends))
        self._powers = np.zeros((CONTRASTS, 3, *scaling.mean.shape))

    def add(self, batches: Stack, scores: Floats, scale: Floats) -> None:
        """Whole batches, with their standardized rows."""
        phases, real = self._phase_of[batches.samples], batches.real
        self._rows += np.bincount(phases[real], minlength=len(self._rows))
        parts = rows_by_phase(np.where(real, phases, -1))
        weight = np.divide(1.0, scale, out=np.zeros_like(scale), where=scale > 0)
        round_off = _ROUND_OFF * scale
        for window, contrasts in enumerate(Contrasts()(scores * scale, batches.ticks)):
            contrasts[np.abs(contrasts) < round_off] = 0.0
            _add_powers(self._powers[window], batches, contrasts)
            scaled = (contrasts * weight).reshape(-1, scale.shape[2])
            for phase, part in parts:
                self._scatter[window, phase] += (rows := scaled[part]).T @ rows

    def norm(self, resolution: Floats | float) -> ContrastNorm:
        measured = scaling_of(self._moments(), textbook=False)
        floor = np.tile(np.maximum(_FLOOR * self._scaling.scale, resolution / 3), CONTRASTS)
        # Where a contrast never moved, its measured floor has no unit of its own.
        moved = (measured.scale != measured.scale[0]).any(axis=0) | (len(floor) == 1)
        own = np.maximum(np.hypot(measured.scale, measured.mean) * moved, floor).clip(1e-300)
        around = np.exp(window_means(np.log(own), _REACH))
        sizes = np.sqrt(self._scatter.diagonal(0, 2, 3)).clip(1e-100)
        correlation, identity = self._scatter / sizes[..., None] / sizes[..., None, :], np.eye(sizes.shape[2])
        # A window's rows overlap, so only one in so many tells anything new.
        independent = self._rows / (_ROWS + 1 / np.array(_WEIGHTS))[:, None]
        doubt = np.minimum(_SHRINKAGE + len(identity) / independent, 1.0)[..., None, None]
        precision = np.linalg.inv(np.where(identity, 1.0, (1 - doubt) * correlation))
        return ContrastNorm(np.where(floor > 0, np.maximum(own, around), np.inf), precision.astype(np.float64))

    def _moments(self) -> Moments:
        """Contrasts lie around 0, so plain sums lose no digits."""
        count, sums, squares = np.concatenate(list(self._powers), axis=2)
        mean = sums / np.maximum(count, 1)
        around = squares - sums * mean
        around[around <= _ROUND_OFF * squares] = 0.0
        reach = np.sqrt(around)
        return Moments(count, mean, around, mean - reach, mean + reach)


def _add_powers(powers: Floats, batches: Stack, values: Floats) -> None:
    """Add to each cell's count, sum and sum of squares. The gaps in `values` become 0."""
    if batches.in_step and not np.isnan(sums := np.ones(values.shape[1]) @ values).any():
        samples = batches.samples[:, 0]
        powers[0, samples] += values.shape[1]
        powers[1, samples] += sums
        powers[2, samples] += np.einsum("rmv,rmv->rv", values, values)
        return
    known = ~np.isnan(values) & batches.real[..., None]
    values[~known] = 0.0
    cells = (batches.samples[..., None] * values.shape[2] + np.arange(values.shape[2])).ravel()
    for total, terms in zip(powers, (known, values, values * values), strict=True):
        total += np.bincount(cells, terms.ravel(), total.size).reshape(total.shape)
