"""Short wild stretches in batches that are otherwise normal. One of them would outweigh all other batches there."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints, median
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.review.course import choose_examples

#: A stretch is short up to this many samples, or this share of them. A batch that is normal with more has it by nature.
_SHORT, _SHORT_SHARE = 5, 0.03

#: By batch and then by variable, the recorded rows that are wild.
WildRows = dict[str, dict[str, Ints]]


def wild_rows(aligned: Aligned, places: Mapping[int, Ints], spared: Collection[str]) -> WildRows:
    """From flat `places` in each batch's variables × samples."""
    batches, samples, found = aligned.batches, aligned.cube.samples, {}
    for index, flat in places.items():
        columns, wild_samples = np.divmod(flat, samples)
        counts, positions = np.bincount(columns), aligned.positions.batch(index)[0]
        short = np.flatnonzero((counts > 0) & (counts <= max(_SHORT, _SHORT_SHARE * samples)))
        if len(short) and batches.names[index] not in spared:
            found[batches.names[index]] = {
                batches.variables[column]: _rows_beside(positions[wild_samples[columns == column]]).ravel()
                for column in short
            }
    return found


def mended_cube(aligned: Aligned, wild: WildRows) -> Cube:
    """Across each wild stretch, the batch's deviation from the median batch is interpolated."""
    cube, batches = aligned.cube, aligned.batches
    affected = [index for index, name in enumerate(batches.names) if name in wild]
    if not affected:
        return cube
    centre, patches = median(cube.load(choose_examples(cube, np.zeros(cube.batches, np.intp)))), {}
    for index in affected:
        gaps, beside = np.zeros(centre.shape, bool), _rows_beside(aligned.positions.batch(index)[0])
        for column, rows in _by_column(batches, wild[batches.names[index]]).items():
            gaps[column] = np.isin(beside, rows).any(axis=0)
        deviations = np.nan_to_num(bridged(np.where(gaps, np.nan, cube.batch(index) - centre).T).T)
        patches[index] = np.flatnonzero(gaps), (centre + deviations)[gaps]

    def load(indices: Ints) -> Floats:
        values = cube.load(indices).copy()
        for row, index in enumerate(indices.tolist()):
            if index in patches:
                values[row].put(*patches[index])
        return values

    return replace(cube, load=load)


def with_gaps_for(batches: Batches, wild: WildRows) -> Batches:
    """The recorded batches, with their wild values missing."""

    def load(index: int) -> Batch:
        batch = batches.load(index)
        if batch.name not in wild:
            return batch
        values = batch.values.copy()
        for column, rows in _by_column(batches, wild[batch.name]).items():
            values[rows, column] = np.nan
        return replace(batch, values=values)

    return replace(batches, load=load, cube=None, complete=False) if wild else batches


def _by_column(batches: Batches, rows: Mapping[str, Ints]) -> dict[int, Ints]:
    return {column: rows[name] for column, name in enumerate(batches.variables) if name in rows}


def _rows_beside(positions: Floats) -> Ints:
    return np.array([np.floor(positions), np.ceil(positions)], np.intp)
