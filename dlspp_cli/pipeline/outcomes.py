"""The data and a table of outcomes in; the targets, the conditions and the process variables out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.data.facts import Fact
from dlspp_cli.maths.arrays import Floats, median
from dlspp_cli.quality.settings import QualitySettings
from dlspp_cli.read.constants import constant_columns
from dlspp_cli.read.finish import no_variables, without_columns
from dlspp_cli.read.load import as_batches
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import is_identifier, match, rank, require
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

if TYPE_CHECKING:
    from dlspp_cli.read.facts import FactTable

#: With fewer outcomes, a prediction cannot be told from luck, nor a 90% interval be measured.
FEWEST = 15
#: An outcome so many times further from the median than all but a tenth of the others may be a slip of the pen.
_FAR = 4.0
#: In skewness.
_SKEWED, _EVEN = 2.0, 1.0


@dataclass(frozen=True)
class Outcomes:
    """`batches` lack the columns that are targets or conditions. `unseen` are variables that no prediction may go by.

    Targets that were not `asked` for by name are left out where they cannot be learned, and the others are refused.
    """

    batches: Batches
    targets: tuple[Fact, ...]
    conditions: tuple[Fact, ...] = ()
    unseen: tuple[str, ...] = ()
    asked: bool = True
    notes: tuple[Note, ...] = ()

    def among(self, names: Sequence[str]) -> "Outcomes":
        """With the targets that can be learned from these batches."""
        targets, notes, refusals = [], [], []
        for target in self.targets:
            values = {name: target.values[name] for name in names if name in target.values}
            if len(values) < FEWEST:
                cause = f"{target.name} has a value for only {counted(len(values), 'batch')} of the data"
                refusals.append((cause, f"Give at least {FEWEST}: with fewer, a prediction cannot be told from luck."))
            elif len(set(values.values())) == 1:
                refusals.append((f"{target.name} is the same for all batches", "Name another in --targets."))
            else:
                targets.append(replace(target, values=values))
        if refusals and (self.asked or not targets):
            raise DlsppError(f"{refusals[0][0]}.", refusals[0][1])
        notes += [Note("no-target", "changed", f"{cause}, and is left out.") for cause, _ in refusals]
        return replace(self, targets=tuple(targets), notes=(*self.notes, *notes))


def load_outcomes(source: Any, reading: ReadSettings, outcomes: Any, settings: QualitySettings) -> Outcomes:
    """`source` is whatever `read_batches` takes or gives, and `outcomes` a path, a DataFrame or None."""
    batches = as_batches(source, reading)
    known = KnownFacts(batches, reading, outcomes)
    conditions = tuple(known.named(name, "--conditions") for name in dict.fromkeys(settings.conditions))
    targets = [known.named(name, "--targets") for name in settings.targets] or known.numeric(besides=conditions)
    targets = list({target.name: target for target in targets}.values())
    _require_targets(targets, conditions)
    found = known.with_targets(targets, conditions)
    notes = (*known.notes(), *_gap_notes(targets, conditions, known.partnered), *_far_notes(targets), *found.notes)
    return replace(found, asked=bool(settings.targets), notes=notes).among(batches.names)


class KnownFacts:
    """The columns of the table of outcomes and, after those, the data's own that are constant within each batch."""

    def __init__(self, batches: Batches, reading: ReadSettings, outcomes: Any) -> None:
        self._batches, constants = batches, constant_columns(batches).items()
        self._constants = {name: fact for name, fact in constants if len(set(fact.values.values())) > 1}
        self._table: FactTable | None = None
        self._rows: dict[str, int] = {}
        if outcomes is not None:
            from dlspp_cli.read import facts

            self._table = facts.facts_in(facts.read_sheets(outcomes), batches.names, reading, batches.roles.batch)
            self._rows = self._table.partners(batches.names)
            self._require_partners(self._table)

    @property
    def partnered(self) -> Sequence[str]:
        return list(self._rows) if self._table else self._batches.names

    def named(self, wanted: str, option: str) -> Fact:
        columns = self._table.columns if self._table else []
        if self._table and (name := match(wanted, columns)):
            return self._table.fact(name, self._rows)
        if not match(wanted, list(self._constants)) and (name := match(wanted, self._batches.variables)):
            raise DlsppError(
                f"{name} changes within a batch, or is the same in all, so it is no result or condition of a batch.",
                f"Leave it out of {option}, or give its value for each batch in --outcomes.",
            )
        if not (columns or self._constants):
            raise DlsppError(f"The data has no column {wanted} with one value a batch.", "Give it in --outcomes.")
        return self._constants[require(wanted, [*columns, *self._constants], "outcome or condition", option)]

    def numeric(self, besides: Sequence[Fact]) -> list[Fact]:
        """Those of the table, or without one of the data, that hold measurements."""
        taken, table = {fact.name for fact in besides}, self._table
        names = (
            filter(table.is_numeric, table.columns) if table else (n for n, f in self._constants.items() if f.numeric)
        )
        return [self.named(name, "--targets") for name in names if name not in taken and not self._is_label(name)]

    def with_targets(self, targets: Sequence[Fact], conditions: Sequence[Fact]) -> Outcomes:
        """A constant that is not named as a condition may be another result, which would give the targets away."""
        named = [name for fact in (*targets, *conditions) if (name := match(fact.name, list(self._constants)))]
        batches, notes = without_columns(self._batches, named), []
        if constants := [name for name in self._constants if name in batches.variables]:
            message = (
                f"Not predicted from, as they are constant within each batch and may be results: {listing(constants)}."
            )
            notes.append(
                Note("constants", "assumed", message, "Name those that are known at the start in --conditions.")
            )
        if namesakes := [name for target in targets if (name := match(target.name, batches.variables))]:
            message = (
                f"Not predicted from, as they are named as a target and may hold its result: {listing(namesakes)}."
            )
            notes.append(Note("namesakes", "assumed", message, "If they are measured on line, rename the targets."))
        if {*constants, *namesakes} == set(batches.variables):
            raise no_variables(self._batches.variables)
        return Outcomes(batches, tuple(targets), tuple(conditions), (*constants, *namesakes), notes=tuple(notes))

    def notes(self) -> Iterator[Note]:
        if not (table := self._table):
            return
        source, used = table.table.source, set(self._rows.values())
        yield Note(
            "outcomes", "assumed", f"Matched {counted(len(used), 'batch')} by the column {table.key} of {source}."
        )
        if alone := [name for name in self._batches.names if name not in self._rows]:
            message = (
                f"{counted(len(alone), 'batch')} without a row in {source} cannot teach outcomes: {listing(alone)}."
            )
            yield Note("no-outcome", "changed", message)
        if spare := [name for row, name in enumerate(table.names) if name and row not in used]:
            message = (
                f"Left out {counted(len(spare), 'row')} of {source} without a batch in the data: {listing(spare)}."
            )
            yield Note("no-batch", "changed", message)

    def _is_label(self, name: str) -> bool:
        """Such as a sample's number, or that of a row."""
        return (
            is_identifier(name) or any(rank(name, role) == 0 for role in ("batch", "index")) or rank(name, "time") == 1
        )

    def _require_partners(self, table: "FactTable") -> None:
        batches = self._batches
        if not self._rows:
            raise DlsppError(
                f"No column of {table.table.source} names the batches of the data ({listing(batches.names, 3)}); "
                f"{table.key} holds {listing(table.names, 3)}.",
                "Give it a column 'batch' with those names.",
            )
        if not batches.named and len(table.names) == len(batches) and len(self._rows) < 0.9 * len(batches):
            raise DlsppError(
                f"The batches have no names, and count from 1 to {len(batches)}. {table.table.source} has as many "
                "rows, but numbers them otherwise, so names that match may do so by chance.",
                f"Number its rows from 1 to {len(batches)}, in the order of the data.",
            )


