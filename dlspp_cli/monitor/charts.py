"""The control charts of one running batch. A row's values depend on no later row, down to the last bit."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from dlspp_cli.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.baseline import PARTS_OF_NAT, SLOW_CLIP, SLOW_WEIGHT, Baseline
from dlspp_cli.monitor.memory import Lagged, Smoothed, Streak, runs
from dlspp_cli.monitor.scaling import Placed

#: The kinds of fault that raise an alarm, each with a chart of its own.
KINDS = ("sudden", "shift", "offset", "mismatch", "stuck")
#: A sudden fault must last this many rows.
_PERSISTENCE = 3
_MISMATCH_WEIGHT, _MISMATCH_CLIP = 0.08, 16.0


class Readings(NamedTuple):
    """One entry a row. `charts` has a column for each of `KINDS`, and `evidence` splits each of them by variable.

    `deviations` are the standardized values, with their gaps estimated.
    """

    phases: Ints
    t2: Floats
    q: Floats
    charts: Floats
    evidence: dict[str, Floats]
    deviations: Floats


class Charts:
    """Takes one batch's rows in order, any number at a time."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._lagged, self._recent = Lagged(baseline.lags), Lagged(_PERSISTENCE - 1)
        self._slow, self._mismatch, self._held = Smoothed(SLOW_WEIGHT), Smoothed(_MISMATCH_WEIGHT), Streak()
        self._last = np.full((1, baseline.variables), np.nan)
        self._recent(np.zeros((1, 1)))  # so that a batch's first row does not count three times

    def read(self, rows: Placed) -> Readings:
        baseline, size = self._baseline, self._baseline.variables
        phases = baseline.phase_of[rows.cells]
        stretches = list(runs(phases))
        lagged = self._lagged(baseline.scaling.standardize(rows))
        _complete(lagged, np.isnan(lagged), baseline.precision, phases)
        products, width = _times(lagged, baseline.projections, stretches), lagged.shape[1]
        pull, whitened, squares = products[:, :width], products[:, width : 2 * width], products[:, 2 * width :] ** 2
        t2, explained = (_dot(squares, weights[phases]) for weights in baseline.score_weights)
        sudden = reduce(np.minimum, self._recent(_dot(pull, lagged)[:, None]).T)
        falls = reduce(np.add, (whitened[:, first : first + size] ** 2 for first in range(0, width, size)))
        unrest = falls / (baseline.lags + 1)
        # The chart is clipped so that one spike cannot raise it; its evidence is not, or the variables would tie.
        mismatch = self._mismatch(np.concatenate([np.minimum(unrest, _MISMATCH_CLIP), unrest], axis=1))

        slow = self._slow(lagged[:, :size].clip(-SLOW_CLIP, SLOW_CLIP))
        offset = slow * slow
        _complete(slow, np.isnan(rows.values), baseline.slow_precision, phases)
        slow_pull = _times(slow, baseline.slow_precision, stretches)
        slow_falls = slow_pull**2 / baseline.slow_precision.diagonal(0, 1, 2)[phases]
        stuck = self._held(self._repeats(rows.values), baseline.surprise[phases]) / PARTS_OF_NAT

        charts = [sudden, _dot(slow_pull, slow), *(_highest(each) for each in (offset, mismatch[:, :size], stuck))]
        evidence = dict(zip(KINDS, (falls, slow_falls, offset, mismatch[:, size:], stuck), strict=True))
        q = np.maximum(_dot(lagged, lagged) - explained, 0.0)
        return Readings(phases, t2, q, np.array(charts).T, evidence, lagged[:, :size])

    def _repeats(self, values: Floats) -> Mask:
        repeats: Mask = values == np.concatenate([self._last, values[:-1]])
        self._last = values[-1:].copy()
        return repeats


def _highest(rows: Floats) -> Floats:
    highest: Floats = np.ascontiguousarray(rows.T).max(axis=0)  # NumPy is slow along a short last axis
    return highest


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = (left[:, None] @ right[:, :, None])[:, 0, 0]
    return products


def _times(rows: Floats, matrices: Floats, stretches: list[tuple[int, slice]]) -> Floats:
    """Each row times its phase's matrix. One product of all rows would round by how many rows there are."""
    products = np.empty((len(rows), 1, matrices.shape[2]))
    for phase, part in stretches:
        np.matmul(rows[part, None], matrices[phase], out=products[part])
    return products[:, 0]


def _complete(rows: Floats, missing: Mask, precision: Floats, phases: Ints) -> None:
    """Replace what is missing by its expected value given the rest of the row, so that a gap is evidence of nothing."""
    if not missing.any():
        return
    rows[missing] = 0.0
    counts = missing.sum(axis=1)
    for count in set(counts.tolist()) - {0, rows.shape[1]}:
        alike = np.flatnonzero(counts == count)
        for chosen in np.array_split(alike, 1 + len(alike) * count * rows.shape[1] // 2**21):
            gaps = missing[chosen].nonzero()[1].reshape(-1, count)
            strips = precision[phases[chosen, None], gaps]
            among_gaps = np.take_along_axis(strips, gaps[:, None, :], axis=2)
            rows[chosen[:, None], gaps] = -np.linalg.solve(among_gaps, strips @ rows[chosen, :, None])[:, :, 0]
