"""What is the same for every layout: the step, the choice of batches and variables, and the record."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dlspp_cli.data.batches import Batches
from dlspp_cli.read.codes import code_notes
from dlspp_cli.read.missing import gap_notes
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import fold, is_identifier, is_none, match, rank, require, tidy
from dlspp_cli.read.steps import find_step, lasts, levels_in_turn, with_step
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing


@dataclass(frozen=True)
class Found:
    """Batches whose variables are still all the columns that might be one.

    Those in `levels` hold no numbers, but codes for these texts. `tokens` counts what stood in place of numbers.
    `suspects` are the only ones that may hold a code for a missing value, where reading has shown that.
    """

    batches: Batches
    named: bool = True
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    tokens: Mapping[str, Counter[str]] = field(default_factory=dict)
    suspects: Collection[str] | None = None


def finish(found: Found, settings: ReadSettings, watched: bool = False) -> Batches:
    """The batches and variables that are asked for. In those that are `watched`, a wild value may be the fault."""
    batches = _without_excluded(found.batches, settings.exclude_batches)
    if not found.named and _are_new_names(settings.variables, batches.variables):
        batches = replace(batches, variables=tuple(settings.variables))
    names, unused = batches.variables, dict(batches.roles.unused)
    keys = [name for name in (batches.roles.batch, batches.roles.time, batches.roles.date) if name]
    ignored = {require(name, [*names, *unused, *keys], "column", "--ignore") for name in settings.ignore}
    wanted = [require(name, names, "variable", "--variables") for name in settings.variables]
    free = [column for column, name in enumerate(names) if name not in (*ignored, *wanted, *keys)]
    if is_none(settings.step, names):
        step = None
    elif settings.step:
        step = names.index(require(settings.step, names, "column", "--step"))
    else:
        step = find_step(batches, free, list(found.levels))
    if step is not None:
        batches = with_step(batches, step, found.levels.get(names[step]))
        if not (settings.step or wanted or names[step] in found.levels) and rank(names[step], "step") is None:
            message = (
                f"{names[step]} is guessed to be the step, as it runs through the same levels in every batch, and so "
                "is neither modelled nor watched; --step none keeps it as a variable."
            )
            batches = batches.noting(Note("guessed-step", "assumed", message))
    others = {
        names[column]: _other_role(batches, column, found, bool(wanted), step) for column in free if column != step
    }
    chosen = [name for name in dict.fromkeys(wanted) if name not in ignored] or [n for n in others if not others[n]]
    unused |= dict.fromkeys(ignored, "ignored") | {name: role for name, role in others.items() if role}
    if not chosen:
        raise no_variables([*keys, *names, *dict(batches.roles.unused)])
    places = {name: column for column, name in enumerate(names)}
    batches = batches.select_variables([places[name] for name in chosen])
    batches = replace(batches, roles=replace(batches.roles, unused=tuple(unused.items())), missing=settings.missing)
    batches = batches.noting(*gap_notes(batches, found.tokens))
    if not watched and "none" not in settings.missing:
        batches = batches.noting(*code_notes(batches, found.suspects if names == found.batches.variables else None))
    return replace(batches, notes=(*_role_notes(batches), *batches.notes))


def no_variables(columns: Sequence[str]) -> DlsppError:
    return DlsppError(
        f"No column of numbers is left to model among {listing(columns)}.",
        "Check the export, or name the variables with --variables.",
    )


def _without_excluded(batches: Batches, excluded: Sequence[str]) -> Batches:
    names = {_batch_named(str(name), batches.names) for name in excluded}
    if not names:
        return batches
    if len(names) == len(batches):
        raise DlsppError("Every batch is excluded.", "Name fewer in --exclude-batches.")
    note = Note("excluded", "changed", f"Left out as asked: {listing(sorted(names))}.")
    return batches.select([index for index, name in enumerate(batches.names) if name not in names]).noting(note)


def _batch_named(wanted: str, names: Sequence[str]) -> str:
    """Batch names are text: 1.1 is not 1-1, so only letter case is forgiven."""
    alike = [name for name in names if fold(name) == fold(wanted)]
    if tidy(wanted) in names or len(alike) == 1:
        return tidy(wanted) if tidy(wanted) in names else alike[0]
    return require(wanted, names, "batch", "--exclude-batches", exact=True)


def _are_new_names(wanted: Sequence[str], numbered: Sequence[str]) -> bool:
    """As many names as there are nameless variables name them in turn."""
    return len(set(wanted)) == len(numbered) and not any(match(name, numbered) for name in wanted)


def _other_role(batches: Batches, column: int, found: Found, selective: bool, step: int | None) -> str:
    """Why a column is no variable; nothing if it is one."""
    name = batches.variables[column]
    if name in found.levels:
        return "text" if found.levels[name] or found.tokens.get(name) else "empty"
    if selective:
        return "not asked for"
    if step is not None and rank(name, "step") == 0 and lasts(batches, column):
        return "another step"
    labels = (
        is_identifier(name) and len(batches) > 1 and all(len(levels_in_turn(b.values[:, column])) < 2 for b in batches)
    )
    return "batch label" if labels else ""


def _role_notes(batches: Batches) -> Iterator[Note]:
    roles = batches.roles
    time = f"{roles.date} and {roles.time}" if roles.date else roles.time
    keys = [
        f"{name} is the {role}" for role, name in (("batch", roles.batch), ("time", time), ("step", roles.step)) if name
    ]
    shortest, longest = min(batches.lengths), max(batches.lengths)
    samples = counted(longest, "sample") if shortest == longest else f"{shortest:,} to {longest:,} samples"
    size = f"Read {counted(len(batches), 'batch')} of " if len(batches) > 1 else "Read "
    size += f"{counted(len(batches.variables), 'variable')} and {samples}"
    yield Note(
        "roles", "assumed", f"{size}{'; ' if keys else ''}{', '.join(keys)}.", "--batch, --time and --step name others."
    )
    evident = ("ignored", "not asked for", "tag", "value", "unit")
    idle = [
        f"{name} ({role})"
        for name, role in roles.unused
        if role not in evident and not (role == "empty" and rank(name, "index") == 0)
    ]
    if idle:
        yield Note("unused-columns", "assumed", f"Not modelled: {listing(idle)}.", "--variables names the variables.")
