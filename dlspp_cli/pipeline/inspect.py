"""How the input was understood, and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.align.fit import align
from dlspp_cli.align.sampling import track, usual_interval
from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.data.batches import Batches
from dlspp_cli.maths.arrays import Mask
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.pipeline.history import in_brief
from dlspp_cli.prepare.gaps import usable_variables
from dlspp_cli.prepare.standardize import CellStatistics, measure_cells
from dlspp_cli.read.codes import split_off_codes
from dlspp_cli.read.steps import few_runs, levels_in_turn, without_step
from dlspp_cli.review.verdicts import judge
from dlspp_cli.review.wild import wild_rows
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing
from dlspp_cli.runtime.shell import typed_option

#: These record what was asked for, or what follows from a problem that has a note of its own.
_NO_PROBLEMS = ("aligned", "excluded", "filled")


@dataclass(frozen=True)
class Inspection:
    """`batches` are as they were read. `aligned` is what the other commands would make of them, if they can."""

    batches: Batches
    aligned: Aligned | None
    columns: dict[str, list[Any]]
    interval: float | None
    even: bool
    notes: tuple[Note, ...]

    @property
    def problems(self) -> list[Note]:
        return [note for note in self.notes if note.level != "assumed" and note.kind not in _NO_PROBLEMS]


def inspect_batches(batches: Batches, settings: AlignSettings) -> Inspection:
    """Look the batches over. What would stop the other commands is one more problem here."""
    batches, codes = split_off_codes(batches)
    aligned, cells, troubles = None, None, []
    try:
        if len(batches) == 1:
            troubles += usable_variables(batches, np.isnan(batches.load(0).values).mean(axis=0))[1]
        aligned = align(batches, settings)
        cells = measure_cells(aligned.cube)
    except DlsppError as error:
        troubles.append(Note("one-batch" if len(batches) == 1 else "unusable", "found", *error.as_typed))
    notes = (aligned or batches).notes
    if aligned and batches.roles.step and not aligned.batches.roles.step:
        batches = without_step(batches)
    ranges = _Ranges(batches)
    found = [*_frozen(batches, ranges), *codes, *_counters(batches), *_totalizers(batches, ranges), *troubles]
    if aligned and cells:
        found += [*_identical(aligned, cells, ranges.constant(batches)), *_outlying(aligned)]
    interval = usual_interval(batches) or _mean_interval(batches)
    even = all(track(batch, interval).is_even for batch in batches)
    return Inspection(batches, aligned, _columns(batches, ranges), interval, even, (*notes, *found))


class _Ranges:
    """`low` and `high` are batches × variables; `missing` counts each variable's gaps."""

    def __init__(self, batches: Batches) -> None:
        rows = [(np.fmin.reduce(v), np.fmax.reduce(v), np.isnan(v).sum(axis=0)) for v in (b.values for b in batches)]
        self.low, self.high, missing = (np.array(column) for column in zip(*rows, strict=True))
        self.missing = missing.sum(axis=0)
        self.least, self.most = np.fmin.reduce(self.low), np.fmax.reduce(self.high)

    def constant(self, batches: Batches) -> list[str]:
        return _those(batches.variables, is_frozen(self.least, self.most))


def _columns(batches: Batches, ranges: _Ranges) -> dict[str, list[Any]]:
    roles = batches.roles
    keys = [(roles.batch, "batch"), (roles.date, "date"), (roles.time, "time"), (roles.step, "step")]
    rows: list[tuple[Any, ...]] = [(name, role, None, None, None, None) for name, role in keys if name]
    low, high = ([None if np.isnan(value) else float(value) for value in edge] for edge in (ranges.least, ranges.most))
    kinds = ["variable"] * len(low)
    rows += zip(batches.variables, kinds, batches.units, ranges.missing.tolist(), low, high, strict=True)
    rows += [(name, role, None, None, None, None) for name, role in roles.unused]
    return dict(
        zip(("column", "role", "unit", "missing", "min", "max"), map(list, zip(*rows, strict=True)), strict=True)
    )


def _mean_interval(batches: Batches) -> float | None:
    clocks = (batch.time for batch in batches) if batches.roles.time else ()
    means = [np.ptp(time) / (len(time) - 1) for time in clocks if time is not None and np.ptp(time) > 0]
    return float(np.median(means)) if means else None


