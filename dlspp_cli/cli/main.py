"""The `dlspp` program: finds the command, runs it, and turns what goes wrong into a message and an exit code."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from dlspp_cli import __version__
from dlspp_cli.errors import DlsppError

#: Each command is the function of that name in the module of that name, which is imported only when it is needed.
COMMANDS = {
    "inspect": "Show what was read, and what is wrong with it.",
    "partition": "Split batches into phases.",
    "elbow": "Show the evidence for choosing C, A and d.",
    "segment": "Cut one series into optimal segments.",
    "fit": "Build a monitor from normal batches.",
    "monitor": "Score finished or running batches.",
    "sample": "Write sample data to try the commands on.",
}

_HELP: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
_ABOUT = "Split batch processes into phases, and monitor running batches."
_EXAMPLES = "\b\nExamples:\n  dlspp sample sample_data\n  dlspp partition sample_data/fermenter.csv -o out"


def _command(name: str) -> Any:
    from dlspp_cli.cli.declare import build_command

    module = import_module(f"dlspp_cli.cli.{name}")
    return build_command(getattr(module, name), COMMANDS[name], module.EXAMPLES)


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dlspp {__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Commands,
    help=_ABOUT,
    epilog=_EXAMPLES,
    no_args_is_help=True,
    rich_markup_mode=None,  # rich's help screens take longer to import than the rest of the program
)


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", help="Show the version.", callback=_show_version, is_eager=True),
) -> None:
    pass


def execute(arguments: Sequence[str]) -> int:
    """Run a command line and give its exit code."""
    try:
        try:
            _dispatch(list(arguments))
        except SystemExit as ending:
            sys.stdout.flush()
            return int(ending.code or 0)
    except DlsppError as error:
        return _refuse(error)
    except MemoryError:
        return _refuse(DlsppError("The job ran out of memory.", "Name fewer variables, or use fewer lags."))
    except BrokenPipeError:
        # The reader has what it wants. Without this, Python complains again as it shuts down.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _refuse(DlsppError(f"{error.filename or 'Input or output'}: {error.strerror}.", "Check it and retry."))
    return 0


def _dispatch(arguments: list[str]) -> None:
    if arguments and arguments[0] in COMMANDS:  # going through the group would import pydantic, for its options
        _command(arguments[0]).main(arguments[1:], prog_name=f"dlspp {arguments[0]}", **_HELP)
    else:
        typer.main.get_command(app).main(arguments, prog_name="dlspp", **_HELP)


def _refuse(error: DlsppError) -> int:
    from dlspp_cli.cli.messages import tell

    tell(f"Error: {error}", "red")
    return 2


def main() -> None:
    """The entry point."""
    # The matrices are small: BLAS threads would only fight our own. This must precede NumPy's import.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own reserves a gigabyte, which ulimit may deny
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    # Data in a pipe is UTF-8 like the files, whatever the locale.
    encoding = None if sys.stdout.isatty() else "utf-8"
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = execute(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    gc.freeze()  # spares a last collection at exit
    sys.exit(code)
