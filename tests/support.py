"""What the tests share: running the command, and finding the reference data."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
REFERENCE = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "dlspp_cli"]


def reference(name):
    """A reference file, which is other people's data and so lives outside the project."""
    path = REFERENCE / name
    if not path.exists():
        pytest.skip(f"the reference data {name} is not in ../shared/data")
    return path


@dataclass
class Run:
    code: int
    out: str
    err: str


def run(*arguments, stdin=b""):
    """Run `dlspp` in this process, as if in a pipe."""
    from dlspp_cli.cli.main import execute

    piped = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin)))
    out, err = io.StringIO(), io.StringIO()
    with mock.patch("sys.stdin", piped), redirect_stdout(out), redirect_stderr(err):
        code = execute([str(argument) for argument in arguments])
    return Run(code, out.getvalue(), err.getvalue())


def result(*arguments, stdin=b""):
    """The JSON of a run that must succeed."""
    done = run(*arguments, "--format", "json", stdin=stdin)
    assert done.code == 0, done.err
    return json.loads(done.out)


def refusal(*arguments, stdin=b""):
    """The message of a run that must be refused, on one line."""
    done = run(*arguments, stdin=stdin)
    assert (done.code, done.out) == (2, ""), done
    return " ".join(done.err.split())
