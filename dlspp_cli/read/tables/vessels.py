"""A table for each vessel, whose columns are named after it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dlspp_cli.read.spelling.names import distinct, tidy
from dlspp_cli.read.tables.table import Table


def as_one_kind(tables: Sequence[Table]) -> list[Table]:
    """Tables whose names differ only by their vessel, as V1.heat and V2.heat do, get the names without it."""

    def parts(table: Table) -> list[list[str]]:
        return [re.findall(r"[^\W\d_]+|\d+|.", name) for name in table.names]

    def outline(table: Table) -> tuple[tuple[str, ...], ...]:
        own = re.findall(r"[^\W\d_]+", table.label)
        return tuple(tuple("#" if one.isdigit() or one in own else one for one in name) for name in parts(table))

    kinds: dict[object, list[int]] = {}
    for place, table in enumerate(tables):
        kinds.setdefault(outline(table), []).append(place)
    renamed = list(tables)
    for places in kinds.values():
        columns = zip(*(parts(tables[place]) for place in places), strict=True)
        shared = ["".join(one[0] for one in zip(*names, strict=True) if len(set(one)) == 1) for names in columns]
        names = tuple(tidy(name).replace(" .", ".").strip("._- ") for name in shared)
        if len(places) > 1 and names == distinct(names):
            for place in places:
                renamed[place] = replace(tables[place], names=names)
    return renamed
