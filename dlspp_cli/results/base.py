"""What every result offers, and where it came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from dlspp_cli.runtime.notes import Note
from dlspp_cli.write.command import command_line
from dlspp_cli.write.files import require_writable, write_files
from dlspp_cli.write.text import Columns, Record, csv_text, json_text


@dataclass(frozen=True)
class Origin:
    """The paths that were read, if any were named, and the settings by which their data was prepared."""

    sources: Sequence[str] = ()
    settings: Sequence[Any] = ()

    @property
    def title(self) -> str:
        """The input, in a few words."""
        if not self.sources:
            return "the data"
        first = "standard input" if self.sources[0] == "-" else Path(self.sources[0]).resolve().name
        return first if len(self.sources) == 1 else f"{first} and {len(self.sources) - 1} more"

    def command(self, name: str, *settings: Any, **more: Any) -> str:
        """A command on the same input; nothing if that was data in memory."""
        return command_line(name, self.sources, *settings, *self.settings, **more) if self.sources else ""


class Result(ABC):
    """A table maps each column's name to its values, so `pandas.DataFrame` takes it as it is."""

    #: What `save` may write: each table as CSV, the record as JSON, and the page.
    FILES: ClassVar[tuple[str, ...]] = ()

    origin: Origin

    @property
    def notes(self) -> Sequence[Note]:
        """What was assumed, changed or found on the way."""
        return ()

    @abstractmethod
    def table(self) -> Columns:
        """The main table, which a pipe gets as CSV."""

    @abstractmethod
    def record(self) -> Record:
        """All of it, as `--format json` prints it."""

    @abstractmethod
    def summary(self) -> Iterator[str | Columns]:
        """Lines and rounded tables, for people."""

    def remarks(self) -> list[str]:
        """Sentences that go with the result in any form."""
        return []

    def tables(self) -> dict[str, Columns]:
        """Every table, by the name of its file."""
        return {}

    def page(self) -> str:
        """The report, as one HTML file."""
        raise NotImplementedError(f"{type(self).__name__} has no report.")

    @classmethod
    def require_writable(cls, folder: Path | None, inputs: Iterable[str | Path]) -> None:
        """Refuse a folder that will not do, before the work starts."""
        require_writable([folder / name for name in cls.FILES] if folder else [], inputs)

    def save(self, folder: str | PathLike[str]) -> list[str]:
        """Write the files that `-o` writes, and give their names."""
        self.require_writable(Path(folder), self.origin.sources)
        contents = self._contents()
        write_files({Path(folder, name): content for name, content in contents.items()})
        return list(contents)

    def _contents(self) -> dict[str, str]:
        tables = self.tables()
        return {
            name: csv_text(tables[name]) if name in tables else self.page() if name.endswith(".html") else self._json()
            for name in self.FILES
        }

    def _json(self) -> str:
        return json_text(self.record())
