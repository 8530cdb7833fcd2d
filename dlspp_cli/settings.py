"""The options of each stage. Nothing heavy is imported here, so that the help screens are quick."""

from dataclasses import dataclass
from typing import Literal

Auto = Literal["auto"]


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
    threshold: float | None = None
    max_phases: int | None = None
    score: str = "sum"
