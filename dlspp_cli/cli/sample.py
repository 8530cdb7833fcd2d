"""`dlspp sample`."""

from pathlib import Path
from typing import Annotated

from dlspp_cli.cli.messages import printable
from dlspp_cli.cli.options import ARGUMENTS, Option, path
from dlspp_cli.errors import DlsppError

EXAMPLES = ["dlspp sample sample_data"]


def sample(folder: Annotated[Path, Option("", "DIR", ARGUMENTS, "The folder to write into.", path)]) -> None:
    """The files come from a simulated fermenter with four known phases. A README.md among them describes each."""
    from dlspp_cli.sample.files import sample_files
    from dlspp_cli.write.files import require_writable, write_files

    contents = {folder / name: content for name, content in sample_files().items()}
    require_writable(contents, [])
    for file, content in contents.items():
        if file.exists() and isinstance(content, str) and file.read_bytes() != content.encode():
            raise DlsppError(f"{file} exists, and is not the sample of that name.", "Name a new or empty folder.")
    write_files({file: content for file, content in contents.items() if not file.exists()})
    for file in contents:
        print(printable(str(file)))
