"""What the estimators share."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.pipeline.history import History, load_history
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.review.settings import ScreenSettings
from dlspp_cli.search.settings import SearchSettings

Settings = TypeVar("Settings")


class Estimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose parameters are named as the fields of the settings classes.

    `X` is whatever `read_batches` takes or gives. Work goes inside `with parallel.single_blas_thread():`.
    """

    @property
    def _preparing(self) -> tuple[ReadSettings, AlignSettings, ScreenSettings]:
        return ReadSettings(), self._settings(AlignSettings), self._settings(ScreenSettings)

    def _history(self, X: Any, search: SearchSettings | None = None) -> History:
        return load_history(X, *self._preparing, search=search)

    def _name_variables(self, variables: Sequence[str]) -> None:
        self.variables_ = list(variables)
        self.n_features_in_, self.feature_names_in_ = len(variables), np.array(variables, dtype=object)

    def _settings(self, kind: type[Settings]) -> Settings:
        """The settings of one stage, from the parameters that it knows."""
        parameters = self.get_params(deep=False)
        known: Any = kind
        return kind(**{field.name: parameters[field.name] for field in fields(known) if field.name in parameters})
