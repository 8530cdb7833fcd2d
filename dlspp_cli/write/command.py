"""The command line that gives a result again."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from dlspp_cli.runtime.shell import name_list, typed

_SHORT = {"phases": "-C", "components": "-A", "lags": "-d", "min_length": "-L"}


def command_line(name: str, sources: Iterable[str], *settings: Any, **more: Any) -> str:
    """`settings` are settings objects, of which only what differs from the defaults is spelled out."""
    chosen = {
        field.name: getattr(bundle, field.name)
        for bundle in settings
        for field in fields(bundle)
        if getattr(bundle, field.name) != field.default
    }
    words = ["dlspp", name, *sources]
    for option, value in (chosen | more).items():
        flag = _SHORT.get(option, f"--{option.replace('_', '-')}")
        if isinstance(value, tuple):
            value = name_list(value)
        if value is not None:
            words += [flag] if value is True else [flag, str(value)]
    return typed(words)
