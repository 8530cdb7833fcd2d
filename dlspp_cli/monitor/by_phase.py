"""Arithmetic on rows that each take their own phase's matrix. The rows may have any leading axes."""

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask, runs


class ByPhase:
    """The `phases` of some rows.

    One product of many rows rounds by how many there are, so each row gets its own, unless the last bits do not matter
    and `in_bulk` is set.
    """

    def __init__(self, phases: Ints, in_bulk: bool = False) -> None:
        self._phases, self._in_bulk = phases.ravel(), in_bulk
        self._parts = rows_by_phase(phases)

    def times(self, rows: Floats, matrices: Floats) -> Floats:
        """Each row times its phase's matrix."""
        count, columns = len(self._phases), rows.shape[-1]  # there may be no column: a lone variable has no component
        flat = rows.reshape(count, columns) if self._in_bulk else rows.reshape(count, 1, columns)
        products = np.empty((*flat.shape[:-1], matrices.shape[2]))
        for phase, part in self._parts:
            if isinstance(part, slice):
                np.matmul(flat[part], matrices[phase], out=products[part])
            else:
                products[part] = flat[part] @ matrices[phase]
        return products.reshape(*rows.shape[:-1], -1)

    def completed(self, rows: Floats, missing: Mask, precision: Floats) -> Floats:
        """What is missing takes its expected value given the rest of the row, so that a gap is evidence of nothing."""
        if not missing.any():
            return rows
        columns = rows.shape[-1]
        flat, missing = np.where(missing, 0.0, rows).reshape(-1, columns), missing.reshape(-1, columns)
        counts = missing.sum(axis=1)
        for count in set(counts.tolist()) - {0, columns}:
            alike = np.flatnonzero(counts == count)
            for chosen in np.array_split(alike, 1 + len(alike) * count * columns // 2**21):
                gaps = missing[chosen].nonzero()[1].reshape(-1, count)
                strips = precision[self._phases[chosen, None], gaps]
                among_gaps = np.take_along_axis(strips, gaps[:, None, :], axis=2)
                flat[chosen[:, None], gaps] = -np.linalg.solve(among_gaps, strips @ flat[chosen, :, None])[:, :, 0]
        return flat.reshape(rows.shape)


def rows_by_phase(phases: Ints) -> list[tuple[int, slice | Ints]]:
    """The flat places of each phase's rows; -1 is none. Phases that are in order get slices, which copy nothing."""
    phases = phases.ravel()
    if len(phases) == 1 and phases[0] >= 0:
        return [(int(phases[0]), slice(None))]
    if (phases[1:] >= phases[:-1]).all():
        return [part for part in runs(phases) if part[0] >= 0]
    return [(phase, np.flatnonzero(phases == phase)) for phase in np.flatnonzero(np.bincount(phases + 1)[1:]).tolist()]


def dot(left: Floats, right: Floats) -> Floats:
    """Of each row with its partner."""
    products: Floats = (left[..., None, :] @ right[..., None])[..., 0, 0]
    return products
