"""Standard output: one result as a table, CSV or JSON."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from dlspp_cli.cli.messages import clear_progress, give_up_on, printable, tell, tell_notes
from dlspp_cli.write.text import Columns, cell_lines, csv_text, json_text, side

if TYPE_CHECKING:
    from rich.console import RenderableType

    from dlspp_cli.results.base import Result


def chosen_format(format: str | None) -> str:
    """A table on a terminal and CSV in a pipe, unless one is named."""
    return format or ("table" if _on_terminal() else "csv")


def deliver(
    result: "Result",
    format: str | None,
    folder: Path | None = None,
    charts: Callable[[], Iterable["RenderableType"]] = tuple,
) -> None:
    """Save the result, and print it in the one form that is asked for. `charts` come before a table."""
    tell_notes(result.notes)
    if folder:
        save(result, folder)
    format, remarks = chosen_format(format), result.remarks()
    if format == "table":
        show([*charts(), *result.summary(), *[""] * bool(remarks), *remarks])
        return
    text = csv_text(result.table()) if format == "csv" else json_text(result.record())
    for remark in remarks:
        tell(remark)
    print_text(text)


def save(result: "Result", folder: Path) -> None:
    tell(f"Wrote {', '.join(result.save(folder))} to {folder}.")


def print_text(text: str) -> bool:
    """Whether anybody read it. A reader that has seen enough is no failure, and the command goes on."""
    if sys.stdout is None:
        return False
    if sys.stdout.isatty():
        clear_progress()
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        give_up_on(sys.stdout, error)
        return False
    return True


def show(parts: Iterable["RenderableType | Columns"]) -> None:
    """Print tables and lines. Strings are plain text, never markup."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False, width=None if _on_terminal() else 120)
    with console.capture() as captured:
        for part in list(parts):
            if isinstance(part, str):
                # A command that the terminal folds by itself can still be copied whole.
                console.print(printable(part), soft_wrap="dlspp " in part)
            else:
                console.print(_grid(part) if isinstance(part, Mapping) else part)
    print_text("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def _on_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def _grid(columns: Columns) -> "RenderableType":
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
