"""The options of each stage. Nothing heavy is imported here, so that the help screens are quick."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from dlspp_cli.errors import DlsppError

Auto = Literal["auto"]
ALIGNMENTS = ("auto", "none", "linear", "step", "indicator", "dtw")
LIMIT_KINDS = ("calibrated", "theory")


@dataclass(frozen=True)
class ReadSettings:
    """How to understand the input, where it is not evident."""

    batch: str | None = None
    time: str | None = None
    step: str | None = None
    variables: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude_batches: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    key: str | None = None
    axes: str | None = None
    batch_length: int | None = None


@dataclass(frozen=True)
class AlignSettings:
    """How to put uneven batches on one time axis."""

    align: str = "auto"
    indicator: str | None = None


@dataclass(frozen=True)
class SearchSettings:
    """Which phases to look for, and how."""

    phases: int | Auto = "auto"
    components: int | Auto = "auto"
    lags: int | Auto = "auto"
    min_length: int = 1
    method: str = "bottom-up"
    cost: str = "q"
    refine: bool = False
    threshold: float | None = None
    max_phases: int | None = None
    score: str = "sum"

    def __post_init__(self) -> None:
        for name, least in (("phases", 1), ("components", 1), ("lags", 0)):
            if getattr(self, name) != "auto":
                require_whole(name, getattr(self, name), least)
        require_whole("min_length", self.min_length, 1)
        if self.max_phases is not None:
            require_whole("max_phases", self.max_phases, 1)
        if self.refine and self.method != "bottom-up":
            raise DlsppError(f"--refine belongs to the bottom-up search, not to {self.method}.", "Leave one out.")
        if self.threshold is None:
            return
        if self.method != "sliding-window":
            raise DlsppError("--threshold belongs to the sliding window.", "Add --method sliding-window.")
        if self.phases != "auto":
            raise DlsppError("--threshold decides the number of phases, and so does --phases.", "Give only one.")
        if not abs(self.threshold) < float("inf"):
            raise DlsppError(f"--threshold cannot be {self.threshold}.", "Give a finite number.")


@dataclass(frozen=True)
class SegmentSettings(SearchSettings):
    """The same for one series, where the exact search is usually affordable."""

    method: str = "exact"
    cost: str = "mean"


@dataclass(frozen=True)
class MonitorSettings:
    """How often normal batches may pass a limit: `confidence` is for their samples, `alarm_share` for alarms."""

    limits: str = "calibrated"
    confidence: float = 0.99
    alarm_share: float = 0.05

    def __post_init__(self) -> None:
        require_among("limits", self.limits, LIMIT_KINDS)
        if not (isinstance(self.confidence, float) and 0.5 <= self.confidence < 1):
            raise DlsppError(f"--confidence cannot be {self.confidence!r}.", "Give 0.5 up to below 1, such as 0.99.")
        if not (isinstance(self.alarm_share, float) and 0 < self.alarm_share <= 0.5):
            raise DlsppError(f"--alarm-share cannot be {self.alarm_share!r}.", "Give above 0 up to 0.5, such as 0.05.")


def require_whole(name: str, value: Any, least: int) -> None:
    """Refuse a setting that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise DlsppError(f"--{name.replace('_', '-')} cannot be {value!r}.", f"Give a whole number from {least} up.")


def require_among(name: str, value: str, choices: Collection[str]) -> None:
    """Refuse a setting that is none of its choices."""
    if value not in choices:
        raise DlsppError(f"--{name} cannot be {value!r}.", f"Give one of {', '.join(choices)}.")
