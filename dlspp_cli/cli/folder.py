"""The output folder of a command."""

from collections.abc import Sequence
from pathlib import Path

from dlspp_cli.cli.messages import tell
from dlspp_cli.write.files import require_writable, write_files


class Folder:
    """Made before the work starts, so that a folder that will not do is refused at once."""

    def __init__(self, path: Path, sources: Sequence[str], *names: str) -> None:
        self._path, self._names = path, names
        require_writable([path / name for name in names], sources)
        first = "standard input" if sources[0] == "-" else Path(sources[0]).resolve().name
        #: The inputs, for a report's title.
        self.source = first if len(sources) == 1 else f"{first} and {len(sources) - 1} more"

    def write(self, *contents: str) -> None:
        """One content for each name."""
        write_files({self._path / name: content for name, content in zip(self._names, contents, strict=True)})
        tell(f"Wrote {', '.join(self._names)} to {self._path}.")
