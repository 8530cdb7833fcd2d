"""The options that say where the result goes, and in what form."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dlspp_cli.cli.options.parsers import one_of, path
from dlspp_cli.runtime.checks import choice

FORMATS = ("table", "csv", "json")
output_option = partial(typer.Option, rich_help_panel="Output")


def _format(text: str | None) -> str | None:
    return None if text is None else choice("format", text, FORMATS)


Folder = Annotated[
    Path | None,
    output_option("--output", "-o", metavar="DIR", parser=path, help="Write the result files into this folder."),
]
Format = Annotated[
    str | None, output_option(**one_of("What to print (a table on a terminal, else CSV)", FORMATS), callback=_format)
]
