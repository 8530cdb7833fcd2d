"""All that scoring needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dlspp_cli.align.alignment import Alignment
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.quality.forecasts import Forecaster
from dlspp_cli.read.expected import Expected

STATISTICS = ("t2", "q", "combined")


@dataclass(frozen=True)
class Model:
    """`limits` is phases × `STATISTICS`, and `thresholds` has an entry for each detector that raises alarms.

    `parameters` are the options of the fit, as they were given. `record` is what `dlspp fit` prints.
    `trained_on` has the fingerprint of each training batch. `usual_peaks` are the charts' usual highest values in
    a batch, and `leniency` what each group's thresholds are multiplied by; format 1 has neither.
    """

    expected: Expected
    alignment: Alignment
    baseline: Baseline
    limits: Floats
    thresholds: dict[str, float]
    parameters: dict[str, Any]
    record: dict[str, Any]
    trained_on: tuple[int, ...] = ()
    usual_peaks: Floats | None = None
    leniency: Floats | None = None
    forecaster: Forecaster | None = None

    @cached_property
    def group_thresholds(self) -> Floats:
        """Groups × detectors."""
        factors = np.ones((len(self.baseline.scalings), 1)) if self.leniency is None else self.leniency
        return np.asarray(factors * list(self.thresholds.values()))

    @cached_property
    def fingerprints(self) -> frozenset[int]:
        return frozenset(self.trained_on)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.expected.variables


def combined_index(t2: Floats, q: Floats, limits: Floats) -> Floats:
    """Yue and Qin's index. `limits` has a row for each value."""
    return t2 / limits[..., 0] + q / limits[..., 1]
