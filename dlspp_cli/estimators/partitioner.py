"""`dlspp partition` as a scikit-learn estimator."""

from typing import Any, Self

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from dlspp_cli.arrays import Ints
from dlspp_cli.errors import DlsppError
from dlspp_cli.estimators.base import Estimator
from dlspp_cli.parallel import single_blas_thread
from dlspp_cli.phases import phase_of_samples
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.pipeline.partition import find_phases, load_aligned, resample_boundaries
from dlspp_cli.prepare.align.rows import batch_phases
from dlspp_cli.settings import AlignSettings, Auto, ReadSettings, SearchSettings
from dlspp_cli.write.records import partition_record
from dlspp_cli.write.tables import curve_table


class PhasePartitioner(Estimator):
    """Splits batches into phases. The parameters are the options of `dlspp partition`.

    After `fit`: `boundaries_` (each phase's end), `cost_` (G), `settings_` (as resolved), `reasons_`, `notes_` and
    `variables_`, and the DataFrames `phases_`, `changes_`, `batch_phases_` and `cost_curve_`.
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
        threshold: float | None = None,
        max_phases: int | None = None,
        align: str = "auto",
        indicator: str | None = None,
        bootstrap: int = 0,
        seed: int = 0,
    ) -> None:
        self.phases, self.components, self.lags = phases, components, lags
        self.min_length, self.method, self.cost, self.refine = min_length, method, cost, refine
        self.threshold, self.max_phases = threshold, max_phases
        self.align, self.indicator = align, indicator
        self.bootstrap, self.seed = bootstrap, seed

    def fit(self, X: Any, y: None = None) -> Self:
        """`X` is an array of batches × variables × samples, a DataFrame, a path, or what `read_batches` gives."""
        with single_blas_thread():
            aligned = load_aligned(X, ReadSettings(), self._settings(AlignSettings))
            found = find_phases(aligned, self._settings(SearchSettings))
            stability = resample_boundaries(found, self.bootstrap, self.seed) if self.bootstrap else None
            record = partition_record(found, stability, "")
            self.cost_curve_ = pd.DataFrame(curve_table([Trial.of(found.split, found.components)]))
        self.boundaries_ = list(found.ends)
        self.cost_, self.settings_, self.reasons_ = record["cost"], record["settings"], record["reasons"]
        self.variables_, self.notes_ = list(record["variables"]), list(found.notes)
        self.phases_, self.changes_ = pd.DataFrame(record["phases"]), pd.DataFrame(record["changes"])
        self.batch_phases_ = pd.DataFrame(batch_phases(aligned, found.ends))
        return self

    def predict(self, X: Any = None) -> Ints:
        """The phase, from 1, of each aligned sample. `X`, if given, must align to as many samples as were fitted."""
        check_is_fitted(self)
        labels = phase_of_samples(self.boundaries_) + 1
        if X is not None:
            samples = load_aligned(X, ReadSettings(), self._settings(AlignSettings)).cube.samples
            if samples != len(labels):
                raise DlsppError(
                    f"These batches align to {samples} samples, and the phases were found on {len(labels)}.",
                    "PhaseMonitor places new batches of any length in the phases.",
                )
        return labels

    def fit_predict(self, X: Any, y: None = None) -> Ints:
        """The phase, from 1, of each aligned sample of `X`."""
        return self.fit(X).predict()
