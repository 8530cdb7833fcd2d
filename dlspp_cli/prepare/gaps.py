"""Filling gaps.

The method looks at how each batch deviates from the others, so it is the deviation that is filled in. A straight
line through the values themselves would cut the corners of the trajectory, and where batches agree closely such an
error is many standard deviations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.matrix_store import stored_cube
from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.maths.moments import is_frozen
from dlspp_cli.prepare.long_gaps import GapRegression, runs_of
from dlspp_cli.prepare.standardize import cell_moments
from dlspp_cli.read.codes import refuse_codes
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.runtime.progress import advance

MOSTLY_MISSING = 0.5
#: A gap of at most this many samples is short.
SHORT_GAP = 5
_MOST_EXAMPLES, _EXAMPLE_BYTES = 100, 64 * 2**20


def usable_variables(batches: Batches, missing: Floats) -> tuple[list[int], list[Note]]:
    """The variables that are not mostly missing, and a note that names the rest."""
    empty = [
        f"{name} ({share:.0%})"
        for name, share in zip(batches.variables, missing, strict=True)
        if share > MOSTLY_MISSING
    ]
    if 2 * len(empty) > len(missing):
        raise DlsppError(
            f"{'Every variable is' if len(empty) == len(missing) else 'Most variables are'} more than half missing: "
            f"{listing(empty)}.",
            "Name the variables to use in --variables. If quality codes are misread, give --good. If the values are "
            "logged on change, give --sparse hold.",
        )
    message = f"Left out as more than half missing: {listing(empty, 20)}."
    note = Note(
        "missing-variable", "changed", message, "To leave a variable out without this note, name it in --ignore."
    )
    return np.flatnonzero(missing <= MOSTLY_MISSING).tolist(), [note] if empty else []


def fill_series(batches: Batches) -> Batches:
    """One series with its gaps interpolated, and without the columns that are mostly missing."""
    refuse_codes(batches)
    if batches.complete:
        return batches
    usable, notes = usable_variables(batches, np.isnan(batches.load(0).values).mean(axis=0))
    batches = batches.select_variables(usable).noting(*notes)
    series = batches.load(0)
    if gaps := int(np.isnan(series.values).sum()):
        message = f"Interpolated {counted(gaps, 'missing value')}."
        batches = batches.noting(Note("filled", "changed", message, "To leave a column out, name it in --ignore."))
    filled = replace(series, values=bridged(series.values, series.time))
    return replace(batches, load=lambda _: filled, cube=None, complete=True)


def fill_cube(cube: Cube, variables: Sequence[str]) -> tuple[Cube, list[Note]]:
    """The cube with no gaps, and a note on how many there were."""
    usual = _Usual(cube)
    if not usual.gaps.any():
        return cube, []
    regression, estimated = None, 0

    def filled() -> Iterator[Floats]:
        nonlocal regression, estimated
        for done, values in enumerate(_each(cube), 1):
            deviations, long = usual.deviations(values)
            if long.any():
                regression = regression or usual.regression(cube)
                estimates = regression.estimate(deviations * usual.weight, long) * usual.scale
                deviations = np.where(long, estimates, deviations)
                estimated += int(long.sum())
            advance("Filling gaps", done / cube.batches)
            yield np.where(np.isnan(values), np.clip(usual.mean + deviations, usual.least, usual.most), values).T

    whole = stored_cube(filled())
    gaps = usual.gaps.sum(axis=0)
    most = [variables[column] for column in np.argsort(-gaps, kind="stable") if gaps[column]]
    how = f"; {estimated:,} of them, in long gaps, with the help of the other batches" if estimated else ""
    share = gaps.sum() / (cube.batches * usual.gaps.size)
    message = f"Filled {counted(int(gaps.sum()), 'missing value')} ({share:.1%}) in {listing(most, 3)}{how}."
    return whole, [
        Note(
            "filled",
            "changed",
            message,
            "To leave a variable or a batch out, name it in --ignore or --exclude-batches.",
        )
    ]


def _each(cube: Cube) -> Iterator[Floats]:
    """Each batch as samples × variables."""
    return (values.T for chunk in cube.chunks() for values in chunk)


class _Usual:
    """What each cell usually holds, from the batches in which it is known; all as samples × variables."""

    def __init__(self, cube: Cube) -> None:
        cells = cell_moments(cube)
        known, mean, low, high = cells.count.T.astype(np.intp), cells.mean.T, cells.low.T, cells.high.T
        self.gaps = cube.batches - known
        if not self.gaps.any():
            return

        def where_several(statistic: Floats) -> Floats:
            return np.nan_to_num(bridged(np.where(known > 1, np.where(is_frozen(low, high), 0.0, statistic), np.nan)))

        self.scale = where_several(cells.deviation.T)
        self.weight = np.divide(1.0, self.scale, out=np.zeros_like(self.scale), where=self.scale > 0)
        self.mean = np.nan_to_num(bridged(mean))
        # A filled value stays in its variable's range, and near its cell's: the more batches show that, the nearer.
        margin = where_several(2 * (high - low) / np.maximum(known, 1))
        self.least = np.fmax(self.mean - where_several(mean - low) - margin, np.fmin.reduce(low))
        self.most = np.fmin(self.mean + where_several(high - mean) + margin, np.fmax.reduce(high))
        self._widespread = self.gaps > np.maximum(self.gaps.mean(axis=0) + cube.batches / 4, 2)
        self._mend_mean(cube, known)

    def deviations(self, values: Floats) -> tuple[Floats, Mask]:
        """A batch's deviations with every gap bridged, and the gaps for which a straight line will not do.

        Those are the long ones, and those that many batches share: there the lines would stand out as a phase.
        """
        gaps = np.isnan(values)
        long = np.zeros_like(gaps)
        starts, stops, columns = runs_of(gaps)
        shared = np.vstack([np.zeros(gaps.shape[1], int), np.cumsum(self._widespread, axis=0)])
        for run in np.flatnonzero((stops - starts > SHORT_GAP) | (shared[stops, columns] > shared[starts, columns])):
            long[starts[run] : stops[run], columns[run]] = True
        return np.nan_to_num(bridged(values - self.mean)), long & (self.scale > 0)

    def regression(self, cube: Cube) -> GapRegression:
        """Standardized batches to learn from. If there are too many, a choice by content that spans them all."""
        count = min(cube.batches, _MOST_EXAMPLES, max(_EXAMPLE_BYTES // (8 * self.mean.size), 10))
        sizes = [np.nansum(np.abs(values - self.mean) * self.weight) for values in _each(cube)]
        chosen = np.argsort(sizes)[np.linspace(0, cube.batches - 1, count).round().astype(np.intp)]
        pairs = map(self.deviations, _each(cube.select(chosen)))
        return GapRegression(np.array([np.where(long, np.nan, deviations * self.weight) for deviations, long in pairs]))

    def _mend_mean(self, cube: Cube, known: Ints) -> None:
        """The mean jumps where a batch drops out, by what that batch would have added."""
        absent = np.zeros_like(self.mean)
        for values in _each(cube):
            absent += np.where(np.isnan(values), np.nan_to_num(bridged(values - self.mean)), 0.0)
        self.mean = np.clip(self.mean + absent / np.maximum(known, self.gaps), self.least, self.most)
