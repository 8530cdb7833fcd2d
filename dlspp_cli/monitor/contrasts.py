"""How a batch's latest rows differ from its earlier ones. Its own offset or slow wander cancels in that."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.filters import Lagged, Smoothed

#: The weights of the newest row in the means that are compared. A wandering variable needs a short memory, a noisy one
#: a long one.
_RECENT, _EARLIER = 0.3, 0.05
#: There are two contrasts for each variable, side by side.
CONTRASTS = 2


class Contrasts:
    """Takes one batch's deviations in order, any number at a time. A contrast is NaN in a gap."""

    def __init__(self) -> None:
        self._last_three = Lagged(2)
        self._recent, self._earlier = Smoothed(_RECENT), Smoothed(_EARLIER)

    def __call__(self, deviations: Floats) -> Floats:
        variables = deviations.shape[1]
        first, second, third = np.split(self._last_three(deviations), 3, axis=1)
        # The median of three rows passes a step, and no single spike.
        steady = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))
        present = ~np.isnan(steady)
        weighted = np.concatenate([np.where(present, steady, 0.0), present], axis=1)
        sums = self._recent(weighted), self._earlier(weighted)
        recent, earlier = (each[:, :variables] / np.maximum(each[:, variables:], 1e-300) for each in sums)
        return np.concatenate([steady - recent, np.where(present, recent - earlier, np.nan)], axis=1)
