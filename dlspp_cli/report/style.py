"""What all charts share: colours, text that stays text, and shaded phases."""

import html
from collections.abc import Sequence
from typing import Any

from dlspp_cli.data.phases import spans

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7f00", "#666666")
INK, RED = "#1f2933", "#c0392b"


def colour(index: int, opacity: float = 1.0) -> str:
    red, green, blue = bytes.fromhex(COLOURS[index % len(COLOURS)][1:])
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: str, longest: int = 60) -> str:
    """Users' text for a chart. plotly reads tags and %{…} in its labels."""
    short = text if len(text) <= longest else text[: longest - 1] + "…"
    return html.escape(short, quote=False).replace("%{", "%&#123;")


def titled(variable: str, unit: str) -> str:
    """A variable's name with its unit, as plain text."""
    return f"{variable} [{unit}]" if unit and unit not in variable else variable


def phase_shapes(ends: Sequence[int]) -> list[dict[str, Any]]:
    """A shaded band for each phase, on an x axis of samples that count from 1."""
    return [
        {
            "type": "rect",
            "yref": "paper",
            "x0": start + 0.5,
            "x1": end + 0.5,
            "y0": 0,
            "y1": 1,
            "fillcolor": colour(phase, 0.13),
            "line": {"width": 0},
            "layer": "below",
        }
        for phase, (start, end) in enumerate(spans(ends))
    ]


def layout(x: str, y: str = "", title: str = "", height: int = 300, **more: Any) -> dict[str, Any]:
    """A chart's layout, with plain text for its titles. `xaxis` and `yaxis` in `more` add to the axes."""
    axes = {
        name: {"title": {"text": label(text), "standoff": 6}, "automargin": True, "zeroline": False}
        | {"gridcolor": "#e6e9ed"}
        | more.pop(name, {})
        for name, text in (("xaxis", x), ("yaxis", y))
    }
    return {
        "title": {"text": label(title), "x": 0.01, "font": {"size": 14}},
        "height": height,
        "margin": {"l": 50, "r": 12, "t": 34 if title else 26, "b": 40},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "showlegend": False,
        **axes,
        **more,
    }
