"""Standard output: one result as a table, CSV or JSON."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dlspp_cli.cli.messages import clear_progress, printable, tell
from dlspp_cli.write.text import Columns, cell_lines, csv_text, json_text, side

if TYPE_CHECKING:
    from rich.console import RenderableType


def chosen_format(format: str | None) -> str:
    """A table on a terminal and CSV in a pipe, unless one is named."""
    return format or ("table" if sys.stdout.isatty() else "csv")


def emit(
    format: str | None,
    table: Callable[[], Iterable["RenderableType"]],
    csv: Callable[[], Columns],
    json: Callable[[], Mapping[str, Any]],
    reasons: Sequence[str] = (),
) -> None:
    """Print the result. Only the form that is asked for is built. `reasons` follow a table, or go to standard error."""
    format = chosen_format(format)
    if format == "table":
        show([*table(), *[""] * bool(reasons), *reasons])
        return
    for reason in reasons:
        tell(reason)
    text = csv_text(csv()) if format == "csv" else json_text(json())
    clear_progress()
    sys.stdout.write(text)
    sys.stdout.flush()


def show(parts: Iterable["RenderableType"]) -> None:
    """Print tables and lines. Strings are plain text, never markup."""
    from rich.console import Console

    parts = list(parts)
    clear_progress()
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 120)
    with console.capture() as captured:
        for part in parts:
            # A command that the terminal folds by itself can still be copied whole.
            is_command = isinstance(part, str) and "dlspp " in part
            console.print(printable(part) if isinstance(part, str) else part, soft_wrap=is_command)
    sys.stdout.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))
    sys.stdout.flush()


def grid(columns: Columns) -> "RenderableType":
    """A table with numbers on the right, rounded for reading."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, values in columns.items():
        table.add_column(Text(printable(name)), justify=side(values), overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(Text("\n".join(map(printable, cell_lines(value)))) for value in row))
    return table
