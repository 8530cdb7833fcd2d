"""Tables → batches. Several files or sheets are read as one long table, their columns matched by name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain

from dlspp_cli.data.batches import Batches
from dlspp_cli.read.convert.cells import as_arrow, empty_cells, is_numeric
from dlspp_cli.read.convert.converter import Converter
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.finish import Found, no_variables
from dlspp_cli.read.infer.columns import Occasion, infer_layout
from dlspp_cli.read.infer.sample import Sample, find_spelling
from dlspp_cli.read.layout import Layout
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.spelling.names import match, words
from dlspp_cli.read.tables.assemble import assemble
from dlspp_cli.read.tables.gather import Gathered
from dlspp_cli.read.tables.sensors import by_sensor
from dlspp_cli.read.tables.table import Block, Table
from dlspp_cli.read.tables.tall import divide_by_tag
from dlspp_cli.read.tables.transposed import is_transposed, require_evident_axes, transposed
from dlspp_cli.read.tables.units import Units, require_same_brackets
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing


def read_tables(
    tables: Sequence[Table], skipped: Sequence[str], settings: Given, series: bool, expected: Expected | None
) -> Found:
    """The batches in `tables`. `skipped` names the files and sheets beside them that hold none."""
    if not (settings.axes or settings.batch):
        require_evident_axes(tables)
    tables, others = _alike(by_sensor(tables, (settings.axes or "").lower() == "vtb"))
    names = _all_names(tables)
    largest = max(tables, key=lambda table: table.size)  # a batch that was cut short would show too little
    blocks = _blocks(largest, names)
    if (first := next(blocks, None)) is None:
        raise DlsppError(f"{largest.source} has no rows of data.", "Name its header with --header-row.")
    sample = Sample(first, largest.dialect.decimal, lambda: (one for table in tables for one in _blocks(table, names)))
    layout = infer_layout(sample, settings, Occasion(largest.headed, len(tables) == 1, series, expected))
    if not layout.numbers:
        raise no_variables(names)
    roles = layout.roles
    trained_tag = expected.roles.batch if expected and roles.tag and not (roles.batch or settings.batch) else None
    converter = Converter(replace(layout, batch_tag=layout.batch_tag or trained_tag), settings)
    gathered = Gathered(converter, settings.batch_length, sum(table.size for table in tables))
    _gather(gathered, tables, names, largest, chain([first], blocks), first)
    if batch_tag := layout.batch_tag or (trained_tag and match(trained_tag, converter.tags.texts)):
        roles = replace(roles, batch=divide_by_tag(gathered, batch_tag))
    batches, empty = assemble(gathered, roles, settings, expected, series)
    batches = _described(batches, tables, layout, [*skipped, *others])
    one_each = len(batches) == len(tables) > 1 and not (roles.batch or roles.tag or layout.labels or settings.batch)
    if (settings.axes or "btv").lower() not in ("btv", "tv", "vtb"):
        raise DlsppError(
            f"--axes {settings.axes} needs tables of bare numbers.", "For a header, give --axes vtb or none."
        )
    if one_each and (is_transposed(batches, largest.headed) if not settings.axes else settings.axes.lower() == "vtb"):
        return Found(transposed(batches, [next(filter(None, table.units[1:]), "") for table in tables]))
    levels: dict[str, list[str]] = {name: [] for name in empty} | {
        name: labels.texts for name, labels in converter.levels.items()
    }
    return Found(batches, largest.headed, levels, converter.tokens, gathered.suspects)


def _gather(
    gathered: Gathered,
    tables: Sequence[Table],
    names: Sequence[str],
    largest: Table,
    begun: Iterator[Block],
    first: Block,
) -> None:
    """Convert every table. The blocks of the `largest` have `begun` with `first`, which gave the layout."""
    layout = gathered.converter.layout
    roles, spellings = layout.roles, {largest.dialect.decimal: layout.spellings}
    numbers = layout.numbers if roles.in_seconds else layout.spellings
    plain = [name for name in numbers if is_numeric(as_arrow(first[name][:1000]))]
    for table, label in zip(tables, _labels(tables), strict=True):
        for name in filter(None, (roles.time, roles.date, roles.tag)):
            if not match(name, table.names):
                raise DlsppError(f"{table.source} lacks the column {name}.", f"Leave it out with --ignore '{name}'.")
        mark = table.dialect.decimal or largest.dialect.decimal
        if mark != "," and not roles.tag:
            table.numeric.update(by_name(plain, table).values())
        blocks = begun if table is largest else _blocks(table, names)
        if mark not in spellings and (own := next(blocks, None)):
            blocks = chain([own], blocks)
            spellings[mark] = {name: find_spelling(name, own[name], mark, False) for name in layout.spellings}
        gathered.add(table, blocks, label, spellings.get(mark, layout.spellings))


def _labels(tables: Sequence[Table]) -> Iterator[str]:
    """What names each table's batch. The tables of one file share a batch if they share a title."""
    counts = Counter(table.label for table in tables)
    titles = Counter(file for file, _ in {(table.file, table.label) for table in tables})
    for table in tables:
        if table.file is None:
            yield table.label if counts[table.label] == 1 else table.source
        elif titles[table.file] == 1:
            yield table.file
        else:
            yield table.label if len(titles) == 1 else f"{table.file}/{table.label}"


