"""`dlspp partition` as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from dlspp_cli.align.resample import Resampled
from dlspp_cli.api.estimator import Estimator
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.explain.components import PhasePca
from dlspp_cli.explain.settings import BootstrapSettings
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.pipeline.partition import Partition, find_phases
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.results.partition import PartitionResult
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.parallel import single_blas_thread
from dlspp_cli.search.settings import Auto, SearchSettings


class PhasePartitioner(Estimator):
    """Splits batches into phases. The parameters are the options of `dlspp partition`.

    After `fit`: `boundaries_` (each phase's end), `cost_` (G), `settings_` (as resolved), `reasons_`, `notes_`,
    `set_aside_`, `variables_` and `result_`, and the DataFrames `phases_`, `changes_`, `batch_phases_`, `cost_curve_`,
    `aligned_`, `loadings_` and `scores_`.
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
        threshold: float | None = None,
        max_phases: int | None = None,
        align: str = "auto",
        indicator: str | None = None,
        keep_batches: str | Sequence[str] | None = None,
        bootstrap: int = 0,
        seed: int | None = 0,
    ) -> None:
        self.phases, self.components, self.lags = phases, components, lags
        self.min_length, self.method, self.cost, self.refine = min_length, method, cost, refine
        self.threshold, self.max_phases = threshold, max_phases
        self.align, self.indicator, self.keep_batches = align, indicator, keep_batches
        self.bootstrap, self.seed = bootstrap, seed

    def fit(self, X: Any, y: None = None) -> Self:
        """`X` is an array of batches × variables × samples, a DataFrame, a path, or what `read_batches` gives."""
        search, resampling = self._settings(SearchSettings), self._settings(BootstrapSettings)
        with single_blas_thread():
            history = self._history(X, search)
            found = find_phases(history.aligned, search)
            self.result_ = PartitionResult(found, history, resampling)
            record, tables = self.result_.record(), self.result_.tables()
        self._name_variables(record["variables"])
        self.boundaries_, self.notes_ = list(found.ends), list(found.notes)
        self.set_aside_ = list(history.set_aside)
        self.cost_, self.settings_, self.reasons_ = record["cost"], record["settings"], record["reasons"]
        self.phases_, self.changes_ = pd.DataFrame(record["phases"]), pd.DataFrame(record["changes"])
        self.batch_phases_ = pd.DataFrame(tables["batch_phases.csv"])
        self.cost_curve_ = pd.DataFrame(tables["elbow.csv"])
        return self

    @property
    def aligned_(self) -> pd.DataFrame:
        """The training batches, aligned and filled: a row for each batch, phase and sample."""
        aligned = self._found.aligned
        return self._by_sample(aligned.batches.names, aligned.cube.values(), self.variables_)

    @property
    def loadings_(self) -> pd.DataFrame:
        """Each phase's PCA: a row for each phase, lag and variable that varies, and a column a component."""
        pca = self._pca()
        levels = [range(1, len(self.boundaries_) + 1), range(pca.lags + 1), [self.variables_[v] for v in pca.variables]]
        rows = pd.MultiIndex.from_product(levels, names=["phase", "lag", "variable"])
        return pd.DataFrame(np.concatenate(pca.loadings), rows, pca.names)

    @property
    def scores_(self) -> pd.DataFrame:
        """The training batches on their phase's components: a row for each batch, phase and sample."""
        pca, aligned = self._pca(), self._found.aligned
        scores = np.concatenate([pca.scores(chunk) for chunk in aligned.cube.chunks()])
        return self._by_sample(aligned.batches.names, scores, pca.names)

    def transform(self, X: Any) -> pd.DataFrame:
        """Finished batches on the training batches' axis, as `aligned_` has those. Gaps stay NaN."""
        batches, resampled = self._align(X)
        return self._by_sample(batches.names, resampled.cube.values(), self.variables_)

    def batch_phases(self, X: Any) -> pd.DataFrame:
        """Where each phase lies in the rows and on the clock of each finished batch, as `batch_phases_` has it."""
        batches, resampled = self._align(X)
        return pd.DataFrame(self._found.timing.table(batches, resampled.positions))

    def predict(self, X: Any = None) -> Ints:
        """The phase, from 1, of each aligned sample. `X`, if given, must have the training variables."""
        check_is_fitted(self)
        if X is not None:
            read_as_trained(X, ReadSettings(), self._found.aligned.expected)
        return phase_of_samples(self.boundaries_) + 1

    def fit_predict(self, X: Any, y: None = None) -> Ints:
        """The phase, from 1, of each aligned sample of `X`."""
        return self.fit(X).predict()

    @property
    def _found(self) -> Partition:
        check_is_fitted(self)
        return self.result_.found

    def _pca(self) -> PhasePca:
        found = self._found
        if found.components is None or found.lags is None:
            raise DlsppError(f"The cost {found.settings.cost} models no components.", "Use --cost q.")
        return PhasePca(found.statistics, found.ends, found.components, found.lags)

    def _align(self, X: Any) -> tuple[Batches, Resampled]:
        aligned = self._found.aligned
        batches, _ = read_as_trained(X, ReadSettings(), aligned.expected)
        with single_blas_thread():
            return batches, aligned.alignment.apply(batches)

    def _by_sample(self, names: Sequence[str], values: Floats, columns: Sequence[str]) -> pd.DataFrame:
        """From batches × columns × samples."""
        phases = self.predict()
        keys = [
            np.repeat(names, len(phases)),
            np.tile(phases, len(names)),
            np.tile(np.arange(len(phases)) + 1, len(names)),
        ]
        rows = pd.MultiIndex.from_arrays(keys, names=["batch", "phase", "sample"])
        return pd.DataFrame(values.swapaxes(1, 2).reshape(len(rows), -1), rows, list(columns), copy=True)