def _frozen(batches: Batches, ranges: _Ranges) -> Iterator[Note]:
    if constant := ranges.constant(batches):
        yield Note("frozen", "found", f"Frozen at one value: {listing(constant, 50)}.", _ignoring(constant))
    still = is_frozen(ranges.low, ranges.high) & (np.array(batches.lengths) >= np.median(batches.lengths) / 2)[:, None]
    for column in np.flatnonzero(still.any(axis=0) & (still.mean(axis=0) < 0.25)):
        name, stuck = batches.variables[column], _those(batches.names, still[:, column])
        options = typed_option("--exclude-batches", stuck), typed_option("--ignore", [name])
        remedy = f"If its sensor was stuck, add {' or '.join(options)}."
        yield Note("stuck", "found", f"{name} is frozen in {listing(stuck)}, but moves in the other batches.", remedy)


def _identical(aligned: Aligned, cells: CellStatistics, constant: list[str]) -> Iterator[Note]:
    names = _those(aligned.batches.variables, np.count_nonzero(cells.deviation, axis=1) == 0)
    if names := [name for name in names if name not in constant and name != aligned.indicator]:
        message = f"Frozen across the batches, as they follow the same course in each: {listing(names, 50)}."
        yield Note("frozen", "found", message, _ignoring(names))


def _counters(batches: Batches) -> Iterator[Note]:
    for column in few_runs(batches):
        name = batches.variables[column]
        turns = [levels_in_turn(batch.values[:, column]) for batch in batches]
        levels = set(sorted(turns, key=len)[len(turns) // 2])
        if len(levels) > 1 and 2 * sum(set(turn) == levels for turn in turns) > len(turns):
            remedy = f"If it is the recipe step, add {typed_option('--step', [name])}; --ignore leaves it out."
            yield Note("step-counter", "found", f"{name} runs through a few levels, like a step counter.", remedy)
    steps = np.diff(batches.load(int(np.argmax(batches.lengths))).values, axis=0)
    if batches.roles.time is None and len(steps) > 2:
        for name in _those(batches.variables, (steps[0] > 0) & np.isclose(steps, steps[0], atol=0).all(axis=0)):
            remedy = f"If it is the time, add {typed_option('--time', [name])}."
            yield Note("counter", "found", f"{name} rises in even steps, like a clock.", remedy)


def _totalizers(batches: Batches, ranges: _Ranges) -> Iterator[Note]:
    """Variables that only rise, each batch taking over where another left off."""
    if len(batches) < 3:
        return
    steps = np.diff(batches.load(int(np.argmax(batches.lengths))).values, axis=0)
    follows = np.sort(ranges.low, axis=0)[1:] >= np.sort(ranges.high, axis=0)[:-1]
    rises = (steps > 0).any(axis=0) & ~(steps < 0).any(axis=0) & ((ranges.high > ranges.low).mean(axis=0) > 0.8)
    for name in _those(batches.variables, rises & (follows.mean(axis=0) > 0.8)):
        message = f"{name} keeps rising from batch to batch, like a totalizer that is never reset."
        remedy = f"Subtract its value at the start of each batch, or add {typed_option('--ignore', [name])}."
        yield Note("totalizer", "found", message, remedy)


def _outlying(aligned: Aligned) -> Iterator[Note]:
    verdicts = judge(aligned)
    for index in np.flatnonzero(verdicts.abnormal).tolist():
        name, how = aligned.batches.names[index], in_brief(verdicts.findings(index)[0], aligned)
        remedy = (
            f"partition, elbow and fit set it aside, unless you give them {typed_option('--keep-batches', [name])}."
        )
        yield Note("outlying", "found", f"Batch {name} is an outlier: {how}.", remedy)
    abnormal = _those(aligned.batches.names, verdicts.abnormal)
    if wild := wild_rows(aligned, verdicts.wild, set(abnormal)):
        places = listing(f"{name} ({listing(variables, 2)})" for name, variables in wild.items())
        remedy = "They will be bridged, except in batches that --keep-batches names."
        yield Note("wild-stretches", "found", f"Short wild stretches in {places}.", remedy)


def _those(names: tuple[str, ...], which: Mask) -> list[str]:
    return [names[index] for index in np.flatnonzero(which)]


def _ignoring(names: list[str]) -> str:
    option = typed_option("--ignore", names)
    return f"They have no effect on the Q cost, but a monitor watches them; {option} leaves them out."
