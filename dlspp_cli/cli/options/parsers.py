"""From what was typed to the settings classes."""

import csv
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import typer

from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.review.settings import ScreenSettings

Settings = TypeVar("Settings")


def settings_from(context: typer.Context, kind: type[Settings]) -> Settings:
    """The settings of one stage, from the options that are named as its fields. A list holds names."""
    known: Any = kind
    given = {field.name: context.params.get(field.name) for field in fields(known)}
    return kind(
        **{
            name: _names(value) if isinstance(value, list | tuple) else value
            for name, value in given.items()
            if value is not None
        }
    )


def history_settings(context: typer.Context) -> tuple[ReadSettings, AlignSettings, ScreenSettings]:
    """Those of the stages that come before the phases."""
    return (
        settings_from(context, ReadSettings),
        settings_from(context, AlignSettings),
        settings_from(context, ScreenSettings),
    )


def number(text: str) -> int | float | str:
    """A number, or else the text, which the settings take or refuse."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def path(text: str) -> Path:
    if not text:  # as from a shell variable that is not set; it would mean the current folder
        raise typer.BadParameter("Give a path.")
    return Path(text)


def one_of(about: str, choices: Collection[str]) -> dict[str, Any]:
    """What an option that takes one of a few words is declared with."""
    return {"metavar": "NAME", "help": f"{about}: {', '.join(choices)}.", "autocompletion": lambda: list(choices)}


def _names(texts: Sequence[str]) -> tuple[str, ...]:
    """Comma-separated, from each time that the option is given. Double quotes keep a comma inside a name."""
    rows = csv.reader("\n".join(texts).splitlines(), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name)
