"""What the batches show around a cut. It is remembered, since the tests for every A come to the same places."""

import numpy as np

from dlspp_cli.choose.loadings import difference_and_jump, loading_changes, whitening
from dlspp_cli.choose.placement import Placer
from dlspp_cli.choose.witnesses import Witnesses
from dlspp_cli.maths.arrays import Floats

_MOST_ROWS = 6000
_REMEMBERED_CELLS = 16_000_000


class Views:
    """Of the `witnesses` with so many `lags`. What is found for more components serves fewer too."""

    def __init__(self, witnesses: Witnesses, lags: int) -> None:
        self.witnesses, self.lags = witnesses, lags
        self.scatters = witnesses.spectra(lags).scatters
        self.placer = Placer(self.scatters)
        self._changes: dict[tuple[int, int, int], np.ndarray] = {}
        self._room = _REMEMBERED_CELLS

    def changes(self, start: int, cut: int, end: int, components: int) -> Floats:
        """The differences and the jumps in the loadings of the leading `components`, each as batches × features."""
        features = min(components, self.scatters.columns) * self.scatters.columns
        changes = self._changes.get((start, cut, end))
        if changes is None or changes.shape[2] < features:
            changes = self._measure(start, cut, end, components)
            if changes.size <= self._room:
                self._changes[start, cut, end] = changes
                self._room -= changes.size
        return changes[:, :, -features:].astype(np.float64)

    def _measure(self, start: int, cut: int, end: int, components: int) -> np.ndarray:
        stride = 1 + (end - start) * self.witnesses.batches // _MOST_ROWS
        samples = np.r_[np.arange(cut - 1, start - 1, -stride)[::-1], np.arange(cut, end, stride)]
        rows, weights = self.witnesses.rows(samples, self.lags), difference_and_jump(samples, cut)
        return loading_changes(rows, weights, *whitening(self.scatters, start, end), components)
