"""All that `fit` does, from the data and any outcomes to a model."""

from typing import Any

from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.settings import MonitorSettings
from dlspp_cli.pipeline.fit import fit_model
from dlspp_cli.pipeline.history import load_history
from dlspp_cli.pipeline.outcomes import load_outcomes
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.read.boundaries import Boundaries
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.review.settings import ScreenSettings
from dlspp_cli.search.settings import SearchSettings


def train(
    source: Any,
    preparing: tuple[ReadSettings, AlignSettings, ScreenSettings],
    search: SearchSettings,
    monitoring: MonitorSettings,
    boundaries: Boundaries | None,
    outcomes: Any,
    asked: QualitySettings,
) -> Model:
    """It forecasts if there are `outcomes`, or if targets or conditions are `asked` for among the data's columns."""
    forecasting = outcomes is not None or asked != QualitySettings()
    results = load_outcomes(source, preparing[0], outcomes, asked) if forecasting else None
    samples, needed = (boundaries.ends[-1], None) if boundaries else (None, search)
    history = load_history(results.batches if results else source, *preparing, samples, needed)
    model = fit_model(history, search, monitoring, boundaries)
    if not results:
        return model
    from dlspp_cli.pipeline.forecasts import with_forecasts  # it needs scikit-learn

    return with_forecasts(model, history, results)
