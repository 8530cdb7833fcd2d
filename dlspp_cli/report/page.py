"""One offline HTML file: a template, its charts as plotly JSON, and plotly's script inlined."""

import json
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from dlspp_cli import __version__
from dlspp_cli.write.text import cell_lines, readable, side

#: A plotly figure: {"data": [...], "layout": {...}}.
Chart = dict[str, Any]


def render_page(template: str, charts: Mapping[str, Chart], data: Any = None, **context: Any) -> str:
    """Fill `template`, which extends base.html. `context` is escaped; text in charts must go through `label`.

    `data` is for the page's own script.
    """
    environment = Environment(
        loader=PackageLoader("dlspp_cli.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(readable=readable, cell_lines=cell_lines, side=side)
    figures = json.dumps(
        {"figures": charts, "data": data}, separators=(",", ":"), allow_nan=False, default=_plain
    ).replace("<", "\\u003c")
    return environment.get_template(template).render(
        charts=charts, figures=figures, plotly=_plotly_script(), version=__version__, **context
    )


def _plain(array: Any) -> Any:
    """An array as lists, with null for what is not finite, and rounded to a 100,000th of its range."""
    values = np.asarray(array)
    if values.dtype.kind != "f" or not values.size:
        return values.tolist()
    finite = np.isfinite(values)
    if finite.any() and (extent := np.ptp(values[finite])) > 1e-290:
        # The smallest value keeps three digits too, for logarithmic axes.
        least = values[finite].min()
        scale = np.clip(100 * least, 1e-9 * extent, extent) if least > 0 else extent
        values = values.round(int(np.clip(5 - np.floor(np.log10(scale)), 0, 300)))
    return values.tolist() if finite.all() else np.where(finite, values, np.array(None)).tolist()


def _plotly_script() -> str:
    # Importing plotly to ask it would take longer than writing the report.
    spec = find_spec("plotly")
    assert spec and spec.origin
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
