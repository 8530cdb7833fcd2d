"""Tables → batches. Several files or sheets are read as one long table, their columns matched by name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from dlspp_cli.batches import Batch, Batches, Roles
from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import Note, counted, listing
from dlspp_cli.parallel import ahead
from dlspp_cli.read.cells import empty_cells
from dlspp_cli.read.finish import Found, no_variables
from dlspp_cli.read.gather import Block, Gathered, by_name
from dlspp_cli.read.names import fold, match
from dlspp_cli.read.plan import Plan, plan_columns
from dlspp_cli.read.sample import Sample
from dlspp_cli.read.table import Table
from dlspp_cli.read.tidy import Tidier
from dlspp_cli.settings import ReadSettings
from dlspp_cli.store import Store, Stored

_LARGE_BYTES = 2**24


def read_tables(
    tables: Sequence[Table], skipped: Sequence[str], settings: ReadSettings, series: bool, causal: bool = False
) -> Found:
    """The batches in `tables`. `skipped` names the files and sheets beside them that hold none."""
    tables, others = _alike(tables)
    names = _all_names(tables)
    largest = max(tables, key=lambda table: table.size)  # a batch that was cut short would show too little
    blocks = _blocks(largest, names)
    first = next((block for block in blocks if len(block[names[0]])), None)
    if first is None:
        raise DlsppError(f"{largest.source} has no rows of data.", "Export the data again.")
    plan = plan_columns(Sample(first, largest.decimal), settings, largest.headed, len(tables) == 1, series)
    if not plan.numbers:
        raise no_variables(names)
    gathered = Gathered(plan, settings)
    labels = Counter(table.label for table in tables)
    for table in tables:
        _require_keys(table, plan)
        own = chain([first], blocks) if table is largest else _blocks(table, names)
        gathered.add(table, own, table.label if labels[table.label] == 1 else table.source)
    notes = [note for table in tables for note in table.notes]
    if left_out := [*skipped, *others]:
        message = f"Left out what does not hold the same table as the rest: {listing(left_out)}."
        notes.append(Note("other-tables", "changed", message, "Name a file directly, or a sheet with --sheet."))
    units = {name: unit for table in tables for name, unit in zip(table.names, table.units, strict=True) if unit}
    batches, empty = _batches(gathered, plan.units | units, largest.source, causal)
    layout = "tall table" if plan.tag else "long table" if len(batches) > len(tables) else "table"
    layout = layout if len(tables) == 1 else counted(len(tables), layout)
    batches = replace(batches, layout=layout, notes=(*dict.fromkeys(notes), *batches.notes))
    levels = {name: gathered.levels[name].texts for name in (*empty, *gathered.levels)}
    return Found(batches, largest.headed, levels, gathered.tokens)


def _alike(tables: Sequence[Table]) -> tuple[list[Table], list[str]]:
    """The tables that share most columns with the main ones, and the names of the rest, such as a summary sheet."""
    sizes: Counter[frozenset[str]] = Counter()
    columns = [frozenset(map(fold, table.names)) for table in tables]
    for table, names in zip(tables, columns, strict=True):
        sizes[names] += table.size
    main = sizes.most_common(1)[0][0]
    model = tables[columns.index(main)]
    kept, others = [], []
    for table, names in zip(tables, columns, strict=True):
        if names == main or (2 * len(names & main) > len(names | main) and table.headed):
            kept.append(table)
        elif table.optional:
            others.append(table.source)
        else:
            raise DlsppError(
                f"{table.source} has other columns ({listing(table.names)}) "
                f"than {model.source} ({listing(model.names)}).",
                "Give only tables of the same variables.",
            )
    return kept, others


def _all_names(tables: Sequence[Table]) -> list[str]:
    names = list(tables[0].names)
    for table in tables[1:]:
        known = set(by_name(names, table).values())
        names += [name for place, name in enumerate(table.names) if place not in known]
    return names


def _blocks(table: Table, names: Sequence[str]) -> Iterator[Block]:
    places = by_name(names, table)
    for columns in ahead(table.blocks()) if table.size > _LARGE_BYTES else table.blocks():
        yield {name: columns[places[name]] if name in places else empty_cells(len(columns[0])) for name in names}


def _require_keys(table: Table, plan: Plan) -> None:
    for name in filter(None, (plan.time, plan.date, plan.tag)):
        if not match(name, table.names):
            raise DlsppError(
                f"{table.source} lacks the column {name}.", f"Add it, or leave it out with --ignore '{name}'."
            )


def _batches(gathered: Gathered, units: dict[str, str], source: str, causal: bool) -> tuple[Batches, list[str]]:
    """The tidied batches, and the columns that turned out to hold no numbers."""
    plan = gathered.plan
    order = plan.orders[0] if len(plan.orders) == 1 else gathered.dates.order()
    roles = _roles(plan, order)
    variables = (*(gathered.tags.texts if plan.tag else plan.numbers), *plan.labels)
    tidier = Tidier(roles, len(plan.labels), len(gathered.tags.texts), causal)
    clocks = len(plan.orders) or int(plan.time is not None)
    store, timed = Store(), int(clocks > 0)
    kept: dict[str, Stored] = {}
    seen, complete = np.zeros(len(variables), bool), True
    for code, pieces in sorted(gathered.pieces.items()):
        name, rows = gathered.batches.texts[code], gathered.store.get(*pieces)
        time = rows[:, plan.orders.index(order) if order else 0] if clocks else None
        time, values = tidier.tidy(name, time, rows[:, clocks:])
        if len(values):
            kept[name] = store.put(values if time is None else np.column_stack([time, values]))
            known = np.isfinite(values)
            seen, complete = seen | known.any(axis=0), complete and bool(known.all())
    _require_rows(gathered, kept, source)
    names, places = tuple(kept), list(kept.values())

    def load(index: int) -> Batch:
        rows = store.get(places[index])
        return Batch(names[index], rows[:, timed:], rows[:, 0] if timed else None)

    notes = [*_key_notes(gathered, order), *tidier.notes()]
    all_units = tuple((gathered.units if plan.tag else units).get(name, "") for name in variables)
    lengths = tuple(place.rows for place in places)
    empty = [name for name, some in zip(variables, seen, strict=True) if not some]
    return Batches(names, variables, all_units, lengths, load, roles, notes=tuple(notes), complete=complete), empty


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


def _require_rows(gathered: Gathered, kept: dict[str, Stored], source: str) -> None:
    plan, length = gathered.plan, gathered.settings.batch_length
    if not kept or (plan.tag and not gathered.tags.texts):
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
