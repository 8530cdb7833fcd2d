"""Aligned batches in, phases out, with whatever was left to `auto` chosen from the data."""

from dataclasses import dataclass, field, replace
from typing import Any

from dlspp_cli.batches import Batches
from dlspp_cli.choose.components import choose_components
from dlspp_cli.choose.lags import choose_lags
from dlspp_cli.costs import COSTS
from dlspp_cli.costs.material import Material
from dlspp_cli.notes import Note
from dlspp_cli.phases import Ends
from dlspp_cli.pipeline.split import Split, split
from dlspp_cli.prepare.align import align
from dlspp_cli.prepare.aligned import Aligned
from dlspp_cli.read import read_batches
from dlspp_cli.settings import AlignSettings, ReadSettings, SearchSettings, require_among


@dataclass(frozen=True)
class Partition:
    """`reasons` has a line for each of phases, components and lags that was chosen from the data."""

    aligned: Aligned = field(repr=False)
    material: Material = field(repr=False)
    split: Split
    reasons: dict[str, str]

    @property
    def ends(self) -> Ends:
        return self.split.ends

    @property
    def settings(self) -> SearchSettings:
        """As resolved. A cost of the mean trajectory leaves the components and lags as they were given."""
        return self.split.settings

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.aligned.notes, *self.split.notes)


def load_aligned(source: Any, reading: ReadSettings, aligning: AlignSettings) -> Aligned:
    """Read batches, unless they have been read, and put them on one time axis."""
    return align(source if isinstance(source, Batches) else read_batches(source, reading), aligning)


def find_phases(aligned: Aligned, settings: SearchSettings) -> Partition:
    """Partition the batches."""
    require_among("cost", settings.cost, COSTS)
    material, reasons = Material(aligned.cube), {}
    components = lags = 0
    if COSTS[settings.cost].built_on == "spectra":
        if settings.lags == "auto":
            lag_choice = choose_lags(material)
            settings, reasons["lags"] = replace(settings, lags=lag_choice.lags), lag_choice.reason
        lags = int(settings.lags)
        if settings.components == "auto":
            components, reasons["components"] = choose_components(material, lags)
            settings = replace(settings, components=components)
        components = int(settings.components)
    found = split(material.ranking(settings.cost, components, lags), settings)
    if found.count:
        reasons["phases"] = found.count.reason
    return Partition(aligned, material, found, dict(reversed(reasons.items())))
