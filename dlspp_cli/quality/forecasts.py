"""Forecasts of a running batch's outcomes, as each of its phases ends."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.quality.design import Design
from dlspp_cli.quality.predictor import Predictor
from dlspp_cli.quality.recorder import Recorder


@dataclass(frozen=True)
class Target:
    """A predictor for the end of each phase. Where batches go on after their last phase is taken to be over, `complete`
    is for one that is known to be finished.
    """

    name: str
    unit: str
    predictors: tuple[Predictor, ...]
    complete: Predictor | None = None


@dataclass(frozen=True)
class Forecaster:
    design: Design
    targets: tuple[Target, ...]


class Forecast(NamedTuple):
    """Made at the `sample`-th row, as `phase` ended. `doubt` is "alarm", "unlike", "incomplete" or empty."""

    batch: str
    target: str
    phase: int
    predicted: float
    low: float
    high: float
    sample: int
    doubt: str


class Forecasting:
    """Of one batch. `made` has one forecast for each target and each phase that has ended."""

    def __init__(self, forecaster: Forecaster, name: str, conditions: Floats | None) -> None:
        self._targets, self._known, self._name = forecaster.targets, forecaster.design.known, name
        self._recorder, self._rows = Recorder(forecaster.design, conditions), 0
        self.made: list[Forecast] = []
        self._told: list[Forecast] = []

    def news(self) -> list[Forecast]:
        """Those that were made or changed since this was last asked."""
        news, self._told = [forecast for forecast in self.made if forecast not in self._told], list(self.made)
        return news

    def add(self, batch: Batch, samples: Ints, ticks: Floats, first_alarm: float) -> None:
        """The next rows. `first_alarm` is a row, counted from 1, and infinite without an alarm."""
        recorder = self._recorder
        for row in recorder.add(batch, samples, ticks):
            sample = self._rows + row + 1
            self.made += self._forecasts(recorder.ended, sample, first_alarm <= sample, finished=False)
        self._rows += len(samples)

    def finish(self, alarmed: bool) -> None:
        """The batch is complete, so all its phases are over. The last one is forecast again, from all its rows."""
        phases = len(self._known) - 1
        standing = min(self._recorder.ended, phases - 1)
        self._recorder.close()
        del self.made[standing * len(self._targets) :]
        for phase in range(standing + 1, phases + 1):
            self.made += self._forecasts(phase, self._rows, alarmed, finished=phase == phases)

    def _forecasts(self, phase: int, sample: int, alarmed: bool, finished: bool) -> list[Forecast]:
        features, made = self._recorder.features[np.newaxis, self._known[phase]], []
        for target in self._targets:
            predictor = (finished and target.complete) or target.predictors[phase - 1]
            ranges, value = predictor.ranges, float(predictor.predict(features)[0])
            unlike = ranges.unlike(features, len(self._known[0]))
            doubts = {"alarm": alarmed, "incomplete": ranges.incomplete(features), "unlike": unlike}
            doubt = next((name for name, holds in doubts.items() if holds), "")
            interval = value - predictor.margin, value + predictor.margin
            made.append(Forecast(self._name, target.name, phase, value, *interval, sample, doubt))
        return made
