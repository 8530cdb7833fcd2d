"""The options that say how to align the batches, and which phases to look for."""

from functools import partial
from typing import Annotated, Any

import typer

from dlspp_cli.align.settings import ALIGNMENTS, AlignSettings
from dlspp_cli.cli.options.parsers import number, one_of
from dlspp_cli.costs import COSTS
from dlspp_cli.search import METHODS
from dlspp_cli.search.settings import SearchSettings

phase_option = partial(typer.Option, rich_help_panel="Phases")
_uneven = partial(typer.Option, rich_help_panel="Uneven batches")
_count = partial(phase_option, metavar="N", parser=number)
_count_or_auto = partial(_count, metavar="N|auto", show_default="auto")

Phases = Annotated[Any, _count_or_auto("--phases", "-C", help="How many phases.")]
Components = Annotated[Any, _count_or_auto("--components", "-A", help="Components of the Q cost.")]
Lags = Annotated[Any, _count_or_auto("--lags", "-d", help="Earlier samples that are modelled with each one.")]
MinLength = Annotated[Any, _count_or_auto("--min-length", "-L", help="The fewest samples in a phase.")]
Method = Annotated[str | None, phase_option(**one_of("The search", METHODS), show_default=SearchSettings.method)]
Cost = Annotated[str | None, phase_option(**one_of("What a phase costs", COSTS), show_default=SearchSettings.cost)]
Refine = Annotated[bool, phase_option("--refine", help="Keep and place the boundaries as -C auto does, for a given C.")]
Threshold = Annotated[Any, _count(metavar="COST", help="The sliding window's limit per phase, in place of C.")]
MaxPhases = Annotated[Any, _count(help="The length of the cost curve, and the most for auto.")]
Align = Annotated[
    str | None, _uneven(**one_of("How to share one time axis", ALIGNMENTS), show_default=AlignSettings.align)
]
Indicator = Annotated[str | None, _uneven(metavar="COLUMN", help="The monotone variable for --align indicator.")]


KeepBatches = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAMES", help="Never set these aside; all skips the screening.", rich_help_panel="Abnormal batches"
    ),
]
