"""The options of the bootstrap."""

from dataclasses import dataclass
from random import getrandbits

from dlspp_cli.runtime.checks import settle, whole
from dlspp_cli.runtime.errors import DlsppError

MOST_RESAMPLES = 100_000


@dataclass(frozen=True)
class BootstrapSettings:
    """How many resamples to draw. A seed of None is drawn afresh, and then recorded like any other."""

    bootstrap: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        seed = getrandbits(32) if self.seed is None else whole("seed", self.seed, 0)
        settle(self, bootstrap=whole("bootstrap", self.bootstrap or 0, 0), seed=seed)
        if self.bootstrap > MOST_RESAMPLES:
            raise DlsppError(
                f"{self.bootstrap:,} resamples are past the limit of {MOST_RESAMPLES:,}.", "A few hundred are enough."
            )
