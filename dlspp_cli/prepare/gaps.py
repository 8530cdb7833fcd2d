"""Filling gaps.

The method looks at how each batch deviates from the others, so it is the deviation that is filled in. A straight
line through the values themselves would cut the corners of the trajectory, and where batches agree closely such an
error is many standard deviations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.arrays import Floats, Ints, Mask
from dlspp_cli.batches import Batches
from dlspp_cli.cube import Cube
from dlspp_cli.notes import Note, counted, listing
from dlspp_cli.prepare.align.screen import usable_variables
from dlspp_cli.prepare.donors import Donors, runs_of
from dlspp_cli.prepare.interpolate import bridged
from dlspp_cli.prepare.standardize import is_frozen
from dlspp_cli.progress import advance
from dlspp_cli.read.codes import refuse_codes
from dlspp_cli.store import stored_cube

#: A gap of at most this many samples is short.
SHORT_GAP = 5
_DONORS, _DONOR_BYTES = 100, 64 * 2**20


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
        batches = batches.noting(Note("filled", "changed", message, "--ignore leaves out a column."))
    filled = replace(series, values=bridged(series.values, series.time))
    return replace(batches, load=lambda _: filled, cube=None, complete=True)


def fill_cube(cube: Cube, variables: Sequence[str]) -> tuple[Cube, list[Note]]:
    """The cube with no gaps, and a note on how many there were."""
    usual = _Usual(cube)
    if not usual.gaps.any():
        return cube, []
    donors, estimated = None, 0

    def filled() -> Iterator[Floats]:
        nonlocal donors, estimated
        for done, values in enumerate(_each(cube), 1):
            deviations, long = usual.deviations(values)
            if long.any():
                donors = donors or usual.donors(cube)
                deviations = donors.estimate(deviations * usual.weight, long) * usual.scale * long + deviations * ~long
                estimated += int(long.sum())
            advance("Filling gaps", done / cube.batches)
            yield np.where(np.isnan(values), np.clip(usual.mean + deviations, usual.least, usual.most), values).T

    whole = stored_cube(filled())
    gaps = usual.gaps.sum(axis=0)
    most = [variables[column] for column in np.argsort(-gaps, kind="stable") if gaps[column]]
    how = f"; {estimated:,} of them, in long gaps, with the help of the other batches" if estimated else ""
    share = gaps.sum() / (cube.batches * usual.gaps.size)
    message = f"Filled {counted(int(gaps.sum()), 'missing value')} ({share:.1%}) in {listing(most, 3)}{how}."
    return whole, [Note("filled", "changed", message, "--ignore leaves out a variable, and --exclude-batches a batch.")]


def _each(cube: Cube) -> Iterator[Floats]:
    """Each batch as samples × variables."""
    return (values.T for chunk in cube.chunks() for values in chunk)


class _Usual:
    """What each cell usually holds, from the batches in which it is known; all as samples × variables."""

    def __init__(self, cube: Cube) -> None:
        shape = cube.samples, cube.variables
        known, low, high = np.zeros(shape, int), np.full(shape, np.nan), np.full(shape, np.nan)
        for values in _each(cube):
            known += ~np.isnan(values)
            low, high = np.fmin(low, values), np.fmax(high, values)
        self.gaps = cube.batches - known
        if not self.gaps.any():
            return
        # Sums are taken from the lowest value, so that a frozen cell's mean is that very value.
        sums, squares = np.zeros(shape), np.zeros(shape)
        for values in _each(cube):
            above = np.nan_to_num(values - low)
            sums, squares = sums + above, squares + above**2
        shift = sums / np.maximum(known, 1)

        def where_several(statistic: Floats) -> Floats:
            return np.nan_to_num(bridged(np.where(known > 1, np.where(is_frozen(low, high), 0.0, statistic), np.nan)))

        self.scale = where_several(np.sqrt(np.maximum(squares - sums * shift, 0) / np.maximum(known - 1, 1)))
        self.weight = np.divide(1.0, self.scale, out=np.zeros(shape), where=self.scale > 0)
        self.mean = np.nan_to_num(bridged(low + shift))
        # A filled value stays in its variable's range, and near its cell's: the more batches show that, the nearer.
        margin = where_several(2 * (high - low) / np.maximum(known, 1))
        self.least = np.fmax(self.mean - where_several(shift) - margin, np.fmin.reduce(low))
        self.most = np.fmin(self.mean + where_several(high - low - shift) + margin, np.fmax.reduce(high))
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

    def donors(self, cube: Cube) -> Donors:
        """Standardized batches to learn from. If there are too many, a choice by content that spans them all."""
        count = min(cube.batches, _DONORS, max(_DONOR_BYTES // (8 * self.mean.size), 10))
        sizes = [np.nansum(np.abs(values - self.mean) * self.weight) for values in _each(cube)]
        chosen = np.argsort(sizes)[np.linspace(0, cube.batches - 1, count).round().astype(np.intp)]
        pairs = map(self.deviations, _each(cube.select(chosen)))
        return Donors(np.array([np.where(long, np.nan, deviations * self.weight) for deviations, long in pairs]))

    def _mend_mean(self, cube: Cube, known: Ints) -> None:
        """The mean jumps where a batch drops out, by what that batch would have added."""
        absent = np.zeros_like(self.mean)
        for values in _each(cube):
            absent += np.where(np.isnan(values), np.nan_to_num(bridged(values - self.mean)), 0.0)
        self.mean = np.clip(self.mean + absent / np.maximum(known, self.gaps), self.least, self.most)
