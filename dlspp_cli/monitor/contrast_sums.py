"""Learning how large normal contrasts are, from sums that add over batches."""

import numpy as np

from dlspp_cli.data.phases import Ends, phase_of_samples
from dlspp_cli.maths.arrays import Floats, window_means
from dlspp_cli.maths.moments import Moments
from dlspp_cli.monitor.by_phase import rows_by_phase
from dlspp_cli.monitor.contrasts import CONTRASTS, WINDOW_ROWS, WINDOW_WEIGHTS, ContrastNorm, Contrasts
from dlspp_cli.monitor.stack import Stack
from dlspp_cli.prepare.scaling import Scaling, scaling_of

#: No contrast is taken to vary by less than this share of its variable's deviation.
_FLOOR = 0.02
#: A sample at which the batches happened to agree would raise false alarms, so no scale is under those within reach.
_REACH = 20
_SHRINKAGE = 0.05
#: The first rows are compared with themselves. Under this share of its terms, what a difference leaves is no spread.
_ROUND_OFF = 1e-9


class ContrastSums:
    """Gathers how large the contrasts are at each sample, and how the variables' go together in each phase.

    They hold only around the course of this `scaling`. Taking a fold's sums from those around the course of all batches
    is quicker, but where a set-point switches, the median makes their thresholds wrong several times over.
    """

    def __init__(self, ends: Ends, scaling: Scaling) -> None:
        self._phase_of, self._scaling, (samples, variables) = phase_of_samples(ends), scaling, scaling.mean.shape
        self._scatter = np.zeros((CONTRASTS, len(ends), variables, variables))
        self._rows = np.ones(len(ends))
        self._powers = np.zeros((CONTRASTS, 3, samples, variables))

    def add(self, batches: Stack, scores: Floats, scale: Floats) -> None:
        """Whole batches, with their standardized rows."""
        phases, real = self._phase_of[batches.samples], batches.real
        self._rows += np.bincount(phases[real], minlength=len(self._rows))
        parts = rows_by_phase(np.where(real, phases, -1))
        divisor, round_off = scale if scale.all() else np.where(scale > 0, scale, np.inf), _ROUND_OFF * scale
        for window, contrasts in enumerate(Contrasts()(scores * scale, batches.ticks)):
            contrasts[np.abs(contrasts) < round_off] = 0.0
            _add_powers(self._powers[window], batches, contrasts)
            scaled = np.divide(contrasts, divisor, out=contrasts).reshape(-1, scale.shape[2])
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
        independent = self._rows / (WINDOW_ROWS + 1 / np.array(WINDOW_WEIGHTS))[:, None]
        doubt = np.minimum(_SHRINKAGE + len(identity) / independent, 1.0)[..., None, None]
        precision = np.linalg.inv(np.where(identity, 1.0, (1 - doubt) * correlation))
        return ContrastNorm(np.where(floor > 0, np.maximum(own, around), np.inf), precision.astype(np.float64))

    def _moments(self) -> Moments:
        """Contrasts lie around 0, so plain sums lose no digits."""
        count, sums, squares = np.concatenate(list(self._powers), axis=2)
        mean = sums / np.maximum(count, 1)
        around = squares - sums * mean
        around[around <= _ROUND_OFF * squares] = 0.0
        return Moments(count, mean, around, mean - np.sqrt(around), mean + np.sqrt(around))


def _add_powers(powers: Floats, batches: Stack, values: Floats) -> None:
    """Add to each cell's count, sum and sum of squares. The gaps in `values` become 0."""
    if batches.keeps_to(powers.shape[1]) and not np.isnan(sums := np.ones(values.shape[1]) @ values).any():
        powers[0] += values.shape[1]
        powers[1] += sums
        powers[2] += np.einsum("rmv,rmv->rv", values, values)
        return
    known = ~np.isnan(values) & batches.real[..., None]
    values[~known] = 0.0
    cells = (batches.samples[..., None] * values.shape[2] + np.arange(values.shape[2])).ravel()
    for total, terms in zip(powers, (known, values, values * values), strict=True):
        total += np.bincount(cells, terms.ravel(), total.size).reshape(total.shape)
