"""A file or sheet for each sensor, each with its own times. Together they are one tall table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dlspp_cli.read.convert.cells import as_arrow
from dlspp_cli.read.spelling.names import distinct, named
from dlspp_cli.read.tables.table import Cells, Table
from dlspp_cli.read.tables.vessels import as_one_kind


def by_sensor(tables: Sequence[Table], asked: bool) -> Sequence[Table]:
    """The tables as tall ones, if they share their time column and no variable, and are not vessels.

    Where all have the same two columns, only the user can say that their labels are variables, and must have `asked`.
    """
    keys = [name for name in tables[0].names if all(name in table.names for table in tables)]
    own = [name for table in tables for name in table.names if name not in keys]
    fewest = min(len(table.names) for table in tables) - len(keys)
    if asked and len(keys) == 2 and not own:
        keys = named(keys, "time")[:1] or keys[:1]
    elif not named(keys, "time") or len(own) != len(set(own)) or not fewest:
        return tables
    elif fewest > 1 and len({table.names for table in as_one_kind(tables)}) == 1:
        return as_one_kind(tables)
    elif len(keys) > len({*named(keys, "time"), *named(keys, "batch")}):
        return tables
    names = distinct([*keys, "tag", "value"])
    label = tables[0].file or "log"
    tall = [replace(table, names=names, units=("",) * len(names), label=label, file=label) for table in tables]
    return [
        replace(new, headed=True, blocks=partial(_tall, old, keys, bool(own)))
        for old, new in zip(tables, tall, strict=True)
    ]


def _tall(table: Table, keys: Sequence[str], by_column: bool) -> Iterator[list[Cells]]:
    for block in table.blocks():
        columns = dict(zip(table.names, block, strict=True))
        for name in (name for name in table.names if name not in keys):
            tags = as_arrow([name if by_column else table.label] * len(columns[name]))
            yield [*(columns[key] for key in keys), tags, columns[name]]
