"""What is the same for every layout: the step, the choice of batches and variables, and the record."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dlspp_cli.data.batches import Batches
from dlspp_cli.read.codes import code_notes
from dlspp_cli.read.layout_file import Given, stated
from dlspp_cli.read.missing import gap_notes
from dlspp_cli.read.spelling.names import fold, is_identifier, is_none, match, rank, require, tidy
from dlspp_cli.read.steps import find_step, lasts, levels_in_turn, recurring_words, with_step, without_step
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


def finish(found: Found, settings: Given, watched: bool = False) -> Batches:
    """The batches and variables that are asked for. In those that are `watched`, a wild value may be the fault."""
    batches = _without_excluded(found.batches, settings.exclude_batches)
    if not found.named and _are_new_names(settings.variables, batches.variables):
        batches = replace(batches, variables=tuple(settings.variables))
    names, unused = batches.variables, dict(batches.roles.unused)
    keys = [name for name in (batches.roles.batch, batches.roles.time, batches.roles.date) if name]
    ignored = {require(name, [*names, *unused, *keys], "column", "--ignore") for name in settings.ignore}
    wanted = [require(name, names, "variable", "--variables") for name in settings.variables]
    free = [column for column, name in enumerate(names) if name not in (*ignored, *wanted, *keys)]
    batches, step = _with_found_step(replace(found, batches=batches), settings, free, watched)
    wanted = [name for name in wanted if name != batches.roles.step]
    others = {
        names[column]: _other_role(batches, column, found, bool(wanted), step) for column in free if column != step
    }
    chosen = [name for name in dict.fromkeys(wanted) if name not in ignored] or [n for n in others if not others[n]]
    unused |= dict.fromkeys(ignored, "ignored") | {name: role for name, role in others.items() if role}
    if not chosen:
        raise no_variables([*keys, *names, *dict(batches.roles.unused)])
    places = {name: column for column, name in enumerate(names)}
    rest = [places[name] for name, role in others.items() if role and role != "empty"]
    # A column of one word was read as numbers, and has that word for its only token.
    levels = {name: texts or list(found.tokens.get(name, ()))[:2] for name, texts in found.levels.items()}
    batches = replace(batches, others=batches.select_variables(rest) if rest else None, levels=levels)
    batches = replace(batches, step_place=sum(places[name] < (step or 0) for name in chosen))
    batches = batches.select_variables([places[name] for name in chosen])
    batches = replace(batches, roles=replace(batches.roles, unused=tuple(unused.items())), missing=settings.missing)
    batches = batches.noting(*gap_notes(batches, found.tokens))
    if not watched and "none" not in settings.missing:
        batches = batches.noting(*code_notes(batches, found.suspects if names == found.batches.variables else None))
    return _with_role_notes(replace(batches, description={**_description(batches), **stated(settings)}))


def without_columns(batches: Batches, names: Collection[str]) -> Batches:
    """For columns that turn out to serve another purpose."""
    kept = [place for place, name in enumerate(batches.variables) if name not in names]
    roles = replace(batches.roles, unused=tuple((dict(batches.roles.unused) | dict.fromkeys(names, "ignored")).items()))
    return _with_role_notes(replace(batches.select_variables(kept), roles=roles)) if names else batches


def with_step_as_variable(batches: Batches) -> Batches:
    """For a step that was only guessed, and does not align the batches."""
    message = f"{batches.roles.step} runs through the same levels in every batch, but does not align them."
    note = Note("no-step", "assumed", message, f"To make it the step, add --step '{batches.roles.step}'.")
    return _with_role_notes(without_step(batches).noting(note))


def _with_found_step(found: Found, settings: Given, free: Sequence[int], watched: bool) -> tuple[Batches, int | None]:
    batches, names = found.batches, found.batches.variables
    if is_none(settings.step, names):
        return batches, None
    if wanted := settings.step or batches.roles.step:
        step: int | None = names.index(require(wanted, names, "column", "--step"))
    else:
        step = find_step(batches, free, list(found.levels))
    if step is None:
        worded = [names[c] for c in free if found.levels.get(names[c]) and not watched and recurring_words(batches, c)]
        message = "{0} runs through the same words in most batches; if they are recipe steps, add --step '{0}'."
        return batches.noting(*(Note("likely-step", "assumed", message.format(name)) for name in worded)), None
    batches = with_step(batches, step, found.levels.get(names[step]))
    guessed = not wanted and rank(names[step], "step") is None
    return replace(batches, roles=replace(batches.roles, step_guessed=guessed)), step


def _description(batches: Batches) -> dict[str, object]:
    """The variables are left open, so that a later export may have more."""
    roles = batches.roles
    keys = ("batch", "time", "tag", "value", "date_order", "time_format", "timezone", "rare")
    described = {key: getattr(roles, key) for key in (*keys, "batch_when", "batch_start", "batch_pause")}
    good = (roles.quality,) if roles.quality in ("opc-da", "opc-ua") else ()
    return {**described, "good": good, "step": None if roles.step_guessed else roles.step, **batches.description}


def _with_role_notes(batches: Batches) -> Batches:
    others = (note for note in batches.notes if note.kind not in ("roles", "unused-columns", "guessed-step"))
    return replace(batches, notes=(*_role_notes(batches), *others))


def no_variables(columns: Sequence[str]) -> DlsppError:
    return DlsppError(
        f"No column of numbers is left to model among {listing(columns)}.",
        "Name the variables with --variables. If quality codes made every value a gap, name the good ones with --good.",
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
        "roles",
        "assumed",
        f"{size}{'; ' if keys else ''}{', '.join(keys)}.",
        "If a column has the wrong role, name the right one with --batch, --time or --step.",
    )
    if roles.step_guessed:
        message = (
            f"{roles.step} is guessed to be the step, as it runs through the same levels in every batch. While it "
            "aligns the batches it is no variable; --step none keeps it as one."
        )
        yield Note("guessed-step", "assumed", message)
    evident = ("ignored", "not asked for", "tag", "value", "unit")
    idle = [
        f"{name} ({role})"
        for name, role in roles.unused
        if role not in evident and not (role == "empty" and rank(name, "index") == 0)
    ]
    if idle:
        yield Note(
            "unused-columns",
            "assumed",
            f"Not modelled: {listing(idle)}.",
            "To choose the variables yourself, give --variables.",
        )
