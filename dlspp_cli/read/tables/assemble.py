"""Gathered rows → batches in time order, with their rare values held, and cut if they are a continuous log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from dlspp_cli.data.batches import Batch, Batches, Roles
from dlspp_cli.read.convert.sparse import hold, interpolate, rarely_logged
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.logs.condition import comparisons
from dlspp_cli.read.logs.cutter import Cutter
from dlspp_cli.read.logs.pieces import Logs, cut_logs
from dlspp_cli.read.logs.signs import cut_by_steps
from dlspp_cli.read.missing import blank_out, is_complete
from dlspp_cli.read.spelling.names import is_none, match, rank
from dlspp_cli.read.tables.gather import Gathered
from dlspp_cli.read.tables.tidy import Tidier
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing

#: Whether a variable is logged rarely is judged on this many batches.
_EXAMPLES = 40


def assemble(
    gathered: Gathered, roles: Roles, settings: Given, expected: Expected | None, series: bool
) -> tuple[Batches, list[str]]:
    """The batches, and the columns that turned out to hold no numbers."""
    converter = gathered.converter
    layout = converter.layout
    variables = (*(converter.tags.texts if roles.tag else layout.numbers), *layout.labels)
    levels = {name: labels.texts for name, labels in converter.levels.items()}
    logs = Logs(gathered.store, bool(roles.time))
    steps = [name for name in variables if name in (roles.step, *levels) or rank(name, "step") == 0]
    tidier = Tidier(roles, variables, steps, len(layout.labels), expected is not None, trusted=bool(settings.time))
    seen, complete, pauses = np.zeros(len(variables), bool), True, set()
    for code, pieces in sorted(gathered.pieces.items()):
        raw = logs.load(gathered.batches.texts[code], pieces)
        time, values = tidier.tidy(raw.name, raw.time, raw.values)
        if len(values):
            as_it_was = values is raw.values and time is raw.time and len(pieces) <= 2
            logs.pieces[raw.name] = pieces if as_it_was else logs.put(time, values)
            whole = is_complete(values)
            seen, complete = seen | (whole or np.isfinite(values).any(axis=0)), complete and whole
            pauses.add(len(values) if time is None else hash(np.diff(time).tobytes()))
    _require_rows(gathered, logs, tidier, settings.batch_length)
    notes = [*_key_notes(gathered), *tidier.notes()]
    if expected and (cut := expected.cut_at_first_step(roles, settings)) is not roles:
        starts_over = any(Cutter(cut, variables, levels).cut(None, logs[name].values).any() for name in logs.pieces)
        roles = cut if starts_over else roles
    elif not (roles.cuts or roles.batch or series or expected or settings.batch or settings.batch_length):
        roles = _with_evident_cut(roles, logs, variables, levels, settings)
    if roles.cuts and not roles.batch:
        logs.join()
    if not complete and settings.sparse != "missing":
        roles = replace(roles, rare=_rare(logs, variables, [*steps, *levels], settings))
        notes += _fill_rare(logs, variables, roles.rare, settings.sparse)
    if roles.cuts:
        notes += cut_logs(logs, roles, variables, levels)
    names = tuple(logs.pieces)

    def load(index: int) -> Batch:
        batch = logs[names[index]]
        return batch if complete else replace(batch, values=blank_out(batch.values, []))

    stated = converter.units.stated | {name: one.unit for name, one in layout.spellings.items() if not roles.tag}
    units = tuple(stated.get(name, "") for name in variables)
    lengths = tuple(sum(piece.rows for piece in pieces) for pieces in logs.pieces.values())
    batches = Batches(names, variables, units, lengths, load, roles, notes=tuple(notes), complete=complete)
    if roles.cuts:
        pauses = {len(one.values) if one.time is None else hash(np.diff(one.time).tobytes()) for one in batches}
    return replace(batches, one_clock=len(pauses) == 1), [
        name for name, some in zip(variables, seen, strict=True) if not some
    ]


def _with_evident_cut(
    roles: Roles, logs: Logs, variables: Sequence[str], levels: dict[str, list[str]], settings: Given
) -> Roles:
    """Several files are one log only if they follow on without a pause, and do not each begin with the same step."""
    if is_none(settings.step, variables) or not logs.follow_on():
        return roles
    unasked = {match(name, variables) for name in (*settings.variables, *settings.ignore)}
    columns = {
        name: place for place, name in enumerate(variables) if name not in unasked and roles.step in (None, name)
    }
    whole = logs.load("", [piece for name in logs.in_order() for piece in logs.pieces[name]])
    cut = cut_by_steps(roles, replace(whole, values=blank_out(whole.values, [])), columns, levels)
    if len(logs.pieces) > 1 and cut.batch_start:
        column = columns[comparisons(cut.batch_start)[0].column]
        return cut if len({logs[name].values[0, column] for name in logs.pieces}) > 1 else roles
    return cut


def _rare(logs: Logs, variables: Sequence[str], labels: Sequence[str], settings: Given) -> tuple[str, ...]:
    if settings.rare is not None:
        return tuple(name for wanted in settings.rare if (name := match(wanted, variables)))
    rare = rarely_logged((logs[name].values for name in islice(logs.pieces, _EXAMPLES)), bool(settings.sparse))
    return tuple(name for name, holds in zip(variables, rare, strict=True) if holds and name not in labels)


def _fill_rare(logs: Logs, variables: Sequence[str], rare: Sequence[str], how: str | None) -> list[Note]:
    columns = [variables.index(name) for name in rare]
    for name in logs.pieces if rare else ():
        batch = logs[name]
        if how == "interpolate":
            interpolate(batch.values, columns, batch.time)
        else:
            hold(batch.values, columns)
        logs.pieces[name] = logs.put(batch.time, batch.values)
    done = "interpolated" if how == "interpolate" else "held until the next"
    message = f"Logged on change or rarely, so each value is {done}: {listing(rare)}."
    return [
        Note(
            "sparse",
            "assumed",
            message,
            "To say what lies between the values, give --sparse hold, interpolate or missing.",
        )
    ] * bool(rare)


def _require_rows(gathered: Gathered, logs: Logs, tidier: Tidier, length: int | None) -> None:
    roles = gathered.roles
    if 2 * tidier.untimed > gathered.rows:
        raise DlsppError(
            f"{tidier.untimed:,} of the {gathered.rows:,} rows have no readable time in {roles.time}.",
            f"Name another with --time, say how it is written with --time-format, or add --ignore '{roles.time}'.",
        )
    if not logs.pieces or (roles.tag and not gathered.converter.tags.texts):
        needed = " and a ".join(filter(None, (roles.batch, roles.time, roles.tag)))
        raise DlsppError(f"No row has a {needed}.", "Name other columns with --batch and --time.")
    if length and not roles.batch and gathered.rows % length:
        raise DlsppError(
            f"The {gathered.rows:,} rows do not divide into batches of {length:,}.", "Correct --batch-length."
        )


def _key_notes(gathered: Gathered) -> Iterator[Note]:
    layout = gathered.converter.layout
    if gathered.unassigned:
        message = (
            f"Left out {counted(gathered.unassigned, 'row')} with nothing in {layout.roles.batch or layout.batch_tag}."
        )
        yield Note("no-batch", "changed", message, "If another column names the batches, give it as --batch.")
    if layout.batch_once:
        yield Note("batch-once", "assumed", f"A name in {layout.roles.batch} holds for the empty cells below it.")
