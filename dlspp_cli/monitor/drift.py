"""How far a process moves over its history, so that the limits can allow for it."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.data.phases import Ends, phase_of_samples
from dlspp_cli.maths.arrays import Floats, known_mean
from dlspp_cli.monitor.learn import Training

#: A slope counts from this many standard errors.
_BEYOND_CHANCE = 3.0


def measure_drift(training: Training, ends: Ends, drifting: Sequence[int]) -> Floats | None:
    """Phases × variables: what the `drifting` ones rise by from a group's first batch to its last, on a straight line.

    The batches come in the order of production.
    """
    if not drifting:
        return None
    courses, phase_of = [cells.mean for cells in training.cells(ends[-1])], phase_of_samples(ends)
    levels, places = [], np.zeros(len(training.groups))
    for rows, group in zip(training, training.groups.tolist(), strict=True):
        away = rows.values - courses[group][rows.samples]
        levels.append([known_mean(away[phase_of[rows.samples] == phase]) for phase in range(len(ends))])
    for group in range(len(courses)):
        members = training.groups == group
        places[members] = np.linspace(-0.5, 0.5, np.count_nonzero(members))
    known = np.nan_to_num(levels)
    rise = np.tensordot(places, known, 1) / (places @ places)
    error = (known - places[:, None, None] * rise).var(axis=0) / (places @ places)
    believed = np.maximum(1 - _BEYOND_CHANCE**2 * error / np.maximum(rise**2, 1e-300), 0.0)
    drift: Floats = rise * believed * np.isin(np.arange(rise.shape[1]), drifting)
    return drift if drift.any() else None
