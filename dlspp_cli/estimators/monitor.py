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

from dlspp_cli.arrays import Mask
from dlspp_cli.estimators.base import Estimator
from dlspp_cli.monitor.alarms import Alarm
from dlspp_cli.monitor.calibrate import Abnormal
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.store import model_text, read_model
from dlspp_cli.monitor.watch import Scored, Watch
from dlspp_cli.notes import Note
from dlspp_cli.parallel import single_blas_thread
from dlspp_cli.pipeline.fit import fit_model
from dlspp_cli.pipeline.monitor import Update, watch_batches
from dlspp_cli.pipeline.partition import load_aligned
from dlspp_cli.settings import AlignSettings, Auto, MonitorSettings, ReadSettings, SearchSettings
from dlspp_cli.write.files import write_files
from dlspp_cli.write.monitor import alarm_table, sample_table

#: Notes after which "no alarm" does not mean that all is well.
_UNWATCHED = ("absent-variables", "no-data")


class PhaseMonitor(Estimator):
    """Learns normal batches, and scores new ones. The parameters are the options of `dlspp fit`.

    `boundaries` is a boundaries file or a list of the phases' ends. After `fit`: `boundaries_`, `variables_`,
    `settings_` (as resolved), `false_alarms_` (held-out rates), `notes_`, and the DataFrames `phases_` (with the
    limits) and `abnormal_batches_`.
    """

    def __init__(
        self,
        phases: int | Auto = "auto",
        components: int | Auto = "auto",
        lags: int | Auto = "auto",
        *,
        min_length: int = 1,
        method: str = "bottom-up",
        cost: str = "q",
        refine: bool = False,
        align: str = "auto",
        indicator: str | None = None,
        boundaries: str | PathLike[str] | Sequence[int] | None = None,
        limits: str = "calibrated",
        confidence: float = 0.99,
        alarm_share: float = 0.05,
    ) -> None:
        self.phases, self.components, self.lags = phases, components, lags
        self.min_length, self.method, self.cost, self.refine = min_length, method, cost, refine
        self.align, self.indicator, self.boundaries = align, indicator, boundaries
        self.limits, self.confidence, self.alarm_share = limits, confidence, alarm_share

    def fit(self, X: Any, y: None = None) -> Self:
        """`X` is an array of batches × variables × samples, a DataFrame, a path, or what `read_batches` gives."""
        search, monitoring, given = self._settings(SearchSettings), self._settings(MonitorSettings), self.boundaries
        boundaries = None if given is None else Path(given) if isinstance(given, str | PathLike) else tuple(given)
        with single_blas_thread():
            aligned = load_aligned(X, ReadSettings(), self._settings(AlignSettings))
            return self._adopt(fit_model(aligned, search, monitoring, boundaries))

    def predict(self, X: Any) -> Mask:
        """Whether each batch alarms. Batches may be unfinished."""
        return np.array([bool(watch.alarms) for watch, _ in self._watch(X)])

    def scores(self, X: Any) -> pd.DataFrame:
        """A row a sample, with the columns that `dlspp monitor` prints."""
        tables = [pd.DataFrame(sample_table(self._model, scored)) for _, scored in self._watch(X)]
        return pd.concat(tables, ignore_index=True)

    def alarms(self, X: Any) -> pd.DataFrame:
        """A row an alarm, with its onset, kind, severity and likeliest variables."""
        table = pd.DataFrame(alarm_table(watch for watch, _ in self._watch(X)))
        return table.astype({field.name: field.type for field in fields(Alarm)} | {"variables": str})  # even if empty

    def notes(self, X: Any) -> pd.DataFrame:
        """A row for each thing that was assumed, changed or found odd while scoring `X`."""
        notes = [note for update in self._updates(X) for note in update.all_notes]
        return pd.DataFrame(map(vars, notes), columns=[field.name for field in fields(Note)])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that `dlspp monitor` reads."""
        check_is_fitted(self)
        write_files({Path(path): model_text(self._model)})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """A fitted monitor from a model file."""
        model = read_model(Path(path))
        return cls(**model.record["settings"])._adopt(model)

    def _adopt(self, model: Model) -> Self:
        self._model, record = model, model.record
        self.boundaries_, self.variables_ = list(record["boundaries"]), list(model.variables)
        self.settings_, self.false_alarms_ = record["settings"], record["false_alarms"]
        self.notes_ = [Note(**note) for note in record["notes"]]
        self.phases_ = pd.DataFrame(record["phases"])
        self.abnormal_batches_ = pd.DataFrame(record["abnormal_batches"], columns=list(Abnormal._fields))
        return self

    def _watch(self, X: Any) -> Iterator[tuple[Watch, Scored]]:
        for update in self._updates(X):
            for note in update.all_notes:
                if note.kind in _UNWATCHED:
                    warnings.warn(note.message, stacklevel=4)
            yield from zip(update.closed, update.scored, strict=True)

    def _updates(self, X: Any) -> Iterator[Update]:
        check_is_fitted(self)
        with single_blas_thread():
            yield from watch_batches(self._model, X, ReadSettings())
