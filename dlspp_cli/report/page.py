"""The frame of every page: the answer, what changes its meaning, the sections, the notes. It is one offline file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from dlspp_cli import __version__
from dlspp_cli.report.batches.library import Library
from dlspp_cli.report.batches.room import room_notes, share_room
from dlspp_cli.report.blocks import Section
from dlspp_cli.report.cautions import cautions
from dlspp_cli.report.colours import COLOURS
from dlspp_cli.report.packing import script_json
from dlspp_cli.report.time_axis import TimeAxis
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write.text import Record

#: The batches' values fill a page up to this size, and always get at least the second.
MOST_BYTES, LEAST_ROOM = 24_000_000, 2_000_000
_TEMPLATES = Path(__file__).with_name("templates")
#: In the order in which they apply and run.
_STYLES = ("text", "controls", "tables", "charts", "phone", "paper")
_SCRIPTS = (
    *("text", "unpack", "library", "time", "marks", "axes", "figure", "key", "points", "trajectory", "monitor"),
    *("tip", "chart", "saving", "fold", "gallery", "table", "finder", "main"),
)


@dataclass(frozen=True)
class Page:
    """`findings` follow the `headline`. Charts over time take their `axis` and `marks` from here.

    With a `library` the reader can search for a batch, and the page opens with the one that is `picked`.
    """

    title: str
    headline: str
    sections: Sequence[Section | None]
    findings: Sequence[str] = ()
    notes: Sequence[Note] = ()
    command: str = ""
    axis: TimeAxis | None = None
    marks: Record | None = None
    library: Library | None = None
    picked: str | None = None

    def html(self) -> str:
        if not self.library:
            return self._render(self.notes, [])
        left = max(MOST_BYTES - len(self._render(self.notes, []).encode(errors="replace")), LEAST_ROOM)
        shares = share_room(self.library.wishes, left * 3 // 4)  # base 64 takes four bytes for three
        return self._render([*self.notes, *room_notes(self.library.wishes, shares)], self.library.courses(shares))

    def _render(self, notes: Sequence[Note], courses: Sequence[Record | None]) -> str:
        data = {
            "title": self.title,
            "colours": COLOURS,
            "axis": self.axis and self.axis.record(),
            "marks": self.marks,
            "library": self.library and self.library.record,
            "courses": courses,
            "picked": self.picked,
        }
        return (
            _environment()
            .get_template("page.html")
            .render(
                page=self,
                sections=list(filter(None, self.sections)),
                notes=notes,
                cautions=cautions(notes),
                data=data,
                style="\n".join(_read(_TEMPLATES / "styles" / f"{name}.css") for name in _STYLES),
                script="\n".join(_read(_TEMPLATES / "scripts" / f"{name}.js") for name in _SCRIPTS),
                plotly=get_plotlyjs(),
                version=__version__,
            )
        )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["script_json"] = script_json
    return environment


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
