"""The one interface between detectors and the alarms."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.signals import Signals


class Reading(NamedTuple):
    """`chart` has a value for each row, on the scale of a squared distance. The others are rows × variables.

    `evidence` is each variable's part in the chart, and `trace` is what the onset of its fault is found in.
    """

    chart: Floats
    evidence: Floats
    trace: Floats


class Detector(ABC):
    """Follows one batch. It must give the same bits whether the rows come singly or all at once."""

    #: However quiet the normal batches were, no alarm is raised below this.
    least_threshold: ClassVar[float] = 1.0

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline

    @abstractmethod
    def read(self, signals: Signals) -> Reading:
        """The next rows."""

    def rows_since_onset(self, backwards: Floats) -> int:
        """From one variable's trace, newest first: the likeliest point at which its mean left 0."""
        return int((backwards.cumsum() ** 2 / np.arange(1, len(backwards) + 1)).argmax())
