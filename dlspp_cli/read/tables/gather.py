"""Tables → their rows as numbers, kept by batch."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from dlspp_cli.data.matrix_store import Store, Stored
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.read.codes import may_be_code
from dlspp_cli.read.missing import blank_out, numeric_codes
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.clock import DateEvidence
from dlspp_cli.read.spelling.labels import Labels, step_key
from dlspp_cli.read.spelling.names import fold, match, rank, tidy
from dlspp_cli.read.spelling.numbers import is_number, parse_number
from dlspp_cli.read.steps import carry_forward
from dlspp_cli.read.tables.cells import (
    count_texts,
    map_distinct,
    require_evident_grouping,
    text_at,
    to_numbers,
    to_seconds,
)
from dlspp_cli.read.tables.plan import Plan
from dlspp_cli.read.tables.reuse import Stretches
from dlspp_cli.read.tables.table import Cells, Table
from dlspp_cli.read.tables.units import Units
from dlspp_cli.runtime.errors import DlsppError

Block = Mapping[str, Cells]
#: Writing rows to disk takes as long as parsing them, so they get as much memory as leaves a run under 1 GB.
RESIDENT_BYTES = 2**29


class Gathered:
    """A stored row holds the time (once for each date order), the tag if there is one, the numbers and the labels.

    `pieces[i]` are the places of batch i's rows, in the order of the input.
    """

    def __init__(self, plan: Plan, settings: ReadSettings, input_bytes: int) -> None:
        self.plan, self.settings = plan, settings
        # A small file must not reserve it all. The size is 0 where it is not known.
        self.store = Store(min(RESIDENT_BYTES, 64 * input_bytes or RESIDENT_BYTES) // 8 * 8)
        self.batches, self.tags = Labels(), Labels(fold)
        self.pieces: defaultdict[int, list[Stored]] = defaultdict(list)
        self.levels = defaultdict[str, Labels](lambda: Labels(step_key))
        self.tokens: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.units = Units()
        self.suspects: set[str] = set()
        self.dates = DateEvidence(plan.date or plan.time or "")
        self.rows = self.unassigned = 0
        self._codes = numeric_codes(settings)
        self._homes: dict[int, str] = {}
        self._met: set[str] = set()
        self._last_batch = np.nan

    def add(self, table: Table, blocks: Iterable[Block], label: str) -> None:
        """Take in a table. `label` names its batch if it has no column for that."""
        stretches = Stretches()
        for block in blocks:
            if rows := len(next(iter(block.values()))):
                batch = self._batch_codes(block, rows, table, label)
                if not (self.plan.time or self.plan.tag):
                    stretches.add(batch, self.batches.texts, table.source)
                self.keep(np.stack(self._columns(block, table), axis=1), batch, table.source)
                self.rows += rows

    def _batch_codes(self, block: Block, rows: int, table: Table, label: str) -> Floats:
        plan, length = self.plan, self.settings.batch_length
        if plan.batch and match(plan.batch, table.names):
            codes = map_distinct(block[plan.batch], self.batches.code)
            if plan.batch_once:  # as in merged cells
                codes = carry_forward(np.append(self._last_batch, codes))[1:]
                self._last_batch = codes[-1]
            return codes
        if not length:
            return np.full(rows, self.batches.code(label))
        numbers = (self.rows + np.arange(rows)) // length
        for number in range(numbers[0], numbers[-1] + 1):
            self.batches.code(str(number + 1))
        return numbers.astype(np.float64)

    def _columns(self, block: Block, table: Table) -> list[Floats]:
        plan, edges = self.plan, {}

        def numbers(name: str) -> Floats:
            unit, certain = plan.units.get(name, ""), self.settings.decimal is not None
            values = to_numbers(block[name], name, table.decimal, unit, certain)
            if table.decimal == "," and not certain:
                require_evident_grouping(block[name], values, name)
            edges[name] = _edges(values)  # they show infinities too, so a clean column needs no other pass
            if self._codes or not all(map(math.isfinite, edges[name])):
                values = blank_out(values, self._codes)
                edges[name] = _edges(values)
            return values

        times = self._stamps(block) if plan.orders else [numbers(plan.time)] if plan.time else []
        values = [numbers(name) for name in plan.numbers]
        tags = [map_distinct(block[plan.tag], self.tags.code)] if plan.tag else []
        if tags:
            values = [self._readings(block, tags[0], values[0].copy(), table)]
            edges |= {tag: _edges(values[0][tags[0] == code]) for code, tag in enumerate(self.tags.texts)}
        else:
            for name, column in zip(plan.numbers, values, strict=True):
                self._count_tokens(name, block[name], np.isnan(column), table)
        names = list(edges)
        self.suspects.update(names[place] for place in np.nonzero(may_be_code(np.array([*edges.values()])))[0])
        for place, name in enumerate(plan.numbers):
            if name in plan.flags:
                values[place] = np.where(_flagged_bad(block[plan.flags[name]]), np.nan, values[place])
        labels = [map_distinct(block[name], self.levels[name].code) for name in plan.labels]
        return times + tags + values + labels

    def _stamps(self, block: Block) -> list[Floats]:
        plan = self.plan
        dated = block[plan.date or plan.time or ""]
        readings = to_seconds(dated, plan.orders)
        if len(readings) == 2 and readings[0] is not readings[1]:
            self.dates.add(readings[0], readings[1], lambda row: text_at(dated, row))
        clock = to_seconds(block[plan.time], ["dmy"])[0] if plan.date and plan.time else 0.0
        return [reading + clock for reading in readings]

    def _readings(self, block: Block, tags: Floats, values: Floats, table: Table) -> Floats:
        """A tall table's values. Those of a tag that is the step or the batch may be words."""
        cells, gaps = block[self.plan.numbers[0]], np.isnan(values)
        spellings = Labels()
        units = map_distinct(block[self.plan.unit], spellings.code) if self.plan.unit else None
        for code, tag in enumerate(self.tags.texts):
            own = tags == code
            for unit in () if units is None else np.unique(units[own & ~gaps & ~np.isnan(units)]):
                self.units.add(tag, spellings.texts[int(unit)].strip("-"), table.source)
            if tag not in self._met:
                self._met.add(tag)
                step = match(self.settings.step, [tag]) if self.settings.step else rank(tag, "step") == 0
                if step and gaps[own].mean() > 0.5:
                    self.levels[tag] = Labels(step_key)
                if self.plan.batch_tag and match(self.plan.batch_tag, [tag]):
                    self.levels[tag] = Labels(lambda text: "" if fold(text).startswith("bad") else tidy(text))
            if tag in self.levels:
                values[own] = map_distinct(cells, self.levels[tag].code, own)
            else:
                self._count_tokens(tag, cells, gaps & own, table)
        return values

    def _count_tokens(self, name: str, cells: Cells, gaps: Mask, table: Table) -> None:
        if not gaps.any():
            return
        found = count_texts(cells, gaps)
        if other := next(
            (text for text in found if text != name and text in table.names and not is_number(text)), None
        ):
            raise DlsppError(
                f"In {table.source}, the name {other} stands in the column {name}: a second table has other columns.",
                "Give each table as a file of its own.",
            )
        if len(self.tokens[name]) < 1000:
            self.tokens[name] += found

    def keep(self, rows: Floats, batch: Floats, source: str = "") -> None:
        """Store rows under the codes of their batches."""
        if np.isnan(batch).any():
            known = ~np.isnan(batch)
            self.unassigned += int((~known & ~np.isnan(rows).all(axis=1)).sum())
            rows, batch = rows[known], batch[known]
        if (np.diff(batch) < 0).any():
            order = np.argsort(batch, kind="stable")
            rows, batch = rows[order], batch[order]
        if not len(rows):
            return
        stored = self.store.put(rows)
        starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(batch)], strict=True):
            code = int(batch[start])
            self.pieces[code].append(stored.part(start, stop))
            if self._homes.setdefault(code, source) != source and not self.plan.time:
                raise DlsppError(
                    f"Batch {self.batches.texts[code]} is both in {self._homes[code]} and in {source}, and no "
                    "time column puts its rows in order.",
                    f"If each is a batch of its own, add --ignore '{self.plan.batch}'.",
                )


def _edges(values: Floats) -> tuple[float, float]:
    """The least and the greatest; NaN if there are none."""
    return (np.fmin.reduce(values), np.fmax.reduce(values)) if len(values) else (np.nan, np.nan)


def _flagged_bad(flags: Cells) -> Mask:
    """'Bad', or an OPC code below 64 among the codes for good, which start at 192."""
    codes = map_distinct(flags, lambda text: -1.0 if fold(text).startswith("bad") else parse_number(text))
    return (codes < 64) if (codes >= 192).any() else (codes == -1)


def by_name(names: Sequence[str], table: Table) -> dict[str, int]:
    """Where a table has the columns `names`."""
    places = {name: place for place, name in enumerate(table.names)}
    found = {name: name if name in places else match(name, [n for n in places if n not in names]) for name in names}
    return {name: places[own] for name, own in found.items() if own}
