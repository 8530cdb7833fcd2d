"""What a page is made of. `templates/blocks.html` has a macro for each kind. All text is plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil, floor
from typing import Any, ClassVar, Literal, NamedTuple

from dlspp_cli.report.terms import meanings
from dlspp_cli.write.text import Columns, Record, cell_lines, side

#: A column with longer cells than this is prose, which may wrap.
_PROSE = 32
_FEW_MORE = 3


@dataclass(frozen=True)
class Hint:
    """How to read what follows."""

    kind: ClassVar = "hint"
    text: str


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar = "bullets"
    lines: Sequence[str]


@dataclass(frozen=True)
class Command:
    kind: ClassVar = "command"
    text: str


@dataclass(frozen=True)
class Terms:
    """Words, each with its meaning."""

    kind: ClassVar = "terms"
    meanings: Mapping[str, str]

    @classmethod
    def of(cls, *words: str) -> "Terms":
        return cls(meanings(words))


class Ranked(NamedTuple):
    """A cell that reads as `text`, which may have several lines, and sorts by `key`."""

    text: str
    key: float


def against_limit(multiple: float) -> Ranked:
    """A score whose limit is 1. It is rounded away from that, so that it reads as its verdict does."""
    return Ranked(
        f"{ceil(10 * multiple) / 10:,.1f}" if multiple > 1 else f"{floor(100 * multiple) / 100:.2f}", multiple
    )


class Cell(NamedTuple):
    lines: list[str]
    key: float | None


@dataclass(frozen=True)
class Table:
    """A tuple in `columns` has a line for each item. Headings that are terms are explained below, with `terms`.

    The cells of `links` name batches, and open them. Rows past the first `shown` wait behind a button.
    """

    kind: ClassVar = "table"
    columns: Columns
    terms: Mapping[str, str] = field(default_factory=dict)
    links: Sequence[str] = ("batch",)
    shown: int = 25
    sortable: bool = False
    explained: bool = True

    @property
    def rows(self) -> list[list[Cell]]:
        return [list(map(_cell, row)) for row in zip(*self.columns.values(), strict=True)]

    @property
    def unfolded(self) -> int:
        """A button that saves only a few rows is not worth its click."""
        count = len(next(iter(self.columns.values())))
        return count if count <= self.shown + _FEW_MORE else self.shown

    @property
    def styles(self) -> list[str]:
        return list(map(_style, self.columns.values()))

    @property
    def glossary(self) -> Terms:
        return Terms(meanings(self.columns) | dict(self.terms) if self.explained else {})


def _cell(value: Any) -> Cell:
    if isinstance(value, Ranked):
        return Cell(value.text.split("\n"), value.key)
    return Cell(cell_lines(value), value if isinstance(value, int | float) else None)


def _style(values: Sequence[Any]) -> str:
    if any(isinstance(value, Ranked) for value in values) or side(values) == "right":
        return "figure"
    return (
        "prose" if any(len(line) > _PROSE and " " in line for value in values for line in cell_lines(value)) else "word"
    )


@dataclass(frozen=True)
class Chart:
    """`spec` tells the page's script what to draw. `report/charts.py` makes the usual ones."""

    kind: ClassVar = "chart"
    title: str
    spec: Record
    height: int = 300

    @property
    def record(self) -> Record:
        return {"title": self.title, "height": self.height} | self.spec


@dataclass(frozen=True)
class Gallery:
    """Charts side by side, as many to a row as fit at their `size`. `shared` is added to the spec of each.

    Charts that are `alike` have one key between them and, if they are many, can be searched by their titles. Those
    past the first `shown` wait behind a button.
    """

    kind: ClassVar = "gallery"
    charts: Sequence[Chart]
    size: Literal["small", "half", "full"] = "half"
    shared: Record = field(default_factory=dict)
    alike: bool = False
    shown: int = 24

    @property
    def record(self) -> Record:
        return {"shared": self.shared, "charts": [chart.record for chart in self.charts]}


@dataclass(frozen=True)
class PickedBatch:
    """The name and the card of the batch that the reader picked. Links to a batch lead here."""

    kind: ClassVar = "picked"


#: A string is a paragraph, and None is nothing, so that a block can depend on a condition.
Block = str | Hint | Bullets | Command | Terms | Table | Chart | Gallery | PickedBatch | None


class Section:
    """One without a `heading` continues the answer."""

    def __init__(self, heading: str, *blocks: Block) -> None:
        self.heading, self.blocks = heading, blocks
