"""How a batch's latest rows differ from its earlier ones. Its own offset or slow wander cancels in that."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from dlspp_cli.data.phases import Ends, phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints, runs, window_means
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.monitor.rows import JUMP, pauses_before
from dlspp_cli.prepare.scaling import PlacedRows, Scaling

#: Each contrast is the mean of so many latest rows, less a mean of those before in which the newest has this weight.
#: A wandering variable needs a short memory, a noisy one a long one.
_WINDOWS = ((1, 0.6), (4, 0.3), (10, 0.1))
#: Each variable has this many contrasts, side by side.
CONTRASTS = len(_WINDOWS)
#: No contrast is taken to vary by less than this share of its variable's deviation.
_FLOOR = 0.02
#: A sample at which the batches happened to agree would raise false alarms, so no scale is under those within reach.
_REACH = 20
_SHRINKAGE = 0.05
#: So many lost rows leave nothing of the earlier ones in any mean.
_FORGOTTEN = 50


class Contrasts:
    """Takes one batch's deviations in order, any number at a time. A contrast is NaN in a gap."""

    def __init__(self) -> None:
        self._last_three, self._tick = Lagged(2), np.nan
        self._filters = [(Lagged(rows - 1), Smoothed(weight), Lagged(rows + 1)) for rows, weight in _WINDOWS]

    def __call__(self, deviations: Floats, ticks: Floats) -> Floats:
        pauses, self._tick = pauses_before(ticks, self._tick), ticks[-1]
        if not (pauses > JUMP).any():
            return self._of_even(deviations)
        places = np.where(pauses > JUMP, np.minimum(pauses, _FORGOTTEN), 1).astype(np.intp).cumsum() - 1
        even = np.full((places[-1] + 1, deviations.shape[1]), np.nan)
        even[places] = deviations
        return np.asarray(self._of_even(even)[places])

    def _of_even(self, deviations: Floats) -> Floats:
        first, second, third = self._last_three.apart(deviations)
        # The median of three rows passes a step, and no single spike.
        steady = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))
        steady, plain, contrasts = _with_weights(steady), _with_weights(deviations), []
        for latest, smoothed, delayed in self._filters:
            rows = latest.apart(steady)
            recent, recent_weight = _halves(reduce(np.add, rows))
            earlier, earlier_weight = _halves(delayed.apart(smoothed(plain))[-1])
            # The difference of the means, times the root of their weights, as a mean of fewer values is less sure.
            root = np.sqrt(recent_weight * earlier_weight * len(rows))
            contrasts.append((recent * earlier_weight - earlier * recent_weight) / np.where(root > 0, root, np.nan))
        return np.concatenate(contrasts, axis=1)


@dataclass(frozen=True)
class ContrastNorm:
    """Each contrast's `scale` at each sample, and for each window and phase the `precision` of the scaled contrasts."""

    scale: Floats
    precision: Floats


class ContrastSums:
    """Gathers how the variables' contrasts go together in each phase."""

    def __init__(self, ends: Ends, scaling: Scaling) -> None:
        self._phase_of, self._scaling, variables = phase_of_samples(ends), scaling, scaling.mean.shape[1]
        self._scatter = np.zeros((CONTRASTS, len(ends), variables, variables))
        self._rows = np.ones(len(ends))

    def add(self, scores: Floats, scale: Floats, samples: Ints, ticks: Floats) -> PlacedRows:
        """One batch's standardized rows. Gives its contrasts."""
        contrasts = Contrasts()(scores * scale, ticks)
        # The first rows are compared with themselves, and round-off must not pass for a spread there.
        contrasts[np.abs(contrasts) < 1e-9 * np.tile(scale, CONTRASTS)] = 0.0
        by_window = contrasts.reshape(len(scores), CONTRASTS, -1).swapaxes(0, 1) / np.where(scale > 0, scale, np.inf)
        by_window[np.isnan(by_window)] = 0.0
        for phase, rows in runs(self._phase_of[samples]):
            self._scatter[:, phase] += by_window[:, rows].swapaxes(1, 2) @ by_window[:, rows]
            self._rows[phase] += rows.stop - rows.start
        return PlacedRows(contrasts, samples)

    def norm(self, measured: Scaling, resolution: Floats | float) -> ContrastNorm:
        """`measured` is the scaling of all that `add` gave."""
        floor = np.tile(np.maximum(_FLOOR * self._scaling.scale, resolution / 3), CONTRASTS)
        # Where a contrast never moved, its measured floor has no unit of its own.
        moved = (measured.scale != measured.scale[0]).any(axis=0) | (len(floor) == 1)
        own = np.maximum(np.hypot(measured.scale, measured.mean) * moved, floor).clip(1e-300)
        around = np.exp(window_means(np.log(own), _REACH))
        sizes = np.sqrt(self._scatter.diagonal(0, 2, 3)).clip(1e-100)
        correlation, identity = self._scatter / sizes[..., None] / sizes[..., None, :], np.eye(sizes.shape[2])
        # A window's rows overlap, so only one in so many tells anything new.
        independent = self._rows / np.array([rows + 1 / weight for rows, weight in _WINDOWS])[:, None]
        doubt = np.minimum(_SHRINKAGE + len(identity) / independent, 1.0)[..., None, None]
        precision = np.linalg.inv(np.where(identity, 1.0, (1 - doubt) * correlation))
        return ContrastNorm(np.where(floor > 0, np.maximum(own, around), np.inf), precision.astype(np.float64))


def _with_weights(values: Floats) -> Floats:
    present = ~np.isnan(values)
    return np.concatenate([np.where(present, values, 0.0), present], axis=1)


def _halves(sums: Floats) -> tuple[Floats, Floats]:
    totals, weights = sums.reshape(len(sums), 2, -1).swapaxes(0, 1).copy()  # NumPy is slow along short rows
    return totals, weights