def _described(batches: Batches, tables: Sequence[Table], layout: Layout, left_out: Sequence[str]) -> Batches:
    """With the shape of the input, its units, and what was assumed."""
    roles = batches.roles
    shape = "tall table" if roles.tag else "long table" if len(batches) > len(tables) else "table"
    shape = "continuous log" if roles.cuts else shape if len(tables) == 1 else counted(len(tables), shape)
    stated = _stated_units(tables, list(layout.spellings))
    units = tuple(stated.get(name, unit) for name, unit in zip(batches.variables, batches.units, strict=True))
    notes = (*dict.fromkeys(_table_notes(tables, left_out)), *layout.notes, *batches.notes)
    dialects = [asdict(table.dialect) for table in tables]
    description = {key: value for key, value in dialects[0].items() if all(one[key] == value for one in dialects)}
    # A mark that is named is certain, and so is named only where every column keeps to it.
    commas = description.get("decimal") == "," and all(one.mark == "," for one in layout.spellings.values())
    description |= {"decimal": "comma" if commas else None, "flags": layout.flags}
    description["separator"] = {"\t": "tab", " ": "blanks"}.get(mark := description.get("separator", ""), mark) or None
    return replace(batches, layout=shape, units=units, notes=notes, description=description)


def _table_notes(tables: Sequence[Table], left_out: Sequence[str]) -> Iterator[Note]:
    """The odd lines of all tables make one note, as a folder may have hundreds."""
    for table in tables:
        if table.dialect.encoding not in (None, "ascii", "utf-8", "utf-8-sig"):
            yield Note(
                "encoding",
                "assumed",
                f"Read the text as {table.dialect.encoding}.",
                "If that is wrong, give --encoding.",
            )
        if table.titles:
            message = f"Skipped {counted(table.titles, 'line')} above the table."
            yield Note(
                "title-rows", "assumed", message, "If the column names are on another line, give it as --header-row."
            )
    if odd := {table.source: list(table.left_out.values()) for table in tables if table.left_out}:
        lines, example = counted(sum(map(len, odd.values())), "line"), next(iter(odd.values()))[0]
        message = f"Left out {lines} within or below the table in {listing(odd, 3)}, such as '{example[:40]}'."
        yield Note("footer", "changed", message)
    if left_out:
        message = f"Left out what does not hold the same table as the rest: {listing(left_out)}."
        yield Note("other-tables", "changed", message, "Name a file directly, or a sheet with --sheet.")


def by_name(names: Sequence[str], table: Table) -> dict[str, int]:
    """Where a table has the columns `names`."""
    places = {name: place for place, name in enumerate(table.names)}
    found = {name: name if name in places else match(name, [n for n in places if n not in names]) for name in names}
    return {name: places[own] for name, own in found.items() if own}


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
        summary = table.file and not table.size
        if names == main or (2 * len(names & main) > len(names | main) and table.headed and not summary):
            kept.append(table)
        elif table.optional:
            others.append(table.source)
        else:
            raise DlsppError(
                f"{table.source} has other columns ({listing(table.names)}) "
                f"than {model.source} ({listing(model.names)}).",
                "Give only tables of the same variables.",
            )
    if 2 * sum(table.size for table in kept) < sum(table.size for table in tables if not table.file):
        raise DlsppError(
            f"Most of the data has other columns than {model.source}, as in {listing(others, 3)}.",
            "Name the files that belong together, or one sheet with --sheet.",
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
    for columns in (columns for columns in table.blocks() if len(columns[0])):
        yield {name: columns[places[name]] if name in places else empty_cells(len(columns[0])) for name in names}