def _require_targets(targets: Sequence[Fact], conditions: Sequence[Fact]) -> None:
    if not targets:
        raise DlsppError(
            "There is no column of numbers to predict.",
            "Give a table with a row a batch in --outcomes, and write a pass or a fail as 1 or 0.",
        )
    for target in targets:
        if not target.numeric:
            texts = listing(dict.fromkeys(target.values.values()), 3)
            raise DlsppError(
                f"The target {target.name} holds no numbers: {texts}.", "Write a pass or a fail as 1 or 0."
            )
        if target.name in (condition.name for condition in conditions):
            raise DlsppError(f"{target.name} is named in both --targets and --conditions.", "Name it in one.")


def _gap_notes(targets: Sequence[Fact], conditions: Sequence[Fact], batches: Sequence[str]) -> Iterator[Note]:
    for target in (target for target in targets if len(target.values) >= FEWEST):
        if lacking := [name for name in batches if name not in target.values]:
            unread = f" (it reads {listing((repr(text[:30]) for text in target.unread), 3)})" * bool(target.unread)
            message = f"Left out for {target.name}, as they have no value{unread}: {listing(lacking)}."
            yield Note("no-value", "changed", message)
    for fact in (fact for fact in (*targets, *conditions) if fact.at_limit):
        limits = listing(dict.fromkeys(f"{fact.values[name]:g}" for name in fact.at_limit), 3)
        message = f"{fact.name} is taken at its limit ({limits}) where it lies beyond it: {listing(fact.at_limit)}."
        yield Note("no-value", "changed", message)
    gappy = [fact.name for fact in conditions if any(name not in fact.values for name in batches)]
    if lacking := [name for name in batches if any(name not in fact.values for fact in conditions)]:
        message = f"Conditions without a value are taken to be usual: {listing(gappy)} in {listing(lacking)}."
        yield Note("no-condition", "changed", message)


def _far_notes(targets: Sequence[Fact]) -> Iterator[Note]:
    """A few far values decide a fit by least squares, and may hide all that the others would teach."""
    for target in (target for target in targets if len(target.values) >= FEWEST):
        values = np.array(list(target.values.values()))
        distances = np.abs(values - median(values))
        usual = np.sort(distances)[int(0.9 * len(values)) - 1]
        far = distances > _FAR * usual
        if values.min() > 0 and _skewness(values) > _SKEWED and abs(_skewness(np.log(values))) < _EVEN:
            span = f"from {values.min():g} to {values.max():g}"
            message = f"{target.name} is skewed, {span}, so a few high values outweigh the rest."
            yield Note("far-outcome", "found", message, "Its logarithm may be predicted far better: give that too.")
        elif usual and np.sum(distances[far] ** 2) > np.sum(distances[~far] ** 2):
            named = listing(f"{name} ({target.values[name]:g})" for name in compress(target.values, far))
            message = f"{target.name} is far from all other values, and outweighs them, in: {named}."
            yield Note("far-outcome", "found", message, "If that is a slip, mend it, or use --exclude-batches.")


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / (values.std() or 1.0)) ** 3))
