"""d: add lags while a new one reveals a linear relation that fewer lags cannot express.

Relations are counted as canonical correlations between the next few scores and those before them. Noise on the
sensors has no memory, so unlike the order of a fitted autoregression this count does not grow with it.
"""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.arrays import Floats, Ints
from dlspp_cli.choose.components import choose_components
from dlspp_cli.choose.count import choose_count
from dlspp_cli.costs.material import Material
from dlspp_cli.cube import Cube
from dlspp_cli.pca import has_variance, principal_axes
from dlspp_cli.phases import Ends, intervals, spans
from dlspp_cli.prepare.scatter import Scatters, measure_scatters
from dlspp_cli.prepare.standardize import Cells

MOST_LAGS = 3
_SPARE_SCORES = 3
_ABOVE_CHANCE = 1.3
#: The weakest correlation worth a first lag. It doubles with each further one, since lags also blur the boundaries.
_WEAKEST_RELATION = 0.06


@dataclass(frozen=True)
class LagChoice:
    """For each lag from 1 up, `correlations` has its strongest new relation and `needed` what that must pass."""

    lags: int
    reason: str
    correlations: tuple[float, ...] = ()
    needed: tuple[float, ...] = ()


def choose_lags(material: Material) -> LagChoice:
    """d, judged inside the phases that are found without lags, so that a change of phase is not taken for memory."""
    components, _ = choose_components(material, 0)
    ends: Ends = (material.cube.samples,)
    if material.scatters(0).columns > 1:
        ends = choose_count(material.ranking("q", components, 0).reported, 1).ends
    most = min(MOST_LAGS, max(end - start for start, end in spans(ends)) // 4)
    if not most:
        return LagChoice(0, "the phases are too short to show any memory")
    scores = _score_scatters(material, ends, components + _SPARE_SCORES, 2 * most - 1)
    usable = [(start + scores.lags, end) for start, end in spans(ends) if end - start >= 4 * most]
    evidence = [_new_relations(scores, start, end) for start, end in usable]
    # A long phase has both more say and a lower level of chance.
    correlations, needed = np.average(evidence, axis=0, weights=[(end - start) ** 2 for start, end in usable])
    lags = int(np.argmin([*(correlations > needed), False]))
    return LagChoice(lags, _reason(lags, correlations), tuple(correlations.tolist()), tuple(needed.tolist()))


def _reason(lags: int, correlations: Floats) -> str:
    if not lags:
        return "earlier samples say no more about the next than chance would"
    further = "and no more are tried" if lags == len(correlations) else f"and lag {lags + 1} does not"
    return f"lag {lags} reveals a new relation (correlation {correlations[lags - 1]:.2f}), {further}"


def _score_scatters(material: Material, ends: Ends, count: int, lags: int) -> Scatters:
    """The lagged scatters of each phase's leading scores."""
    loadings = principal_axes(material.scatters(0).between(*intervals(ends)))[1][:, :, :count]
    cube, size = material.cube, loadings.shape[2]

    def load(indices: Ints) -> Floats:
        values = cube.load(indices)
        parts = zip(loadings, spans(ends), strict=True)
        return np.concatenate([axes.T @ material.cells.standardize(values, slice(*span)) for axes, span in parts], 2)

    zeros = np.zeros((size, cube.samples))
    scores = Cube(cube.batches, cube.variables, cube.samples, load)  # chunked as the batches that it reads
    return measure_scatters(scores, Cells(zeros, zeros + 1, zeros, zeros), lags)


def _new_relations(scores: Scatters, start: int, end: int) -> tuple[list[float], list[float]]:
    scatter = scores.of(start, end)
    half, rows = scores.columns // 2, (scores.batches - 1) * (end - start)
    past = _whitener(scatter[half:, half:])
    strongest: list[float] = []
    needed: list[float] = []
    known = 0
    for first in range(half - scores.variables, -1, -scores.variables):
        future = _whitener(scatter[first:half, first:half])
        correlations = np.append(np.linalg.svdvals(future.T @ scatter[first:half, half:] @ past), 0.0)
        chance = (np.sqrt(max(future.shape[1] - known, 0)) + np.sqrt(max(past.shape[1] - known, 0))) / np.sqrt(rows)
        strongest.append(float(correlations[min(known, len(correlations) - 1)]))
        needed.append(min(max(_ABOVE_CHANCE * chance, _WEAKEST_RELATION * 2 ** len(needed)), 1.0))
        known = max(known, int((correlations > needed[-1] / _ABOVE_CHANCE).sum()))
    return strongest, needed


def _whitener(scatter: Floats) -> Floats:
    values, axes = principal_axes(scatter)
    real = has_variance(values) > 0
    whitener: Floats = axes[:, real] / np.sqrt(values[real])
    return whitener
