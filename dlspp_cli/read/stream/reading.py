"""The rows below one header of a stream → the model's variables and steps, by the converter that files use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.convert.converter import Converter
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.infer.columns import Occasion, infer_layout
from dlspp_cli.read.infer.sample import Sample
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.logs.condition import comparisons
from dlspp_cli.read.logs.cutter import Cutter
from dlspp_cli.read.spelling.labels import number_label, step_numbers
from dlspp_cli.read.spelling.names import match, require
from dlspp_cli.read.stream.heading import Heading
from dlspp_cli.read.stream.series import Log, Rows, Series
from dlspp_cli.read.tables.table import Block
from dlspp_cli.read.text.dialect import find_decimal

#: The layout is inferred from at most this many rows.
SAMPLE_ROWS = 200


class Reading:
    """The layout is inferred from `rows`. The converter of the reading `before` goes on, with its names of batches.

    `columns` are those of the converted values, `held` those that hold their value, and `absent` the model's
    variables that have none.
    """

    def __init__(
        self,
        heading: Heading,
        units: Sequence[str],
        rows: Sequence[Sequence[str]],
        expected: Expected,
        given: Given,
        before: "Reading | None",
    ) -> None:
        names, self._expected = heading.names, expected
        self._names, settings = names, expected.settings(given, names)
        ignored = [require(name, names, "column", "--ignore") for name in settings.ignore]
        sample = Sample(self.block(rows), find_decimal(rows, heading.separator, settings.decimal))
        # The first rows cannot show whether a name is written only once.
        layout = replace(
            infer_layout(sample, settings, Occasion(bool(heading.line), expected=expected)), batch_once=True
        )
        self.roles = roles = expected.cut_at_first_step(layout.roles, settings)
        self._only_by_recipe = not layout.roles.cuts
        self.converter: Converter = before.converter if before else Converter(layout, settings)
        self.converter.adopt(layout)
        self.columns = [*layout.numbers, *layout.labels]
        expected.require_steps(roles.step)
        candidates = [name for name in layout.numbers if name not in (roles.step, *ignored)]
        stated = dict(zip(names, units, strict=False))
        own_units = [stated.get(name) or layout.spellings[name].unit for name in candidates]
        places, self.notes = expected.columns(candidates, own_units)
        self.absent = [variable for variable, place in enumerate(places) if place is None]
        self._places = np.array([0 if place is None else self.columns.index(candidates[place]) for place in places])
        self.step = self.columns.index(roles.step) if roles.step in self.columns else None
        rare = [match(name, self.columns) for name in settings.rare or () if settings.sparse != "missing"]
        self.held = {name: self.columns.index(name) for name in (*rare, roles.step) if name in self.columns}
        self.on_clock = expected.shares_clock(roles.time, roles.in_seconds)
        compared = comparisons(roles.batch_when, roles.batch_start)
        self._compared = [require(one.column, self.columns, "column", "--batch-when") for one in compared]
        self._step_number = lru_cache(256)(self._number_of)

    def block(self, rows: Sequence[Sequence[str]]) -> Block:
        return dict(zip(self._names, map(list, zip(*rows, strict=True)), strict=True))

    def start(self, name: str) -> Series:
        """Rows that are cut only because the recipe may start over keep their name until it does."""
        if not self.roles.cuts:
            return Series(self.roles, None)
        levels = {column: labels.texts for column, labels in self.converter.levels.items()}
        cutter = Cutter(self.roles, self._compared, levels)
        return Series(self.roles, Log(name, self.roles, cutter, self._only_by_recipe))

    def compared(self, values: Floats) -> Floats:
        """The columns by which a log is cut."""
        return values[:, [self.columns.index(name) for name in self._compared]]

    def modelled(self, rows: Rows) -> Rows:
        """The rows with the model's variables, followed by the number of the step if it has any."""
        values = rows.values.take(self._places, axis=1)
        values[np.isinf(values)] = np.nan
        values[:, self.absent] = np.nan
        if self._expected.steps:
            values = np.column_stack([values, list(map(self._step_number, rows.values[:, self.step].tolist()))])
        return Rows(rows.lines, rows.time, values)

    def piece(self, name: str, parts: Sequence[Rows]) -> Batch:
        """From `modelled` rows."""
        _, time, values = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        steps = values[:, -1].astype(np.intp) if self._expected.steps else None
        return Batch(name, np.ascontiguousarray(values[:, : len(self._places)]), time if self.on_clock else None, steps)

    def _number_of(self, level: float) -> int:
        """Until a step is logged, it is the first."""
        if not np.isfinite(level):
            return 0
        labels = self.converter.levels.get(self.roles.step or "")
        return int(step_numbers([labels.texts[int(level)] if labels else number_label(level)], self._expected.steps)[0])
