"""Teaching a model one more group of normal batches, without those that it was fitted on.

The group gets a course, durations and a profile of its own. How the variables move together stays as it was learned,
since a few batches show that badly.
"""

from dataclasses import replace

import numpy as np

from dlspp_cli.maths.arrays import known_mean
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.groups import scaling_beside
from dlspp_cli.monitor.learn import Training
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.profile import whole_profiles
from dlspp_cli.monitor.progress import Timing
from dlspp_cli.monitor.thresholds import usual_peaks
from dlspp_cli.monitor.unseen import Unseen

_MOST_FOLDS = 10


def extended(model: Model, training: Training) -> tuple[Model, int]:
    """The new model, and how many of the batches alarm when they are held out.

    The group's thresholds rise by as much as its held-out charts usually run higher than the history's did.
    """
    assert model.usual_peaks is not None and model.leniency is not None
    folds = np.arange(len(training.indices)) % _MOST_FOLDS
    held_out, kinds = [], list(model.thresholds)
    for fold in range(folds.max() + 1):
        baseline = _with_group(model.baseline, training.select(folds != fold))
        held_out += [batch.peaks.max(axis=1) for batch in Unseen.of(baseline, training.select(folds == fold), kinds)]
    peaks = np.array(held_out)
    leniency = np.vstack([model.leniency, np.maximum(usual_peaks(peaks, kinds) / model.usual_peaks, 1.0)])
    new = replace(model, baseline=_with_group(model.baseline, training), leniency=leniency)
    return new, int(np.count_nonzero((peaks > new.group_thresholds[-1]).any(axis=1)))


def _with_group(baseline: Baseline, training: Training) -> Baseline:
    timing, ends = baseline.timing, tuple(baseline.ends.tolist())
    assert timing is not None
    [cells] = training.cells(ends[-1])
    scale = np.maximum(baseline.scalings[0].scale, 1e-300)
    nearest = min(baseline.scalings, key=lambda known: np.nansum(np.arcsinh(np.abs(cells.mean - known.mean) / scale)))
    scaling, own = scaling_beside(nearest, cells), Timing.learn(timing.ends, training.stacks(), training.groups)
    course = baseline.scalings[0].mean
    profiles = [
        whole_profiles(rows, scaling.standardize(rows.placed), ends, course, timing.finish)
        for rows in training.stacks()
    ]
    norms = [
        replace(norm, centres=np.vstack([norm.centres, known_mean(np.concatenate(values))]))
        for norm, *values in zip(baseline.norms, *profiles, strict=True)
    ]
    timing = replace(
        timing,
        usual=np.vstack([timing.usual, own.usual]),
        last_sample=min(timing.last_sample, own.last_sample),
        density=min(timing.density, own.density),
    )
    return replace(baseline, scalings=(*baseline.scalings, scaling), timing=timing, norms=tuple(norms))
