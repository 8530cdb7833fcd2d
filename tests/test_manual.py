"""What the README, the docs and the help screens show really runs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from dlspp_cli import __version__
from dlspp_cli.cli.main import COMMANDS
from tests.support import ROOT, SAMPLES, refusal, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "sample_data")
    return tmp_path


def shell(command, folder, **variables):
    environment = ENVIRONMENT | variables
    done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == (3 if "--fail-on-alarm" in command and done.returncode else 0), (
        f"{command}\n{done.stderr}"
    )
    return done


def printed_by(command, folder):
    """A command that needs no shell runs in this process, which has paid for the imports."""
    if not re.fullmatch(r"dlspp [^|<>;&*$]*", command):
        done = shell(command, folder)
        return done.stderr + done.stdout
    with chdir(folder):
        done = run(*shlex.split(command)[1:])
    assert done.code in (0, 3 * ("--fail-on-alarm" in command)), f"{command}\n{done.err}"
    return done.err + done.out


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(page, folder):
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            # A page shows a terminal, where the table is the default.
            on_terminal = shown and "--format" not in command and re.match(r"[^|>]*$|.*\| dlspp [^|>]*$", command)
            table = " --format table" * bool(on_terminal and "dlspp " in command)
            printed = " ".join(printed_by(command + table, folder).split())
            for line in shown.splitlines():
                assert all(" ".join(part.split()) in printed for part in line.strip("─ ").split("…")), command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, folder):
    (folder / "example.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert "Warning" not in shell("python example.py", folder).stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.__name__)
def test_help_ends_with_examples_that_run(command, folder):
    examples, shown = COMMANDS[command], run(command.__name__, "--help")
    assert shown.out.split("Examples:")[1].split() == " ".join(examples).split()
    for example in examples:
        printed_by(example, folder)


def test_version_and_completion(folder):
    assert shell("python -m dlspp_cli --version", folder).stdout == f"dlspp {__version__}\n"
    for words, expected in (
        ("dlspp par", "partition"),
        ("dlspp fit x --min", "--min-length"),
        ("dlspp segment --method e", "exact"),
    ):
        asked = {"_DLSPP_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert shell("dlspp", folder, **asked).stdout.split() == [expected]


@pytest.mark.parametrize("no_colour", [{}, {"NO_COLOR": "1"}])
def test_a_terminal_gets_a_table_and_colour_unless_refused(no_colour):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "NO_COLOR"}
    environment |= {"TERM": "xterm", "COLUMNS": "100", **no_colour}
    command = ["dlspp", "elbow", SAMPLES / "fermenter.npz", "-A", "2"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        shown = b""
        while b"Suggested" not in shown:
            shown += os.read(ours, 65536)
    assert b"held out" in shown
    assert bool(re.search(rb"\x1b\[3\dm", shown)) != bool(no_colour)


def test_the_sample_data_is_what_the_generator_makes(tmp_path):
    assert run("sample", tmp_path).code == run("sample", tmp_path).code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(path.name for path in SAMPLES.iterdir())
    for path in tmp_path.glob("*.csv"):
        assert path.read_text(encoding="utf-8") == (SAMPLES / path.name).read_text(encoding="utf-8")
    assert np.array_equal(np.load(tmp_path / "fermenter.npz")["X"], np.load(SAMPLES / "fermenter.npz")["X"])


def test_sample_never_replaces_a_users_file(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "exists" in refusal("sample", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
