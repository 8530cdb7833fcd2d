"""Imports run one way, and start-up stays light."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT, SAMPLES

PACKAGE = ROOT / "dlspp_cli"

#: A part may import from its own row and from the rows above it.
ROWS = [
    {"runtime", "maths"},
    {"data"},
    {"read"},
    {"prepare"},
    {"align", "costs"},
    {"search"},
    {"choose", "explain", "review", "quality"},
    {"monitor"},
    {"pipeline"},
    {"write"},
    {"model_file", "report", "sample"},
    {"results"},
    {"api"},
    {"cli", "__main__"},
]
ROW_OF = {part: number for number, parts in enumerate(ROWS) for part in parts}


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_name(path): path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"}


def imports(module):
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                full if (full := f"{node.module}.{alias.name}") in FILES else node.module for alias in node.names
            )


def own_imports(module):
    return {name for name in imports(module) if name in FILES}


def test_imports_point_only_upwards():
    def row(module):
        return ROW_OF[module.split(".")[1]]

    assert [(module, used) for module in FILES for used in own_imports(module) if row(used) > row(module)] == []


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: own_imports(module) for module in FILES}).static_order()
    assert set(order) == set(FILES)


def test_only_the_command_line_knows_the_terminal():
    knowing = {module for module in FILES if any(name.split(".")[0] in ("typer", "rich") for name in imports(module))}
    assert {module.split(".")[1] for module in knowing} == {"cli"}


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        (None, set()),
        (["--help"], set()),
        (["partition", "--help"], set()),
        (["partition", str(SAMPLES / "fermenter.npz")], {"numpy"}),
        (["partition", str(SAMPLES / "fermenter.csv")], {"numpy", "pyarrow"}),
    ],
)
def test_start_up_imports_nothing_it_does_not_need(arguments, allowed):
    running = f"from dlspp_cli.cli.main import execute; assert execute({arguments}) == 0" if arguments else "pass"
    script = f"import sys, dlspp_cli; {running}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = {"numpy", "pyarrow", "pandas", "scipy", "sklearn", "plotly", "jinja2"}
    assert heavy & set(done.stdout.splitlines()[-1].split()) == allowed
