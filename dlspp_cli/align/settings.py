"""The options of the alignment."""

from dataclasses import dataclass

from dlspp_cli.runtime.checks import choice, settle, text
from dlspp_cli.runtime.errors import DlsppError

ALIGNMENTS = ("auto", "none", "linear", "step", "indicator", "dtw")


@dataclass(frozen=True)
class AlignSettings:
    """How to put uneven batches on one time axis."""

    align: str = "auto"
    indicator: str | None = None

    def __post_init__(self) -> None:
        settle(self, align=choice("align", self.align, ALIGNMENTS), indicator=text("indicator", self.indicator))
        if self.indicator and self.align not in ("auto", "indicator"):
            raise DlsppError(f"--indicator has no use with --align {self.align}.", "Leave out one of the two.")
