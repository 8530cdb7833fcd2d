"""Tables → batches. Several files or sheets are read as one long table, their columns matched by name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.finish import Found, no_variables
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import match, words
from dlspp_cli.read.tables.assemble import assemble
from dlspp_cli.read.tables.cells import empty_cells, is_numeric
from dlspp_cli.read.tables.gather import Block, Gathered, by_name
from dlspp_cli.read.tables.plan import Plan, plan_columns
from dlspp_cli.read.tables.sample import Sample
from dlspp_cli.read.tables.table import Table
from dlspp_cli.read.tables.transposed import is_transposed, transposed
from dlspp_cli.read.tables.units import Units, require_same_brackets
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing


def read_tables(
    tables: Sequence[Table], skipped: Sequence[str], settings: ReadSettings, series: bool, trained: Roles | None = None
) -> Found:
    """The batches in `tables`. `skipped` names the files and sheets beside them that hold none.

    `trained` are the roles in a model, if the batches are to be watched by one.
    """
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
    gathered = Gathered(plan, settings, sum(table.size for table in tables))
    tentative = trained and plan.tag and not (plan.batch or settings.batch)
    if trained and tentative:
        plan.batch_tag = trained.batch
    numbers = [*plan.numbers, plan.time] if plan.time and not plan.orders else plan.numbers
    plain = [name for name in numbers if is_numeric(first[name][:1000])]
    labels = Counter(table.label for table in tables)
    for table in tables:
        _require_keys(table, plan)
        if table.decimal != ",":
            table.numeric.update(by_name(plain, table).values())
        own = chain([first], blocks) if table is largest else _blocks(table, names)
        gathered.add(table, own, table.label if labels[table.label] == 1 else table.source)
    if tentative and not match(plan.batch_tag or "", gathered.tags.texts):
        plan.batch_tag = None
    notes = [*_table_notes(tables), *plan.notes]
    if left_out := [*skipped, *others]:
        message = f"Left out what does not hold the same table as the rest: {listing(left_out)}."
        notes.append(Note("other-tables", "changed", message, "Name a file directly, or a sheet with --sheet."))
    batches, empty = assemble(gathered, largest.source, causal=trained is not None)
    layout = "tall table" if plan.tag else "long table" if len(batches) > len(tables) else "table"
    layout = layout if len(tables) == 1 else counted(len(tables), layout)
    batches = replace(batches, layout=layout, notes=(*dict.fromkeys(notes), *batches.notes))
    one_each = len(batches) == len(tables) > 1 and not (plan.batch or plan.tag or plan.labels or settings.batch)
    if one_each and largest.headed and is_transposed(batches):
        return Found(transposed(batches, [next(filter(None, table.units[1:]), "") for table in tables]))
    stated = _stated_units(tables, [*plan.numbers, *filter(None, [plan.time])])
    units = zip(batches.variables, batches.units, strict=True)
    batches = replace(batches, units=tuple(stated.get(name, unit) for name, unit in units))
    levels = {name: gathered.levels[name].texts for name in (*empty, *gathered.levels)}
    return Found(batches, largest.headed, levels, gathered.tokens, gathered.suspects)


def _table_notes(tables: Sequence[Table]) -> Iterator[Note]:
    """The footers of all tables make one note, as a folder may have hundreds."""
    yield from (note for table in tables for note in table.notes)
    if footers := {table.source: table.footer for table in tables if table.footer}:
        lines, example = counted(sum(map(len, footers.values())), "line"), next(iter(footers.values()))[0]
        message = f"Left out {lines} below the table in {listing(footers, 3)}, such as '{example[:40]}'."
        yield Note("footer", "changed", message)


def _stated_units(tables: Sequence[Table], names: Sequence[str]) -> dict[str, str]:
    require_same_brackets(tables)
    units = Units()
    for table in tables:
        for name, place in by_name(names, table).items():
            units.add(name, table.units[place], table.source)
    return units.stated


def _alike(tables: Sequence[Table]) -> tuple[list[Table], list[str]]:
    """The tables that share most columns with the main ones, and the names of the rest, such as a summary sheet."""
    sizes: Counter[frozenset[str]] = Counter()
    columns = [frozenset(map(words, table.names)) for table in tables]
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
    for columns in table.blocks():
        yield {name: columns[places[name]] if name in places else empty_cells(len(columns[0])) for name in names}


def _require_keys(table: Table, plan: Plan) -> None:
    for name in filter(None, (plan.time, plan.date, plan.tag)):
        if not match(name, table.names):
            raise DlsppError(
                f"{table.source} lacks the column {name}.", f"Add it, or leave it out with --ignore '{name}'."
            )
