"""What normal batches look like."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.contrasts import ContrastNorm
from dlspp_cli.monitor.norm import Norm
from dlspp_cli.monitor.progress import Timing
from dlspp_cli.prepare.scaling import Scaling

#: The weight of the newest row in the slow mean, and how many deviations a row can pull it by.
SLOW_WEIGHT, SLOW_CLIP = 0.03, 6.0
#: Repeats of a value are scored in these parts of a nat.
PARTS_OF_NAT = 256


@dataclass(frozen=True)
class Baseline:
    """There is a scaling for each group. From `rows` to `surprise`, each array has an entry a phase, and column
    `lag * variables + variable` is that variable at that lag.

    `precision` and `slow_precision` are steadied inverse covariances, of the lagged rows and of their slow mean.
    `surprise` is how unlikely each variable is to hold its value once more. `norms` has one for each view of
    the profile. `slack` is, by the kind of chart, how many times higher than most each variable's runs.
    Format 1 has none of the last four.
    """

    scalings: tuple[Scaling, ...]
    ends: Ints
    rows: Ints
    components: Ints
    eigenvalues: Floats
    loadings: Floats
    precision: Floats
    slow_precision: Floats
    surprise: Ints
    contrasts: ContrastNorm | None = None
    timing: Timing | None = None
    norms: tuple[Norm, ...] = ()
    slack: dict[str, Floats] = field(default_factory=dict)

    @property
    def variables(self) -> int:
        return int(self.scalings[0].mean.shape[1])

    @property
    def lags(self) -> int:
        return int(self.precision.shape[1]) // self.variables - 1

    @cached_property
    def courses(self) -> Floats:
        """Groups × samples × variables."""
        return np.array([scaling.mean for scaling in self.scalings])

    @cached_property
    def phase_of(self) -> Ints:
        """The 0-based phase of each sample."""
        return phase_of_samples(self.ends)

    @cached_property
    def row_precision(self) -> tuple[Floats, Floats]:
        """For each phase, the covariance of a row without its lags: its inverse, and its log-determinant."""
        covariance = np.linalg.inv(self.precision)[:, : self.variables, : self.variables]
        return np.linalg.inv(covariance).astype(np.float64), np.linalg.slogdet(covariance)[1]

    @cached_property
    def projections(self) -> Floats:
        """For each phase, three matrices side by side, so that one product gives every statistic of a lagged row.

        They are the precision, the same with each variable's own block whitened (squared and summed over the lags,
        that product is the reconstruction-based contribution), and the kept loadings.
        """
        phases, block = len(self.ends), (self.lags + 1, self.variables)
        own = np.einsum("cajbj->cjab", self.precision.reshape(phases, *block, *block))
        whitening = np.linalg.inv(np.linalg.cholesky(own))
        whitened = (whitening @ self.precision.reshape(phases, -1, *block).transpose(0, 3, 2, 1)).transpose(0, 3, 2, 1)
        return np.concatenate([self.precision, whitened.reshape(self.precision.shape), self.loadings], axis=2)

    @cached_property
    def score_weights(self) -> Floats:
        """Phases × loadings × 2: what a squared score adds to T², and what it takes from Q."""
        kept = np.arange(self.loadings.shape[2]) < self.components[:, None]
        return np.stack([kept / np.where(kept, self.eigenvalues[:, : kept.shape[1]], 1.0), kept], axis=2)
