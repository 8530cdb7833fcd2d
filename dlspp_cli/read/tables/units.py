"""A variable has one unit throughout the input."""

import re
from collections.abc import Sequence

from dlspp_cli.read.spelling.names import same_unit, words
from dlspp_cli.read.tables.table import Table
from dlspp_cli.runtime.errors import DlsppError


class Units:
    """`stated` has the first unit that is given for each name."""

    def __init__(self) -> None:
        self.stated: dict[str, str] = {}
        self._places: dict[str, str] = {}

    def add(self, name: str, unit: str, place: str) -> None:
        if not unit:
            return
        known, home = self.stated.setdefault(name, unit), self._places.setdefault(name, place)
        if not same_unit(known, unit):
            both = f"and in {unit} in {place}" if home == place else f"in {home}, but in {unit} in {place}"
            raise DlsppError(
                f"{name} is in {known} {both}.", f"Convert it to one unit, or if the two are the same, write {known}."
            )


def require_same_brackets(tables: Sequence[Table]) -> None:
    """'Temp [°C]' in one table and 'Temp [°F]' in another would pass for two variables with gaps."""
    headers: dict[tuple[str, ...], str] = {}
    for table in tables:
        headers.setdefault(table.names, table.source)
    if len(headers) == 1:
        return
    units, together = Units(), set[str]()
    for bare in ([*map(words, names)] for names in headers):
        together |= {name for name in bare if bare.count(name) > 1}  # as are 'Flow (A)' and 'Flow (B)'
    for names, source in headers.items():
        for name in names:
            if words(name) not in together and (parts := re.fullmatch(r"(.*?\S)\s*[(\[](.*)[)\]]", name)):
                units.add(parts[1], parts[2], source)
