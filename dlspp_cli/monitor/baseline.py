"""What normal batches look like: the cells' scaling, and each phase's covariances and PCA."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints, runs
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.maths.pca import has_variance, principal_axes
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.prepare.scaling import PlacedRows, Scaling, measure_scaling

KEPT_VARIANCE = 0.9
#: The weight of the newest row in the slow mean, and how many deviations a row can pull it by.
SLOW_WEIGHT, SLOW_CLIP = 0.03, 6.0
#: Repeats of a value are scored in these parts of a nat, and at most this many nats each.
PARTS_OF_NAT, _MOST_SURPRISE = 256, 2.0
#: No direction is taken to have less than this share of a variable's variance.
_RIDGE = 0.01


@dataclass(frozen=True)
class Baseline:
    """Each array but `ends` has one entry a phase. Column `lag * variables + variable` is that variable at that lag.

    `precision` and `slow_precision` are steadied inverse covariances, of the lagged rows and of their slow mean.
    `surprise` is how unlikely each variable is to hold its value once more.
    """

    scaling: Scaling
    ends: Ints
    rows: Ints
    components: Ints
    eigenvalues: Floats
    loadings: Floats
    precision: Floats
    slow_precision: Floats
    surprise: Ints

    @property
    def variables(self) -> int:
        return int(self.scaling.mean.shape[1])

    @property
    def lags(self) -> int:
        return int(self.precision.shape[1]) // self.variables - 1

    @cached_property
    def phase_of(self) -> Ints:
        """The 0-based phase of each sample."""
        return phase_of_samples(self.ends)

    @cached_property
    def projections(self) -> Floats:
        """For each phase, three matrices side by side, so that one product gives every statistic of a lagged row.

        They are the precision, the same with each variable's own block whitened (squared and summed over the lags,
        that product is the reconstruction-based contribution), and the kept loadings.
        """
        phases, block = len(self.ends), (self.lags + 1, self.variables)
        own = np.einsum("cajbj->cjab", self.precision.reshape(phases, *block, *block))
        whitening = np.linalg.inv(np.linalg.cholesky(own))
        whitened = np.einsum("cpbj,cjab->cpaj", self.precision.reshape(phases, -1, *block), whitening)
        return np.concatenate([self.precision, whitened.reshape(self.precision.shape), self.loadings], axis=2)

    @cached_property
    def score_weights(self) -> tuple[Floats, Floats]:
        """Phases × loadings: what a squared score adds to T², and what it takes from Q."""
        kept = np.arange(self.loadings.shape[2]) < self.components[:, None]
        return kept / np.where(kept, self.eigenvalues[:, : kept.shape[1]], 1.0), kept.astype(np.float64)


def fit_baseline(
    batches: Callable[[], Iterable[PlacedRows]],
    variables: int,
    ends: Sequence[int],
    lags: int,
    textbook: bool,
    components: Ints | None = None,
) -> Baseline:
    """Two passes over `batches`. Unless `components` are given, each phase keeps 90% of its variance."""
    scaling = measure_scaling(batches(), ends[-1], textbook)
    sums = _Sums(ends, variables, lags)
    for batch in batches():
        sums.add(batch, scaling.standardize(batch))
    divisor = np.maximum(sums.rows - 1, 1)[:, None, None]
    covariance, slow = sums.scatter / divisor, sums.slow / divisor
    eigenvalues, loadings = principal_axes(covariance)
    eigenvalues *= has_variance(eigenvalues)
    kept = _kept(eigenvalues, components)
    # What a floor took from a variable's variance is given back as noise, or the inverse would undo the floor.
    noise = _RIDGE + np.maximum(1 - np.einsum("cii->ci", covariance), 0.0)
    # The fewer independent rows there are for each column, the less the small eigenvalues can be believed.
    doubt = covariance.shape[1] / divisor[:, 0]
    slow_doubt = 0.1 * variables / np.maximum(sums.batches, SLOW_WEIGHT * sums.rows).clip(1)[:, None]
    slow_ridge = SLOW_WEIGHT * noise[:, :variables] + (_RIDGE + slow_doubt) * np.einsum("cii->ci", slow)
    return Baseline(
        scaling,
        np.array(ends),
        sums.rows,
        kept,
        eigenvalues,
        np.ascontiguousarray(loadings[:, :, : kept.max()]),
        _inverse(covariance, noise + doubt),
        _inverse(slow, slow_ridge),
        sums.surprise(),
    )


class _Sums:
    """Statistics that add over batches, for each phase."""

    def __init__(self, ends: Sequence[int], variables: int, lags: int) -> None:
        self._phase_of, self._lags = phase_of_samples(ends), lags
        phases, columns = len(ends), variables * (lags + 1)
        self.rows, self.batches = np.zeros(phases, np.intp), np.zeros(phases, np.intp)
        self.scatter, self.slow = np.zeros((phases, columns, columns)), np.zeros((phases, variables, variables))
        self._repeats, self._second_repeats = np.zeros((2, phases, variables))

    def add(self, batch: PlacedRows, scores: Floats) -> None:
        phases = self._phase_of[batch.samples]
        if np.isnan(scores).any():  # training may look ahead across a gap; scoring never does
            scores = np.nan_to_num(bridged(scores))
        lagged, slow = Lagged(self._lags)(scores), Smoothed(SLOW_WEIGHT)(scores.clip(-SLOW_CLIP, SLOW_CLIP))
        repeats = np.zeros((len(scores) + 1, scores.shape[1]), bool)
        repeats[2:] = batch.values[1:] == batch.values[:-1]
        self.batches[np.unique(phases)] += 1
        for phase, rows in runs(phases):
            self.rows[phase] += rows.stop - rows.start
            self.scatter[phase] += lagged[rows].T @ lagged[rows]
            self.slow[phase] += slow[rows].T @ slow[rows]
            if repeats[rows].any():
                self._repeats[phase] += repeats[rows].sum(axis=0)
                self._second_repeats[phase] += (repeats[rows] & repeats[1:][rows]).sum(axis=0)

    def surprise(self) -> Ints:
        """Minus the logarithm of the chance that a value which was just repeated is repeated again."""
        any_repeat = (self._repeats + 1) / (self.rows[:, None] + 1)
        chance = (self._second_repeats + any_repeat) / (self._repeats + 1)
        return (PARTS_OF_NAT * np.minimum(-np.log(chance), _MOST_SURPRISE)).astype(np.intp)


def _kept(eigenvalues: Floats, wanted: Ints | None) -> Ints:
    """At least one direction with variance is left to Q."""
    if wanted is None:
        wanted = (eigenvalues.cumsum(axis=1) < KEPT_VARIANCE * eigenvalues.sum(axis=1, keepdims=True)).sum(axis=1) + 1
    kept: Ints = np.minimum(wanted, np.count_nonzero(eigenvalues, axis=1) - 1).clip(0)
    return kept


def _inverse(covariance: Floats, ridge: Floats) -> Floats:
    return np.linalg.inv(covariance + ridge[:, :, None] * np.eye(covariance.shape[1])).astype(np.float64)
