"""Whole processes, timed in turn, with their peak memory.

This process imports nothing heavy, because a child's peak memory starts from its parent's.
"""

import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PENICILLIN = Path(__file__).parents[3] / "shared" / "data" / "penicillin" / "train.npz"
_PROGRAMS = {
    "dlspp": [str(Path(sys.executable).with_name("dlspp"))],
    "python": [sys.executable],
    "peer": [sys.executable, str(Path(__file__).with_name("peers.py"))],
    "unfolded": [sys.executable, str(Path(__file__).with_name("unfolded.py"))],
}
_SECONDS_A_COMPARISON = 6
_MOST_ROUNDS = 9


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


class Bench:
    """Commands run in `folder`. A word such as 100x10x400-8.npz names an input, which is made when first needed."""

    def __init__(self, folder, seed):
        self.folder, self.seed = Path(folder), seed

    def compare(self, *commands, code=0, rounds=_MOST_ROUNDS):
        """The median run of each command, over as many rounds as fit into a few seconds."""
        lines = [self._prepared(command) for command in commands]
        runs = [[self._run(line, code) for line in lines]]
        while len(runs) < rounds and sum(run.seconds for turn in runs for run in turn) < _SECONDS_A_COMPARISON:
            runs.append([self._run(line, code) for line in lines])
        return [sorted(timings)[(len(timings) - 1) // 2] for timings in zip(*runs, strict=True)]

    def run(self, command):
        """Untimed, for what a timed command needs."""
        self.compare(command, rounds=1)

    def clear(self):
        for path in self.folder.glob("[0-9]*"):
            path.unlink()

    def _prepared(self, command):
        program, *words = shlex.split(command)
        for word in words:
            if re.fullmatch(r"[\dx]+-\d+\..+", word) and not (path := self.folder / word).exists():
                subprocess.run([sys.executable, "-m", "tests.benchmarks.inputs", str(self.seed), path], check=True)
        return [*_PROGRAMS[program], *words]

    def _run(self, line, code):
        with (self.folder / "errors").open("w+") as errors:
            began = time.perf_counter()
            process = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            if process.returncode != code:
                raise SystemExit(f"{shlex.join(line)} ended with {process.returncode}:\n{errors.read()}")
        return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
