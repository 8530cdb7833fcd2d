"""Gathered rows → batches in time order."""

from collections.abc import Iterator

import numpy as np

from dlspp_cli.data.batches import Batch, Batches, Roles
from dlspp_cli.data.matrix_store import Stored
from dlspp_cli.read.missing import is_complete
from dlspp_cli.read.tables.batch_tag import divide_by_tag
from dlspp_cli.read.tables.gather import Gathered
from dlspp_cli.read.tables.plan import Plan
from dlspp_cli.read.tables.tidy import Tidier
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted


def assemble(gathered: Gathered, source: str, causal: bool) -> tuple[Batches, list[str]]:
    """The batches, and the columns that turned out to hold no numbers."""
    plan, store = gathered.plan, gathered.store
    order = plan.orders[0] if len(plan.orders) == 1 else gathered.dates.order()
    clocks, clock = len(plan.orders) or int(plan.time is not None), plan.orders.index(order) if order else 0
    if plan.batch_tag:
        plan.batch = divide_by_tag(gathered, clocks, clock)
    roles = _roles(plan, order)
    variables = (*(gathered.tags.texts if plan.tag else plan.numbers), *plan.labels)
    tidier = Tidier(roles, len(plan.labels), len(gathered.tags.texts), causal)

    def stored(name: str, pieces: list[Stored]) -> Batch:
        rows = store.get(*pieces)
        return Batch(name, rows[:, clocks:], rows[:, clock] if clocks else None)

    kept: dict[str, list[Stored]] = {}
    seen, complete, pauses = np.zeros(len(variables), bool), True, set()
    for code, pieces in sorted(gathered.pieces.items()):
        raw = stored(gathered.batches.texts[code], pieces)
        time, values = tidier.tidy(raw.name, raw.time, raw.values)
        if not len(values):
            continue
        times = [] if time is None else [time] * clocks
        as_it_was = values is raw.values and time is raw.time and len(pieces) <= 2
        kept[raw.name] = pieces if as_it_was else [store.put(np.column_stack([*times, values]))]
        whole = is_complete(values)
        seen, complete = seen | (whole or np.isfinite(values).any(axis=0)), complete and whole
        pauses.add(len(values) if time is None else hash(np.diff(time).tobytes()))
    _require_rows(gathered, bool(kept), source)
    names = tuple(kept)
    batches = Batches(
        names,
        variables,
        units=tuple((gathered.units.stated if plan.tag else plan.units).get(name, "") for name in variables),
        lengths=tuple(sum(piece.rows for piece in pieces) for pieces in kept.values()),
        load=lambda index: stored(names[index], kept[names[index]]),
        roles=roles,
        notes=(*_key_notes(gathered, order), *tidier.notes()),
        complete=complete,
        one_clock=len(pauses) == 1,
    )
    return batches, [name for name, some in zip(variables, seen, strict=True) if not some]


def _roles(plan: Plan, order: str | None) -> Roles:
    tall = {plan.tag: "tag", plan.numbers[0]: "value", plan.unit: "unit"} if plan.tag else {}
    return Roles(
        batch=plan.batch,
        time=plan.time,
        timestamps=plan.time_kind in ("stamp", "date"),
        time_of_day=plan.time_kind == "clock",
        date=plan.date,
        date_order=order,
        utc_offset=plan.utc_offset,
        unused=tuple((name, role) for name, role in (tall | plan.unused).items() if name),
    )


def _require_rows(gathered: Gathered, any_kept: bool, source: str) -> None:
    plan, length = gathered.plan, gathered.settings.batch_length
    if not any_kept or (plan.tag and not gathered.tags.texts):
        needed = " and a ".join(filter(None, (plan.batch, plan.time, plan.tag)))
        raise DlsppError(f"No row of {source} has a {needed}.", "Name other columns with --batch and --time.")
    if length and not plan.batch and gathered.rows % length:
        raise DlsppError(
            f"The {gathered.rows:,} rows of {source} do not divide into batches of {length:,}.",
            "Correct --batch-length.",
        )


def _key_notes(gathered: Gathered, order: str | None) -> Iterator[Note]:
    if gathered.unassigned:
        message = f"Left out {counted(gathered.unassigned, 'row')} with nothing in {gathered.plan.batch}."
        yield Note("no-batch", "changed", message, "Fill in their batch to keep them.")
    if gathered.plan.batch_once:
        yield Note("batch-once", "assumed", f"A name in {gathered.plan.batch} holds for the empty cells below it.")
    if order and not gathered.settings.date_order:
        first = "day" if order == "dmy" else "month"
        yield Note("date-order", "assumed", f"Dates have the {first} first.", "--date-order says otherwise.")
