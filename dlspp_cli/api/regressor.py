"""The predictor of `dlspp quality` as a scikit-learn regressor."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from dlspp_cli.api.estimator import Estimator
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.facts import Fact
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.pipeline.conditions import Conditions
from dlspp_cli.pipeline.lessons import gather_lessons, learn_design, placed, record
from dlspp_cli.pipeline.outcomes import KnownFacts
from dlspp_cli.pipeline.partition import needed_search, phases_or_whole
from dlspp_cli.quality.blend import learn_predictor
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.load import as_batches
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import listing
from dlspp_cli.runtime.parallel import single_blas_thread
from dlspp_cli.search.settings import Auto, SearchSettings


class PhaseRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Predicts an outcome of each finished batch from the features of its phases.

    `conditions` name columns of `X`, or of the table `outcomes`, which has a row a batch and is matched by name.
    After `fit`: `boundaries_`, `variables_`, `notes_`, and `margin_`, how far a 90% interval reaches to either side.
    """

    def __init__(
        self,
        phases: int | Auto = "auto",
        *,
        cost: str = "q",
        align: str = "auto",
        indicator: str | None = None,
        conditions: str | Sequence[str] | None = None,
        outcomes: Any = None,
    ) -> None:
        self.phases, self.cost, self.align, self.indicator = phases, cost, align, indicator
        self.conditions, self.outcomes = conditions, outcomes

    def fit(self, X: Any, y: Any) -> Self:
        """`y` has a value for each batch, in their order, or a column for each of several targets. NaN is no value."""
        batches = as_batches(X, ReadSettings())
        known, targets = KnownFacts(batches, ReadSettings(), self.outcomes), _targets(y, batches)
        conditions = [known.named(name, "--conditions") for name in self._settings(QualitySettings).conditions]
        outcomes = known.with_targets(targets, conditions).among(batches.names)
        with single_blas_thread():
            history = self._history(outcomes.batches, needed_search(search := self._settings(SearchSettings)))
            ends, notes = phases_or_whole(history.aligned, search)
            [lessons] = gather_lessons(history, outcomes, learn_design(history, outcomes, ends))
            self._predictors = [learn_predictor(lessons.of(target))[0] for target in lessons.outcomes.targets]
        self._expected, self._alignment = history.normal.expected, history.normal.alignment
        self._design, self._flat = lessons.design, np.ndim(y) == 1
        self._name_variables(self._expected.variables)
        self.boundaries_, self.notes_ = list(ends), [*history.normal.notes, *notes, *lessons.outcomes.notes]
        self.margin_ = self._shaped([predictor.margin for predictor in self._predictors])
        return self

    def predict(self, X: Any) -> Floats:
        """Of finished batches, in their order."""
        check_is_fitted(self)
        recorded = as_batches(X, ReadSettings(), self._expected)
        batches, absent = read_as_trained(recorded, ReadSettings(), self._expected)
        conditions = Conditions(self._design.conditions, self.outcomes, ReadSettings(), self._expected, recorded)
        lacking = [batches.variables[column] for column in absent if column in self._design.columns]
        if lacking := lacking + conditions.lacking:
            raise DlsppError(f"The batches lack {lacking[0]}.", "Give all the variables and conditions of the fit.")
        with single_blas_thread():
            rows = placed(batches, self._alignment)
            features = np.array([record(self._design, conditions.of(own.batch.name), own)[0] for own in rows])
            known = features[:, self._design.known[-1]]
            self._warn(batches.names, known)
            return self._shaped([predictor.predict(known) for predictor in self._predictors])

    def _warn(self, names: Sequence[str], features: Floats) -> None:
        """One in a hundred normal batches is unlike the rest, so that is said only where most are."""
        ranges, kinds = self._predictors[0].ranges, self._design.kinds[self._design.known[-1]]
        incomplete, unlike = ranges.incomplete(features, kinds), ranges.unlike(features, kinds)
        if (doubtful := incomplete | (unlike & (unlike.mean() > 0.5))).any():
            why = "lack values" if incomplete.any() else "are unlike those of the fit"
            warnings.warn(f"These batches {why}: {listing(np.array(names)[doubtful])}.", stacklevel=3)

    def _shaped(self, by_target: Sequence[Any]) -> Floats:
        return np.array(by_target[0])[()] if self._flat else np.transpose(by_target)


def _targets(y: Any, batches: Batches) -> list[Fact]:
    values, labels = np.asarray(y, np.float64), list(map(str, y.index)) if hasattr(y, "iloc") else []
    if values.ndim not in (1, 2) or len(values) != len(batches):
        raise DlsppError(f"y has the shape {values.shape}, for {len(batches)} batches.", "Give a value for each batch.")
    if batches.named and labels != list(batches.names) and sorted(labels) == sorted(batches.names):
        raise DlsppError("y names the batches in another order than X.", "Put it in the order of the batches' names.")
    columns = values.reshape(len(values), -1).T
    return [
        Fact(
            f"y[:, {place}]" if values.ndim == 2 else "y[:]",
            values={name: value for name, value in zip(batches.names, own.tolist(), strict=True) if np.isfinite(value)},
        )
        for place, own in enumerate(columns)
    ]
