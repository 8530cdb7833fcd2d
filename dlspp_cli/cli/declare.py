"""Turns a plain function into a command.

Each parameter is the option of that name in `options.OPTIONS`, or the one in `Annotated[type, Option(...)]`.
A parameter whose type is a settings class stands for all the options in that class, or for those that
`Annotated[Class, "name", {"name": Option(...)}, ...]` lists.
"""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, get_args, get_origin

import typer
from typer.core import TyperCommand

from dlspp_cli.cli.messages import showing_progress
from dlspp_cli.cli.options import GROUPS, OPTIONS, Option, names
from dlspp_cli.errors import DlsppError

_REQUIRED = inspect.Parameter.empty


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Hands over the options as text: Typer's own conversion imports pydantic, a third of a small run."""
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        given, extra, _ = self.make_parser(ctx).parse_args(args=args)
        if given.pop("help", False):
            print(ctx.get_help())
            ctx.exit()
        if extra:
            ctx.fail(f"Unexpected argument: {extra[0]}")
        ctx.params = {name: value for name, value in given.items() if value not in (None, (), [])}
        return []

    def invoke(self, ctx: Any) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:  # Typer would exit with 1, but a reader that has seen enough is no failure
            ctx.exit()

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(param.metavar or "" for param in self.params if param.opts[0][0] != "-"), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for group in GROUPS:
            rows = [
                (
                    f"{', '.join(param.opts) if param.opts[0][0] == '-' else ''} {param.metavar or ''}".strip(),
                    param.help,
                )
                for param in self.params
                if getattr(param, "rich_help_panel", None) == group and hasattr(param, "help")
            ]
            if rows:
                with formatter.section(group):
                    formatter.write_dl(rows)


def build_command(function: Callable[..., None], summary: str, examples: list[str]) -> Any:
    """The command for `function`, whose docstring follows `summary` in its help."""
    options: dict[str, tuple[Option, Any]] = {}
    bundles: dict[str, tuple[Any, list[str]]] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        annotation = parameter.annotation
        kind, *extras = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
        if is_dataclass(kind):
            members = _members(extras or [field.name for field in fields(kind)])
            bundles[name] = kind, list(members)
            options |= {member: (option, getattr(kind, member)) for member, option in members.items()}
        else:
            options[name] = extras[0] if extras else OPTIONS[name], parameter.default

    def run(**given: Any) -> None:
        values = {name: _value(option, given.get(name), default) for name, (option, default) in options.items()}
        for name, (kind, members) in bundles.items():
            values[name] = kind(**{member: values.pop(member) for member in members})
        with showing_progress():
            function(**values)

    run.__signature__ = inspect.Signature([_declared(name, *entry) for name, entry in options.items()])  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    epilog = "\b\nExamples:\n" + "\n".join(f"  {example}" for example in examples)
    app.command(function.__name__, cls=_Command, help=f"{summary}\n\n{inspect.getdoc(function)}", epilog=epilog)(run)
    command = typer.main.get_command(app)
    command.callback = run
    return command


def _members(listed: list[str | dict[str, Option]]) -> dict[str, Option]:
    members: dict[str, Option] = {}
    for entry in listed:
        members |= {entry: OPTIONS[entry]} if isinstance(entry, str) else entry
    return members


def _value(option: Option, text: Any, default: Any) -> Any:
    name = option.flags.split()[-1] if option.flags else option.metavar
    if text is None and default is _REQUIRED:
        raise DlsppError(f"{name} is missing.", option.help)
    try:
        return default if text is None else option.convert(text)
    except ValueError as error:
        raise DlsppError(f"{name} cannot be {text!r}.", f"Give {error}.") from None


def _declared(name: str, option: Option, default: Any) -> inspect.Parameter:
    shown = not any(default is blank for blank in (None, False, _REQUIRED)) and default != ()
    text = ",".join(map(str, default)) if isinstance(default, tuple) else default
    details: dict[str, Any] = {
        "help": option.help + (f" Default: {text}." if shown else ""),
        "metavar": option.metavar or None,
        "rich_help_panel": option.group,
    }
    if option.choices:
        details["autocompletion"] = lambda: list(option.choices)
    declared = typer.Option(None, *option.flags.split(), **details) if option.flags else typer.Argument(..., **details)
    several = option.metavar.endswith("...") or option.convert is names
    kind = list[str] if several else str if option.metavar else bool
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared, annotation=kind)
