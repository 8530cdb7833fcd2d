"""Every option that commands share, declared once. A converter's ValueError says what it wanted."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from dlspp_cli.costs import COSTS, SCORES
from dlspp_cli.search import METHODS
from dlspp_cli.settings import ALIGNMENTS, LIMIT_KINDS

GROUPS = ARGUMENTS, PHASES, LIMITS, TABLES, ARRAYS, ALIGNMENT, OUTPUT = (
    "Arguments",
    "Phases",
    "Limits and alarms",
    "Reading tables",
    "Reading arrays",
    "Uneven batches",
    "Output",
)


class Option(NamedTuple):
    """Without `flags` it is an argument, and without `metavar` a switch."""

    flags: str
    metavar: str
    group: str
    help: str
    convert: Callable[[Any], Any] = str
    choices: tuple[str, ...] = ()


def whole(text: str) -> int:
    if not text.strip().isdecimal() or len(text) > 18:
        raise ValueError("a whole number that is not negative")
    return int(text)


def whole_or_auto(text: str) -> int | str:
    try:
        return "auto" if text.lower() == "auto" else whole(text)
    except ValueError as error:
        raise ValueError(f"{error}, or auto") from None


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError("a number, with a point before any decimals") from None


def path(text: str) -> Path:
    if not text:  # as from a shell variable that is not set; it would mean the current folder
        raise ValueError("a path")
    return Path(text)


def names(texts: list[str]) -> tuple[str, ...]:
    """Comma-separated, from each time that the option is given. Double quotes keep a comma inside a name."""
    import csv

    return tuple(
        name.strip() for row in csv.reader("\n".join(texts).splitlines(), skipinitialspace=True) for name in row if name
    )


def choice(flags: str, group: str, about: str, choices: Iterable[str]) -> Option:
    """An option that takes one of a few words."""
    words = tuple(choices)

    def convert(text: str) -> str:
        if text.lower() not in words:
            raise ValueError(f"one of {', '.join(words)}")
        return text.lower()

    return Option(flags, "NAME", group, f"{about}: {', '.join(words)}.", convert, words)


OPTIONS = {
    "data": Option("", "DATA...", ARGUMENTS, "One file, several files, a folder, or - for standard input.", list),
    "phases": Option("-C --phases", "N|auto", PHASES, "How many phases.", whole_or_auto),
    "components": Option("-A --components", "N|auto", PHASES, "Components of the Q cost.", whole_or_auto),
    "lags": Option("-d --lags", "N|auto", PHASES, "Earlier samples that are modelled with each one.", whole_or_auto),
    "min_length": Option("-L --min-length", "N", PHASES, "The fewest samples in a phase.", whole),
    "method": choice("--method", PHASES, "The search", METHODS),
    "cost": choice("--cost", PHASES, "What a phase costs", COSTS),
    "refine": Option("--refine", "", PHASES, "Keep and place the boundaries as -C auto does, for a given C.", bool),
    "threshold": Option("--threshold", "COST", PHASES, "The sliding window's limit per phase, in place of C.", number),
    "max_phases": Option("--max-phases", "N", PHASES, "The length of the cost curve, and the most for auto.", whole),
    "score": choice("--score", PHASES, "Sum each segment's errors, or take their mean", SCORES),
    "limits": choice("--limits", LIMITS, "From held-out batches, or from the textbook formulas", LIMIT_KINDS),
    "confidence": Option("--confidence", "SHARE", LIMITS, "The share of normal samples under each limit.", number),
    "alarm_share": Option("--alarm-share", "SHARE", LIMITS, "The share of normal batches that may alarm.", number),
    "batch": Option("--batch", "COLUMN", TABLES, "The column that names the batch, or none."),
    "time": Option("--time", "COLUMN", TABLES, "The time column, or none."),
    "step": Option("--step", "COLUMN", TABLES, "The recipe step column, or none."),
    "variables": Option("--variables", "NAMES", TABLES, "Use only these variables (comma-separated).", names),
    "ignore": Option("--ignore", "NAMES", TABLES, "Leave out these columns.", names),
    "exclude_batches": Option("--exclude-batches", "NAMES", TABLES, "Leave out these batches.", names),
    "missing": Option("--missing", "CODES", TABLES, "Codes that mean a missing value, such as -9999.", names),
    "encoding": Option("--encoding", "NAME", TABLES, "The text encoding, such as cp1252 or gb18030."),
    "decimal": choice("--decimal", TABLES, "The decimal mark, where 1,234 leaves it open", ("point", "comma")),
    "date_order": choice("--date-order", TABLES, "The order of day, month and year in 01/02/03", ("dmy", "mdy", "ymd")),
    "sheet": Option("--sheet", "NAME", TABLES, "Read only this sheet of a workbook."),
    "key": Option("--key", "NAME", ARRAYS, "Which array of an NPZ or MATLAB file."),
    "axes": Option("--axes", "ORDER", ARRAYS, "The axis order, in b (batch), v (variable), t (time). Default: bvt."),
    "batch_length": Option("--batch-length", "N", ARRAYS, "Rows per batch of a stacked matrix.", whole),
    "align": choice("--align", ALIGNMENT, "How to share one time axis", ALIGNMENTS),
    "indicator": Option("--indicator", "COLUMN", ALIGNMENT, "The monotone variable for --align indicator."),
    "output": Option("-o --output", "DIR", OUTPUT, "Write the result files and the report into this folder.", path),
    "format": choice("--format", OUTPUT, "What to print (a table on a terminal, else CSV)", ("table", "csv", "json")),
}

#: The search settings of every command that partitions batches.
PHASE_OPTIONS = ("phases", "components", "lags", "min_length", "method", "cost", "refine")
