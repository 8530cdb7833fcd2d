"""The trajectory chart: one variable over time, with its band, some sets of batches, and the batch that is picked."""

from collections.abc import Sequence
from typing import NamedTuple

from dlspp_cli.report.batches.library import Library
from dlspp_cli.report.blocks import Chart, Gallery
from dlspp_cli.report.colours import GREY

#: A set's lines have about this many points in a chart, so that it is drawn at once.
_SET_POINTS, _FEWEST_LINES = 16_000, 10


class Lines(NamedTuple):
    """Batches that are drawn in one colour. Of too many, the first are drawn, and the chart's key says how many."""

    name: str
    batches: Sequence[str]
    colour: str = GREY


def trajectories(
    library: Library, sets: Sequence[Lines] = (), variables: Sequence[str] = (), shown: int = 24
) -> Gallery:
    """A chart for each of `variables`. By default they are all, with the picked batch's suspects first."""
    places = {entry.name: place for place, entry in enumerate(library.entries)}
    most = max(_SET_POINTS // library.points, _FEWEST_LINES)
    drawn = [
        {"name": own.name, "colour": own.colour, "of": len(own.batches)}
        | {"batches": [places[name] for name in own.batches[:most]]}
        for own in sets
        if len(own.batches)
    ]
    columns = list(map(library.variables.index, variables)) or range(len(library.variables))
    charts = [
        Chart(titled(library.variables[column], library.units[column]), {"variable": column}, 230) for column in columns
    ]
    shared = {"kind": "trajectory", "sets": drawn, "suspectsFirst": not variables}
    return Gallery(charts, "small", shared, alike=True, shown=shown)


def titled(variable: str, unit: str) -> str:
    """A variable's name with its unit."""
    return f"{variable} [{unit}]" if unit and unit not in variable else variable
