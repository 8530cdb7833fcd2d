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
    never_negative: bool
    predictors: tuple[Predictor, ...]
    complete: Predictor | None = None


@dataclass(frozen=True)
class Forecaster:
    design: Design
    targets: tuple[Target, ...]


class Forecast(NamedTuple):
    """Made at the `sample`-th row, as `phase` ended. `doubt` is "alarm", "unlike", "incomplete" or empty.

    One that is `revised` is of the complete batch, and takes the place of an earlier one.
    """

    batch: str
    target: str
    phase: int
    predicted: float
    low: float
    high: float
    sample: int
    doubt: str
    revised: bool = False


class Forecasting:
    """Of one batch. `made` has one forecast for each target and each phase that has ended."""

    def __init__(self, forecaster: Forecaster, name: str, conditions: Floats | None) -> None:
        self._targets, self._design, self._name = forecaster.targets, forecaster.design, name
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
        """The batch is complete, so its phases are over. The last one is forecast again, from all its rows.

        One that has alarmed may have been aborted, and gets no forecast for a phase that it never came to.
        """
        phases = len(self._design.ends)
        standing = min(self._recorder.ended, phases - 1)
        last = standing + 1 if alarmed else phases
        self._recorder.close()
        del self.made[standing * len(self._targets) :]
        for phase in range(standing + 1, last + 1):
            self.made += self._forecasts(phase, self._rows, alarmed, finished=phase == phases)

    def _forecasts(self, phase: int, sample: int, alarmed: bool, finished: bool) -> list[Forecast]:
        known, made = self._design.known[phase], []
        features, kinds = self._recorder.features[np.newaxis, known], self._design.kinds[known]
        for target in self._targets:
            predictor = (finished and target.complete) or target.predictors[phase - 1]
            incomplete, unlike = predictor.ranges.incomplete(features, kinds), predictor.ranges.unlike(features, kinds)
            doubt = "alarm" if alarmed else "incomplete" if incomplete else "unlike" if unlike else ""
            values = predictor.predict(features) + predictor.margin * np.array([0, -1, 1])
            value, low, high = values.clip(0 if target.never_negative else -np.inf).tolist()
            made.append(
                Forecast(self._name, target.name, phase, value, low, high, sample, doubt, predictor is target.complete)
            )
        return made
