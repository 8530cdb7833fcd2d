"""How badly rows fit the samples that they are placed at, to choose between placings."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, damped
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.by_phase import ByPhase, dot
from dlspp_cli.prepare.scaling import PlacedRows

#: Student's degrees of freedom, and the deviations past which a value is damped: a fault must not choose the place.
_FREEDOM, _FAR = 5.0, 4.0


def misfit(baseline: Baseline, rows: PlacedRows) -> Floats:
    """Twice minus each row's log-likelihood, in the group that suits it best."""
    phases, gaps = baseline.phase_of[rows.samples], np.isnan(rows.values)
    precision, log_volume = baseline.row_precision
    known, by_phase, by_group = (~gaps).sum(axis=1), ByPhase(phases), []
    for scaling in baseline.scalings:
        scores = by_phase.completed(damped(scaling.standardize(rows), _FAR), gaps, precision)
        distance = dot(by_phase.times(scores, precision), scores)
        scale = scaling.scale[rows.samples]
        widths = np.log(np.where(gaps | (scale <= 0), 1.0, scale)).cumsum(axis=1)[:, -1]
        by_group.append((_FREEDOM + known) * np.log1p(distance / _FREEDOM) + 2 * widths)
    return np.asarray(np.min(by_group, axis=0) + log_volume[phases] * known / baseline.variables)
