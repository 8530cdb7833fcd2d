"""`dlspp review` as a scikit-learn estimator."""

from typing import Any, Self

import pandas as pd

from dlspp_cli.api.estimator import Estimator
from dlspp_cli.maths.arrays import Mask
from dlspp_cli.pipeline.partition import needed_search
from dlspp_cli.pipeline.review import review_history
from dlspp_cli.results.review import ReviewResult
from dlspp_cli.runtime.parallel import single_blas_thread
from dlspp_cli.search.settings import Auto, SearchSettings

_REASON_COLUMNS = ["batch", "phase", "variable", "kind", "observed", "usual", "deviation", "text"]


class BatchReviewer(Estimator):
    """Finds the abnormal batches of a history. The parameters are the options of `dlspp review`.

    After `fit`: `abnormal_` and `scores_` (an entry a batch), `typical_`, `drift_`, `boundaries_`, `variables_`,
    `notes_` and `result_`, and the DataFrames `batches_`, `reasons_` and `features_`.
    """

    def __init__(
        self,
        phases: int | Auto = "auto",
        *,
        cost: str = "q",
        align: str = "auto",
        indicator: str | None = None,
    ) -> None:
        self.phases, self.cost, self.align, self.indicator = phases, cost, align, indicator

    def fit(self, X: Any, y: None = None) -> Self:
        """`X` is an array of batches × variables × samples, a DataFrame, a path, or what `read_batches` gives."""
        search = self._settings(SearchSettings)
        with single_blas_thread():
            found = review_history(self._history(X, needed_search(search)), search)
            self.result_ = ReviewResult(found, search)
            record, tables = self.result_.record(), self.result_.tables()
        self._name_variables(record["variables"])
        self.batches_ = pd.DataFrame(tables["review.csv"]).astype({"abnormal": bool, "group": "Int64"})
        self.features_ = pd.DataFrame(tables["features.csv"]).set_index("batch").astype(float)
        reasons = [{"batch": batch["batch"]} | reason for batch in record["batches"] for reason in batch["reasons"]]
        self.reasons_ = pd.DataFrame(reasons, columns=_REASON_COLUMNS)
        self.abnormal_: Mask = self.batches_["abnormal"].to_numpy()
        self.scores_ = self.batches_["score"].to_numpy()
        self.typical_, self.drift_ = found.typical, found.drifting
        self.boundaries_, self.notes_ = list(found.ends), list(found.notes)
        return self

    def fit_predict(self, X: Any, y: None = None) -> Mask:
        """Whether each batch of `X` is abnormal."""
        return self.fit(X).abnormal_
