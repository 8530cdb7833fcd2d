"""The converted rows of tables, kept by batch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from dlspp_cli.data.matrix_store import Store, Stored
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.codes import may_be_code
from dlspp_cli.read.convert.converter import Converter
from dlspp_cli.read.spelling.names import match
from dlspp_cli.read.spelling.numbers import Spelling
from dlspp_cli.read.tables.reuse import Stretches
from dlspp_cli.read.tables.table import Block, Table
from dlspp_cli.runtime.errors import DlsppError

#: Writing rows to disk takes as long as parsing them, so they get as much memory as leaves a run under 1 GB.
RESIDENT_BYTES = 2**29


class Gathered:
    """`pieces[i]` are the places of batch i's rows, in the order of the input.

    `suspects` are the columns that may hold a code for a missing value; None where that is not known.
    """

    def __init__(self, converter: Converter, batch_length: int | None, input_bytes: int) -> None:
        self.converter, self.roles, self._length = converter, converter.layout.roles, batch_length
        # A small file must not reserve it all. The size is 0 where it is not known.
        self.store = Store(min(RESIDENT_BYTES, 64 * input_bytes or RESIDENT_BYTES) // 8 * 8)
        self.batches = converter.batches
        self.pieces: defaultdict[int, list[Stored]] = defaultdict(list)
        self.suspects: set[str] | None = None if self.roles.tag else set()
        self.rows = self.unassigned = 0
        self._homes: dict[int, str] = {}

    def add(self, table: Table, blocks: Iterable[Block], label: str, spellings: Mapping[str, Spelling]) -> None:
        """Take in a table. `label` names its batch if it has no column for that."""
        stretches = Stretches()
        for block in blocks:
            columns = self.converter.convert(block, table.source, spellings)
            batch = self._batch_codes(block, columns.shape[1], table, label)
            if not (self.roles.time or self.roles.tag):
                stretches.add(batch, self.batches.texts, table.source)
            if self.suspects is not None:
                self.suspects.update(self._suspects(columns[bool(self.roles.time) :]))
            self.keep(columns.T, batch, table.file or table.source)
            self.rows += len(batch)

    def keep(self, rows: Floats, batch: Floats, source: str = "") -> None:
        """Store rows under the codes of their batches."""
        if np.isnan(batch).any():
            known = ~np.isnan(batch)
            self.unassigned += int((~known & np.isfinite(rows).any(axis=1)).sum())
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
            if self._homes.setdefault(code, source) != source and not self.roles.time:
                raise DlsppError(
                    f"Batch {self.batches.texts[code]} is both in {self._homes[code]} and in {source}, and no "
                    "time column puts its rows in order.",
                    f"If each is a batch of its own, add --ignore '{self.roles.batch}'.",
                )

    def _batch_codes(self, block: Block, rows: int, table: Table, label: str) -> Floats:
        if self.roles.batch and match(self.roles.batch, table.names):
            return self.converter.batch_codes(block)
        if not self._length:
            return np.full(rows, self.batches.code(label))
        numbers = (self.rows + np.arange(rows)) // self._length
        for number in range(numbers[0], numbers[-1] + 1):
            self.batches.code(str(number + 1))
        return numbers.astype(np.float64)

    def _suspects(self, columns: Floats) -> list[str]:
        """A code lies beyond the other values, so only the least and the greatest need be looked at."""
        edges = np.array([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)])
        for place in np.flatnonzero(np.isinf(edges[1])):
            edges[1, place] = np.max(columns[place], where=np.isfinite(columns[place]), initial=0)
        found = np.flatnonzero(may_be_code(np.where(np.isfinite(edges), edges, 0)).any(axis=0))
        numbers = self.converter.layout.numbers
        return [numbers[place] for place in found if place < len(numbers)]
