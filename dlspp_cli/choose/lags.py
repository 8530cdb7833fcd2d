"""d: add lags while a new one reveals a linear relation that fewer lags cannot express."""

from dataclasses import dataclass, replace

import numpy as np

from dlspp_cli.choose.batch_tests import BatchTests, shortest_phase
from dlspp_cli.choose.components import choose_components
from dlspp_cli.choose.relations import new_relations
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.phases import Ends, intervals, phase_of_samples, spans
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.pca import principal_axes
from dlspp_cli.prepare.features import Stretches
from dlspp_cli.prepare.scatter import Scatters, measure_scatters
from dlspp_cli.prepare.standardize import CellStatistics

MOST_LAGS = 3
_SPARE_SCORES = 3


@dataclass(frozen=True)
class LagChoice:
    """For each lag from 1 up, `correlations` has its strongest new relation and `needed` what that must pass."""

    lags: int
    reason: str
    correlations: tuple[float, ...] = ()
    needed: tuple[float, ...] = ()


def choose_lags(statistics: CubeStatistics, tests: BatchTests) -> LagChoice:
    """d, judged inside the phases that are found without lags, so that a change of phase is not taken for memory."""
    components, _ = choose_components(statistics, 0)
    ends: Ends = (statistics.cube.samples,)
    if statistics.scatters(0).columns > 1:
        ends = tests.elimination(components, 0, shortest_phase(ends[0])).passed.ends
    most = min(MOST_LAGS, max(end - start for start, end in spans(ends)) // 4)
    if not most:
        return LagChoice(0, "the phases are too short to show any memory")
    scores = _score_scatters(statistics, ends, components + _SPARE_SCORES, 2 * most - 1)
    usable = [(start + scores.lags, end) for start, end in spans(ends) if end - start >= 4 * most]
    rows = scores.batches - 1
    evidence = [new_relations(scores.of(start, end), scores.variables, rows * (end - start)) for start, end in usable]
    # A long phase has both more say and a lower level of chance.
    correlations, needed = np.average(evidence, axis=0, weights=[(end - start) ** 2 for start, end in usable])
    lags = int(np.flatnonzero(correlations > needed).max(initial=-1)) + 1
    return LagChoice(lags, _reason(lags, correlations), tuple(correlations.tolist()), tuple(needed.tolist()))


def _reason(lags: int, correlations: Floats) -> str:
    if not lags:
        return "earlier samples say no more about the next than chance would"
    further = "and no more are tried" if lags == len(correlations) else f"and lag {lags + 1} does not"
    return f"lag {lags} reveals a new relation (correlation {correlations[lags - 1]:.2f}), {further}"


def _score_scatters(statistics: CubeStatistics, ends: Ends, count: int, lags: int) -> Scatters:
    """The lagged scatters of each phase's leading scores."""
    loadings = principal_axes(statistics.scatters(0).between(*intervals(ends)))[1][:, :, :count]
    cube, size = statistics.cube, loadings.shape[2]

    # A cell's own deviation is a rough estimate. Dividing by it would add a noise that further lags then average out.
    pooled = np.sqrt(Stretches(ends).means(np.square(statistics.cells.deviation)))
    cells = replace(statistics.cells, deviation=pooled[:, phase_of_samples(ends)])

    def load(indices: Ints) -> Floats:
        values = cube.load(indices)
        parts = zip(loadings, spans(ends), strict=True)
        return np.concatenate([axes.T @ cells.standardize(values, slice(*span)) for axes, span in parts], 2)

    zeros = np.zeros((size, cube.samples))
    scores = Cube(cube.batches, cube.variables, cube.samples, load)  # chunked as the batches that it reads
    return measure_scatters(scores, CellStatistics(zeros, zeros + 1, zeros, zeros), lags)
