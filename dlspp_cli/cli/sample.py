"""`dlspp sample`."""

from pathlib import Path
from typing import Annotated

from dlspp_cli.cli.messages import printable
from dlspp_cli.cli.options import ARGUMENTS, Option
from dlspp_cli.errors import DlsppError

EXAMPLES = ["dlspp sample sample_data"]


def sample(folder: Annotated[Path, Option("", "DIR", ARGUMENTS, "The folder to write into.", Path)]) -> None:
    """The files come from a simulated fermenter with four known phases. A README.md among them describes each."""
    from dlspp_cli.sample.files import sample_files
    from dlspp_cli.write.files import require_writable, write_files

    contents = {folder / name: content for name, content in sample_files().items()}
    require_writable(contents, [])
    for path, content in contents.items():
        if path.exists() and isinstance(content, str) and path.read_bytes() != content.encode():
            raise DlsppError(f"{path} exists, and is not the sample of that name.", "Name a new or empty folder.")
    write_files({path: content for path, content in contents.items() if not path.exists()})
    for path in contents:
        print(printable(str(path)))
