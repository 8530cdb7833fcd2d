"""The options of the search for phases."""

from dataclasses import dataclass
from typing import Literal

from dlspp_cli.costs import COSTS, SCORES, SERIES_COSTS
from dlspp_cli.runtime.checks import choice, finite, settle, switch, whole, whole_or_auto
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.search import METHODS

Auto = Literal["auto"]


@dataclass(frozen=True)
class SearchSettings:
    """Which phases to look for, and how."""

    phases: int | Auto = "auto"
    components: int | Auto = "auto"
    lags: int | Auto = "auto"
    min_length: int | Auto = "auto"
    method: str = "bottom-up"
    cost: str = "q"
    refine: bool = False
    threshold: float | None = None
    max_phases: int | None = None
    score: str = "sum"

    def __post_init__(self) -> None:
        settle(
            self,
            phases=whole_or_auto("phases", self.phases, 1),
            components=whole_or_auto("components", self.components, 1),
            lags=whole_or_auto("lags", self.lags, 0),
            min_length=whole_or_auto("min_length", self.min_length, 1),
            method=choice("method", self.method, METHODS),
            cost=choice("cost", self.cost, COSTS),
            refine=switch("refine", self.refine),
            threshold=None if self.threshold is None else finite("threshold", self.threshold),
            max_phases=None if self.max_phases is None else whole("max_phases", self.max_phases, 1),
            score=choice("score", self.score, SCORES),
        )
        if self.refine and self.method != "bottom-up":
            raise DlsppError(f"--refine belongs to the bottom-up search, not to {self.method}.", "Leave one out.")
        if self.threshold is not None and self.method != "sliding-window":
            raise DlsppError("--threshold belongs to the sliding window.", "Add --method sliding-window.")
        if self.threshold is not None and self.phases != "auto":
            raise DlsppError("--threshold decides the number of phases, and so does --phases.", "Give only one.")


@dataclass(frozen=True)
class SegmentSettings(SearchSettings):
    """The same for one series, where the exact search is usually affordable."""

    method: str = "exact"
    cost: str = "mean"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cost not in SERIES_COSTS:
            raise DlsppError(
                f"The cost {self.cost!r} is not one for a single series.",
                f"Give --cost {', '.join(SERIES_COSTS)}; for batches, use `dlspp partition`.",
            )
