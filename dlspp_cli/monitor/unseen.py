"""How normal batches score against a baseline that never saw them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.charts import Charts, StackReadings
from dlspp_cli.monitor.detectors import DETECTORS
from dlspp_cli.monitor.detectors.base import EachVariable
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.monitor.stack import stacks_of


class Unseen(NamedTuple):
    """One batch. `peaks` is charts × variables: each chart's highest value, under the variable behind it, or that of
    each variable where they have charts of their own.
    """

    t2: Floats
    q: Floats
    phases: Ints
    peaks: Floats

    @classmethod
    def of(
        cls, baseline: Baseline, batches: Iterable[TimedRows], kinds: Sequence[str] = tuple(DETECTORS)
    ) -> list["Unseen"]:
        """As batches that are known to be finished, so that the thresholds hold for those too."""
        found = []
        for rows in stacks_of(batches):
            charts = Charts(baseline, len(rows.lengths), kinds, in_bulk=True)
            read = charts.read(rows)
            peaks = np.maximum(_peaks(read, rows.real, kinds), _peaks(charts.finish(), rows.real[:1], kinds))
            for member, length in enumerate(rows.lengths.tolist()):
                own, signals = (slice(length), member), read.signals
                found.append(cls(signals.t2[own], signals.q[own], signals.phases[own], peaks[:, member]))
        return found


def _peaks(readings: StackReadings, real: np.ndarray, kinds: Sequence[str]) -> Floats:
    """Charts × members × variables."""
    peaks, members = np.zeros((len(kinds), *readings.signals.values.shape[1:])), np.arange(real.shape[1])
    for own, kind, (chart, evidence) in zip(peaks, kinds, readings.by_detector, strict=True):
        if issubclass(DETECTORS[kind], EachVariable):
            own[:] = (evidence if real.all() else evidence * real[..., None]).max(axis=0)
        else:
            highest = np.where(real, chart, -np.inf).argmax(axis=0), members
            own[members, evidence[highest].argmax(axis=1)] = chart[highest]
    return peaks
