"""`dlspp fit` and `dlspp monitor` as a scikit-learn estimator."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from dlspp_cli.api.estimator import Estimator
from dlspp_cli.maths.arrays import Mask
from dlspp_cli.model_file.file import read_model, require_model_writable, write_model
from dlspp_cli.monitor.calibrate import Abnormal
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.settings import MonitorSettings
from dlspp_cli.pipeline.monitor import Update, watch_batches
from dlspp_cli.pipeline.train import train
from dlspp_cli.pipeline.update import updated_model
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.read.boundaries import read_boundaries
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.results.base import Origin
from dlspp_cli.results.fit import FitResult
from dlspp_cli.results.monitor import MonitorResult
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note
from dlspp_cli.runtime.parallel import single_blas_thread
from dlspp_cli.search.settings import Auto, SearchSettings
from dlspp_cli.write.alarms import ALARM_COLUMNS, alarm_table
from dlspp_cli.write.forecasts import FORECAST_COLUMNS, forecast_table
from dlspp_cli.write.monitor import move_note, status_table

#: Notes after which "no alarm" does not mean that all is well.
_WARNED = ("absent-variables", "no-data")


class PhaseMonitor(Estimator):
    """Learns a history's normal batches, and scores new ones. The parameters are the options of `dlspp fit`.

    `boundaries` is a boundaries file or a list of the phases' ends. After `fit`: `boundaries_`, `variables_`,
    `settings_` (as resolved), `false_alarms_` (held-out rates), `notes_`, `set_aside_`, `result_`, and the
    DataFrames `phases_` (with the limits) and `abnormal_batches_`.
    """

    def __init__(
        self,
        phases: int | Auto = "auto",
        components: int | Auto = "auto",
        lags: int | Auto = "auto",
        *,
        min_length: int | Auto = "auto",
        method: str = "bottom-up",
        cost: str = "q",
        refine: bool = False,
        align: str = "auto",
        indicator: str | None = None,
        keep_batches: str | Sequence[str] | None = None,
        boundaries: str | PathLike[str] | Sequence[int] | None = None,
        limits: str = "calibrated",
        confidence: float = 0.99,
        alarm_share: float = 0.05,
        targets: str | Sequence[str] | None = None,
        conditions: str | Sequence[str] | None = None,
    ) -> None:
        self.phases, self.components, self.lags = phases, components, lags
        self.min_length, self.method, self.cost, self.refine = min_length, method, cost, refine
        self.align, self.indicator, self.boundaries = align, indicator, boundaries
        self.keep_batches = keep_batches
        self.limits, self.confidence, self.alarm_share = limits, confidence, alarm_share
        self.targets, self.conditions = targets, conditions

    def fit(self, X: Any, y: None = None, *, outcomes: Any = None) -> Self:
        """`X` is an array of batches × variables × samples, a DataFrame, a path, or what `read_batches` gives.

        `outcomes` is a path or a DataFrame with a row a batch. With it, the monitor forecasts the `targets`.
        """
        search, monitoring, given = self._settings(SearchSettings), self._settings(MonitorSettings), self.boundaries
        place = Path(given) if isinstance(given, str | PathLike) else given
        boundaries = None if place is None else read_boundaries(place)
        with single_blas_thread():
            asked = self._settings(QualitySettings)
            return self._adopt(train(X, self._preparing, search, monitoring, boundaries, outcomes, asked))

    def predict(self, X: Any, *, finished: bool = False) -> Mask:
        """Whether each batch alarms. Unless the batches are known to be `finished`, they may be running."""
        return np.array([bool(run.alarms) for update in self._watch(X, finished) for run in update.closed])

    def scores(self, X: Any, *, finished: bool = False) -> pd.DataFrame:
        """A row a sample, with the columns that `dlspp monitor` prints."""
        return pd.DataFrame(self.result(X, finished=finished).table())

    def alarms(self, X: Any, *, finished: bool = False) -> pd.DataFrame:
        """A row an alarm, with its onset, kind, severity and likeliest variables."""
        runs = [run for update in self._watch(X, finished) for run in update.closed]
        return pd.DataFrame(alarm_table(self.result_.model, runs)).astype(ALARM_COLUMNS)  # even if empty

    def statuses(self, X: Any, *, finished: bool = False) -> pd.DataFrame:
        """A row a batch, with its status: alarm, unwatched, unfinished or normal."""
        return pd.DataFrame(status_table([run for update in self._watch(X, finished) for run in update.closed]))

    def forecasts(self, X: Any, *, finished: bool = False, outcomes: Any = None) -> pd.DataFrame:
        """A row for each batch, target and phase that has ended. `outcomes` holds the conditions, if there are any."""
        check_is_fitted(self)
        if self.result_.model.forecaster is None:
            raise DlsppError("This monitor makes no forecasts.", "Fit it with --outcomes.")
        runs = [run for update in self._watch(X, finished, outcomes) for run in update.closed]
        return pd.DataFrame(forecast_table(runs)).astype(FORECAST_COLUMNS)

    def updated(self, X: Any) -> Self:
        """A new monitor that has also learned these normal batches, as by `dlspp update`."""
        check_is_fitted(self)
        with single_blas_thread():
            return type(self)(**self.get_params())._adopt(updated_model(self.result_.model, X, ReadSettings()))

    def notes(self, X: Any) -> pd.DataFrame:
        """A row for each thing that was assumed, changed or found odd while scoring `X`."""
        notes = [note for update in self._updates(X) for note in self._notes_of(update)]
        return pd.DataFrame(map(vars, notes), columns=[field.name for field in fields(Note)])

    def result(self, X: Any, *, finished: bool = False, outcomes: Any = None) -> MonitorResult:
        """The tables, record and page that `dlspp monitor` gives."""
        check_is_fitted(self)
        result = MonitorResult(self.result_.model, Origin())
        for update in self._watch(X, finished, outcomes):
            result.add(update)
        return result

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that `dlspp monitor` reads."""
        check_is_fitted(self)
        require_model_writable(Path(path), [])
        write_model(self.result_.model, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """A fitted monitor from a model file, with the parameters that it was fitted with."""
        model = read_model(Path(path))
        return cls(**model.parameters)._adopt(model)

    def _adopt(self, model: Model) -> Self:
        self.result_, record = FitResult(model), model.record
        self._name_variables(model.variables)
        self.boundaries_, self.notes_ = list(record["boundaries"]), list(self.result_.notes)
        self.settings_, self.false_alarms_ = record["settings"], record["false_alarms"]
        self.set_aside_ = list(record["set_aside"])
        self.phases_ = pd.DataFrame(record["phases"])
        self.abnormal_batches_ = pd.DataFrame(record["abnormal_batches"], columns=list(Abnormal._fields))
        return self

    def _watch(self, X: Any, finished: bool, outcomes: Any = None) -> Iterator[Update]:
        for update in self._updates(X, finished, outcomes):
            messages = [note.message for note in self._notes_of(update) if note.kind in _WARNED]
            for message in messages or [
                f"Batch {run.name} went unwatched." for run in update.closed if run.status == "unwatched"
            ]:
                warnings.warn(message, stacklevel=3)
            yield update

    def _notes_of(self, update: Update) -> list[Note]:
        return update.all_notes + ([move_note(self.result_.model, update.move)] if update.move else [])

    def _updates(self, X: Any, finished: bool = False, outcomes: Any = None) -> Iterator[Update]:
        check_is_fitted(self)
        with single_blas_thread():
            yield from watch_batches(self.result_.model, X, ReadSettings(), finished, outcomes)
