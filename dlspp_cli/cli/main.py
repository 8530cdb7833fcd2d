"""The `dlspp` program: runs a command, and turns what goes wrong into a message and an exit code."""

import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from dlspp_cli import __version__
from dlspp_cli.cli import elbow, fit, inspect, monitor, partition, quality, review, sample, segment, update
from dlspp_cli.cli.messages import showing_progress, tell
from dlspp_cli.runtime.errors import DlsppError

#: Each command, and the examples that end its help.
COMMANDS: dict[Callable[..., None], list[str]] = {
    inspect.inspect: inspect.EXAMPLES,
    review.review: review.EXAMPLES,
    partition.partition: partition.EXAMPLES,
    elbow.elbow: elbow.EXAMPLES,
    segment.segment: segment.EXAMPLES,
    quality.quality: quality.EXAMPLES,
    fit.fit: fit.EXAMPLES,
    monitor.monitor: monitor.EXAMPLES,
    update.update: update.EXAMPLES,
    sample.sample: sample.EXAMPLES,
}


def _epilog(examples: Sequence[str]) -> str:
    return "\n\n".join(["Examples:", *(f"`{example}`" for example in examples)])


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dlspp {__version__}")
        raise typer.Exit


app = typer.Typer(
    epilog=_epilog(["dlspp sample sample_data", "dlspp partition sample_data/fermenter.csv -o out"]),
    no_args_is_help=True,
    rich_markup_mode="markdown",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command, _examples in COMMANDS.items():
    app.command(epilog=_epilog(_examples))(_command)


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Split batch processes into phases, review their history, explain quality, and monitor running batches."""


def execute(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and give its exit code. On Windows, Typer expands `*.csv` in the program's own arguments."""
    try:
        with showing_progress():
            app(arguments, prog_name="dlspp")
    except SystemExit as ending:
        return int(ending.code or 0)
    except DlsppError as error:
        return _refuse(*error.as_typed)
    except MemoryError:
        return _refuse("The job ran out of memory.", "Name fewer variables, or use fewer lags.")
    except OSError as error:
        return _refuse(f"{error.filename or 'Input or output'}: {error.strerror}.", "Check it and retry.")
    return 0


def _refuse(cause: str, remedy: str) -> int:
    tell(f"Error: {cause} {remedy}", "red")
    return 2


def main() -> None:
    """The entry point."""
    # The matrices are small: BLAS threads would only fight our own. This must precede NumPy's import.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own reserves a gigabyte, which ulimit may deny
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    if sys.stdout and isinstance(sys.stdout.buffer, io.RawIOBase):  # unbuffered, it loses what a signal cuts short
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # data in a pipe is UTF-8 like the files, whatever the locale
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        code = execute()
    except KeyboardInterrupt:
        code = 130
    gc.freeze()  # spares a last collection at exit
    sys.exit(code)
