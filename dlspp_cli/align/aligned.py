"""Batches on one time axis, with the way back to each batch's own rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dlspp_cli.align.alignment import Alignment
from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.expected import Expected
from dlspp_cli.runtime.notes import Note


@dataclass(frozen=True)
class Aligned:
    """`cube` holds the batches and variables of `batches`, in the same order, aligned and filled.

    `batches` are those that were kept, as recorded, and `positions` has the fractional row of each aligned sample.
    `notes` is the whole record, the reader's included. `recipe` names the recipe steps, if there are any, and
    `step_ends` are their aligned ends. Where a jump was taken out of a batch's times, `clocks` has the recorded ones
    under its name.
    """

    batches: Batches
    settings: AlignSettings
    alignment: Alignment = field(repr=False)
    cube: Cube
    positions: Cube
    notes: tuple[Note, ...] = ()
    recipe: tuple[str, ...] = ()
    step_ends: tuple[int, ...] = ()
    clocks: Mapping[str, Floats] = field(default_factory=dict, repr=False)

    @property
    def method(self) -> str:
        return self.alignment.method

    @property
    def indicator(self) -> str | None:
        """The variable that the batches were aligned along, if they were."""
        column = self.alignment.indicator
        return None if column is None else self.batches.variables[column]

    @property
    def expected(self) -> Expected:
        """What new data must have, to be treated as these batches were."""
        expected, recipe = Expected.like(self.batches, self.alignment.steps, self.indicator), self.recipe
        first = recipe[0] if len(recipe) > 1 and recipe[0] not in recipe[1:] else None
        return replace(expected, roles=replace(expected.roles, first_step=first))
