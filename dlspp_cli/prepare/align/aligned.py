"""Batches on one time axis, with the way back to each batch's own rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dlspp_cli.arrays import Floats
from dlspp_cli.batches import Batches
from dlspp_cli.cube import Cube
from dlspp_cli.notes import Note


@dataclass(frozen=True)
class Aligned:
    """`cube` holds the batches and variables of `batches`, in the same order, aligned and filled.

    `batches` are those that were kept, as recorded. `positions(i)` gives, for each aligned sample, the fractional
    0-based row of batch i that it stands for. `method` is never "auto". `step_ends` are the aligned ends of the
    recipe steps, if there are any, and `notes` is the whole record, the reader's included. `recipe` names those
    steps, and `interval` is the usual time between rows, unless each row was taken as one sample. Where a jump
    was taken out of a batch's times, `clocks` has the recorded ones under its name.
    """

    batches: Batches
    cube: Cube
    method: str
    positions: Callable[[int], Floats] = field(repr=False)
    step_ends: tuple[int, ...] = ()
    indicator: str | None = None
    notes: tuple[Note, ...] = ()
    recipe: tuple[str, ...] = ()
    interval: float | None = None
    clocks: Mapping[str, Floats] = field(default_factory=dict, repr=False)
