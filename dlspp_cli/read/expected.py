"""The columns that a model was fitted on, and where new data has them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from dlspp_cli.data.batches import Batches, Roles
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.spelling.names import match, numbered, same_unit
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing


@dataclass(frozen=True)
class Expected:
    """`steps` are the recipe steps and `indicator` the variable that place a row in time, where the model uses them."""

    roles: Roles
    variables: tuple[str, ...]
    units: tuple[str, ...]
    missing: tuple[str, ...]
    steps: tuple[str, ...]
    indicator: str | None

    @classmethod
    def like(cls, batches: Batches, steps: tuple[str, ...], indicator: str | None) -> Self:
        """The columns of some training batches."""
        roles = replace(batches.roles, unused=())
        return cls(roles, batches.variables, batches.units, batches.missing, steps, indicator)

    def settings(self, given: Given, names: Sequence[str]) -> Given:
        """What the user left open is as in training, as far as the columns `names` go."""
        if given.sparse == "interpolate":
            cause = "--sparse interpolate needs a later row, and new batches are read as their rows come."
            raise DlsppError(cause, "Give --sparse hold, or leave the option out.")
        taken = [match(name, names) for name in (given.batch, given.time, given.step, *given.ignore) if name]
        roles, free = self.roles, [name for name in names if name not in taken]
        batch, time, step = (name and match(name, free) for name in (roles.batch, roles.time, roles.step))
        tag, value = (
            name and roles.tag and match(roles.tag, free) and match(name, free) for name in (roles.tag, roles.value)
        )
        return replace(
            given,
            tag=given.tag or tag,
            value=given.value or value,
            timezone=given.timezone or roles.timezone,
            rare=given.rare or roles.rare or (self.variables if given.sparse == "hold" else ()),
            batch=given.batch or batch,
            time=given.time or time,
            step=given.step or step,
            variables=tuple(filter(None, self._matched(free))) if names and not _nameless(names) else (),
            missing=(*given.missing, *self.missing),
            date_order=given.date_order or roles.date_order,
        )

    def cut_at_first_step(self, roles: Roles, given: Given) -> Roles:
        """`roles` of new data. If nothing else tells its batches apart, each begins where the recipe does."""
        from dlspp_cli.read.logs.condition import condition_text

        if roles.batch or roles.cuts or given.batch or given.batch_length or not (roles.step and self.roles.first_step):
            return roles
        return replace(roles, batch_start=condition_text(roles.step, "==", self.roles.first_step))

    def is_header(self, names: Sequence[str]) -> bool:
        """Whether `names` hold at least half of the variables."""
        return 2 * sum(map(bool, self._matched(names))) >= len(self.variables)

    def columns(
        self, names: Sequence[str], units: Sequence[str] = (), unused: Sequence[str] = ()
    ) -> tuple[list[int | None], list[Note]]:
        """Each variable's place among `names`, or None. Only where one side has no names does the order count."""
        if len(names) == len(self.variables) and _nameless(names) != _nameless(self.variables):
            pairs = listing((f"{own} for {name}" for own, name in zip(names, self.variables, strict=True)), 3)
            return list(range(len(names))), [Note("by-order", "assumed", f"Matched the variables in order: {pairs}.")]
        places = [None if name is None else names.index(name) for name in self._matched(names)]
        absent = [name for name, place in zip(self.variables, places, strict=True) if place is None]
        if not self.is_header(names) or self.indicator in absent or (absent and _nameless(names)):
            raise DlsppError(
                f"The data lacks the model's variables {listing(absent)}; it has {listing(names, 12)}.",
                "Name the columns as they were named for dlspp fit.",
            )
        for name, unit, place in zip(self.variables, self.units, places, strict=True):
            if units and place is not None and not same_unit(unit, units[place]):
                cause = f"{name} is in {units[place]}, but the model was fitted in {unit}."
                raise DlsppError(cause, f"Convert it, or if the two are the same, write {unit}.")
        message = f"The data has no {listing(absent)}: estimated from the other variables, and not watched."
        if spare := [name for place, name in enumerate((*names, *unused)) if place not in places]:
            message += f" The model does not know {listing(spare)}; rename any that is the same."
        return places, [Note("absent-variables", "changed", message)] if absent else []

    def require_steps(self, column: str | None) -> None:
        if self.steps and not column:
            raise DlsppError(
                f"The model follows the recipe steps in {self.roles.step}, and the data has no such column.",
                "Name it with --step, or fit a model that needs none with --align dtw.",
            )

    def shares_clock(self, time: str | None, in_seconds: bool) -> bool:
        """Whether a time column counts in the units of training. Numbers must stand under the same name for that."""
        if not (time and self.roles.time) or in_seconds != self.roles.in_seconds:
            return False
        return in_seconds or match(self.roles.time, [time]) is not None

    def _matched(self, names: Sequence[str]) -> list[str | None]:
        """A column that bears one variable's very name does not stand in for another."""
        spare = [name for name in names if name not in self.variables]
        return [variable if variable in names else match(variable, spare) for variable in self.variables]


def _nameless(names: Sequence[str]) -> bool:
    return set(names) <= set(numbered(len(names) + 3))  # batch, time and step may have been among the columns
