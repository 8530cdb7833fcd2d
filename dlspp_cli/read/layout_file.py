"""layout.toml: the reading options in a file, with a few parts of a layout that have no option."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from dlspp_cli.data.batches import Batches
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.runtime.checks import choice, refuse, settle, text, texts
from dlspp_cli.runtime.errors import DlsppError

#: What each key means, and an example for where it has no value.
_KEYS: dict[str, tuple[str, Any]] = {
    "encoding": ("How the bytes become text.", "cp1252"),
    "separator": ("What stands between the cells: one character, tab or blanks.", ";"),
    "header_row": ('The line or row that names the columns, from 1, or "none".', 1),
    "ragged": ("Lines with too few or too many cells: refuse, pad the short ones, or skip.", "skip"),
    "decimal": ("The decimal mark: point or comma.", "comma"),
    "sheet": ("The only sheet to read.", "Sheet1"),
    "key": ("The array of an NPZ or MATLAB file.", "X"),
    "axes": ("The order of batch, variable and time in an array, or in files, rows and columns.", "bvt"),
    "batch": ('The column or tag that names the batch, or "none".', "Lot"),
    "batch_length": ("The rows of one batch, where batches are stacked.", 100),
    "batch_when": ("Cuts a continuous log: each stretch of rows that meets this is a batch.", "running > 0"),
    "batch_start": ("Cuts it wherever this becomes true.", "Step == 1"),
    "batch_pause": ("Cuts it at each pause that is longer than this.", "10min"),
    "time": ('The time column, or "none".', "Timestamp"),
    "time_format": ("How the time is written: as for strptime, or unix, unix-ms or excel.", "%d.%m.%Y %H:%M"),
    "date_order": ("The order of day, month and year: dmy, mdy or ymd.", "dmy"),
    "timezone": ("The zone of local times.", "Europe/Berlin"),
    "step": ('The column of the recipe step, or "none".', "Step"),
    "tag": ('In a tall table, the column that names the variable, or "none".', "Tag"),
    "value": ("In a tall table, the column of the values.", "Value"),
    "variables": ("The variables; without this, every other column of numbers.", ["flow"]),
    "ignore": ("Columns to leave out.", ["operator"]),
    "exclude_batches": ("Batches to leave out.", ["B7"]),
    "missing": ("Numbers that stand for a missing value.", ["-9999"]),
    "good": ("The quality codes that mean good, or opc-da, opc-ua or all.", ["0"]),
    "flags": ("Pairs of a column and the column that holds its quality codes.", [["flow", "flow status"]]),
    "rare": ("The variables that are logged on change, or rarely.", ["setpoint"]),
    "sparse": ("What lies between their values: hold, interpolate or missing.", "hold"),
}


@dataclass(frozen=True)
class Given(ReadSettings):
    """All that the user has said: the options, over what their layout file holds."""

    ragged: str | None = None
    batch_start: str | None = None
    flags: tuple[tuple[str, str], ...] | None = None
    rare: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        settle(self, batch_start=text("batch_start", self.batch_start))
        if self.ragged is not None:
            settle(self, ragged=choice("ragged", self.ragged, ("refuse", "pad", "skip")))
        if self.rare is not None:
            settle(self, rare=texts(self.rare))
        if self.flags is not None:
            if not isinstance(self.flags, list | tuple) or any(len(texts(pair)) != 2 for pair in self.flags):
                refuse("flags", self.flags, "pairs of names")
            settle(self, flags=tuple(map(texts, self.flags)))

    @property
    def cuts(self) -> bool:
        return bool(self.batch_when or self.batch_start or self.batch_pause)


def with_layout_file(settings: ReadSettings) -> Given:
    """The options, completed by the file that --layout names."""
    options = {field.name: value for field in fields(settings) if (value := getattr(settings, field.name)) not in _OPEN}
    if not (path := options.pop("layout", None)):
        return Given(**options)
    saved = _read(path)
    # A column that an option gives a role loses the one that it has in the file.
    claimed = [options.get(role) for role in ("batch", "time", "step", "tag", "value")]
    claimed += [*options.get("variables", ()), *options.get("ignore", ())]
    for key in {"batch", "time", "step"} & set(saved):
        saved[key] = None if saved[key] in claimed and saved[key] != "none" else saved[key]
    for key in {"variables", "ignore"} & set(saved):
        saved[key] = [name for name in texts(saved[key]) if name not in claimed]
    try:
        return Given(**saved | options)
    except DlsppError as error:
        cause, remedy = error.as_typed
        raise DlsppError(f"In {path}, {cause.removeprefix('--').replace('-', '_', 1)}", remedy) from None


def layout_text(batches: Batches) -> str:
    """The file by which these batches are read again."""
    from tomli_w import dumps

    lines = [
        "# How dlspp reads this export. Give it with --layout; options override it.",
        "# What is left out is inferred.",
    ]
    for key, (about, example) in _KEYS.items():
        value = batches.description.get(key)
        setting = dumps({key: example if value in _OPEN else value}).strip()
        lines += ["", f"# {about}", f"# {' '.join(setting.split())}" if value in _OPEN else setting]
    return "\n".join(lines) + "\n"


def stated(given: Given) -> Mapping[str, Any]:
    """The keys that the user has set."""
    return {key: value for key in _KEYS if (value := getattr(given, key)) not in _OPEN}


_OPEN = (None, ())


def _read(path: str) -> dict[str, Any]:
    import tomllib

    try:
        saved = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
    except OSError as error:
        raise DlsppError(f"{path} cannot be opened: {error.strerror}.", "Check the path in --layout.") from error
    except ValueError as error:
        raise DlsppError(f"{path} is not TOML in UTF-8: {error}.", "`dlspp inspect -o DIR` writes one.") from error
    saved = {key.replace("-", "_"): value for key, value in saved.items()}
    if unknown := [key for key in saved if key not in _KEYS]:
        raise DlsppError(f"{path} has the unknown key '{unknown[0]}'.", f"There are: {', '.join(_KEYS)}.")
    return saved
