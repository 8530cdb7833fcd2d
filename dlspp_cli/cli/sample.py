"""`dlspp sample`."""

from pathlib import Path
from typing import Annotated

import typer

from dlspp_cli.cli.messages import printable
from dlspp_cli.cli.options.parsers import path
from dlspp_cli.cli.output import print_text
from dlspp_cli.runtime.errors import DlsppError

EXAMPLES = ["dlspp sample sample_data"]


def sample(
    folder: Annotated[Path, typer.Argument(metavar="DIR", parser=path, help="The folder to write into.")],
) -> None:
    """Write sample data to try the commands on.

    The files come from a simulated fermenter with four known phases. A README.md among them describes each.
    """
    from dlspp_cli.sample.files import sample_files
    from dlspp_cli.write.files import require_writable, write_files

    contents = {folder / name: content for name, content in sample_files().items()}
    require_writable(contents, [])
    for file, content in contents.items():
        if file.exists() and isinstance(content, str) and file.read_bytes() != content.encode():
            raise DlsppError(f"{file} exists, and is not the sample of that name.", "Name a new or empty folder.")
    write_files({file: content for file, content in contents.items() if not file.exists()})
    print_text("".join(f"{printable(str(file))}\n" for file in contents))
