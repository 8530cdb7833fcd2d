"""`dlspp quality` as a function."""

from collections.abc import Sequence
from typing import Any

from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.pipeline.history import load_history
from dlspp_cli.pipeline.outcomes import load_outcomes
from dlspp_cli.pipeline.partition import needed_search
from dlspp_cli.pipeline.quality import explain_quality
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.results.quality import QualityResult
from dlspp_cli.review.settings import ScreenSettings
from dlspp_cli.runtime.checks import texts
from dlspp_cli.runtime.parallel import single_blas_thread
from dlspp_cli.search.settings import Auto, SearchSettings


def explain_outcomes(
    X: Any,
    outcomes: Any = None,
    *,
    targets: str | Sequence[str] | None = None,
    conditions: str | Sequence[str] | None = None,
    phases: int | Auto = "auto",
    cost: str = "q",
    align: str = "auto",
    indicator: str | None = None,
) -> QualityResult:
    """`X` is whatever `read_batches` takes or gives, and `outcomes` a path or a DataFrame with a row a batch."""
    search, aligning = SearchSettings(phases, cost=cost), AlignSettings(align, indicator)
    results = load_outcomes(X, ReadSettings(), outcomes, QualitySettings(texts(targets), texts(conditions)))
    with single_blas_thread():
        history = load_history(
            results.batches, ReadSettings(), aligning, ScreenSettings(), search=needed_search(search)
        )
        return QualityResult(explain_quality(history, results, search))
