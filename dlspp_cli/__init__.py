"""Phases, review, quality and monitoring of batch processes. Each name is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dlspp_cli.api.functions import Segmentation, read_batches, segment
    from dlspp_cli.api.monitor import PhaseMonitor
    from dlspp_cli.api.partitioner import PhasePartitioner
    from dlspp_cli.api.quality import explain_outcomes
    from dlspp_cli.api.regressor import PhaseRegressor
    from dlspp_cli.api.reviewer import BatchReviewer
    from dlspp_cli.data.batches import Batches
    from dlspp_cli.runtime.errors import DlsppError

__version__ = "0.2.0"
__all__ = [
    "BatchReviewer",
    "Batches",
    "DlsppError",
    "PhaseMonitor",
    "PhasePartitioner",
    "PhaseRegressor",
    "Segmentation",
    "explain_outcomes",
    "read_batches",
    "segment",
]

_HOMES = {
    "BatchReviewer": "api.reviewer",
    "Batches": "data.batches",
    "DlsppError": "runtime.errors",
    "PhaseMonitor": "api.monitor",
    "PhasePartitioner": "api.partitioner",
    "PhaseRegressor": "api.regressor",
    "Segmentation": "api.functions",
    "explain_outcomes": "api.quality",
    "read_batches": "api.functions",
    "segment": "api.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
