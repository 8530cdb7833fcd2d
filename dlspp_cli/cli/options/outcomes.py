"""The options that say what to predict, and from what."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dlspp_cli.cli.options.parsers import path

_option = partial(typer.Option, rich_help_panel="Outcomes")
_file = partial(_option, metavar="FILE", parser=path)

Outcomes = Annotated[Path | None, _file(help="A table with a row a batch, such as a lab's export.")]
KnownConditions = Annotated[
    Path | None, _file(help="A table with a row a batch, which holds the conditions that the forecasts need.")
]
Targets = Annotated[
    list[str] | None,
    _option(metavar="NAMES", help="The columns to predict.", show_default="all numeric ones that are not conditions"),
]
Conditions = Annotated[
    list[str] | None, _option(metavar="NAMES", help="The columns that are known before a batch starts.")
]
