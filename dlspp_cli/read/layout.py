"""The description of a table, by which alone its rows are read."""

from collections.abc import Mapping
from dataclasses import dataclass

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.spelling.numbers import Spelling
from dlspp_cli.runtime.notes import Note


@dataclass(frozen=True)
class Layout:
    """`roles` is the part that a model keeps. The rest is inferred afresh for each input.

    `numbers` may be variables, and `labels` are columns of words that may be the step. A tall table's `numbers` are
    the columns in which a row's one value may stand, `unit` holds its unit, and `batch_tag` is the tag that names the
    batch. `flags` pairs a column of numbers with one that has its quality codes. `batch_once` means that a batch may
    be named in its first row only.
    """

    roles: Roles
    numbers: tuple[str, ...]
    labels: tuple[str, ...]
    spellings: Mapping[str, Spelling]
    flags: tuple[tuple[str, str], ...] = ()
    unit: str | None = None
    batch_tag: str | None = None
    batch_once: bool = False
    notes: tuple[Note, ...] = ()
