"""Estimating a long gap with the help of other batches.

The best guess alone would be too smooth, and too well explained by the other variables: where many batches have a
gap at the same time, that would show as a phase. So a gap gets what a regression on the other batches predicts, plus
what that regression fails to predict in the most similar of them.
"""

from collections import defaultdict

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask

_PIECE = 10  # samples that share a regression; a gap may span several phases
_MOST_PIECES = 40
_FEWEST_EXAMPLES = 3
_EDGE = 5


def runs_of(gaps: Mask) -> tuple[Ints, Ints, Ints]:
    """The start, stop and column of each run of gaps in a mask of samples × variables."""
    columns, edges = np.nonzero(np.diff(gaps.T, prepend=False, append=False))
    return edges[::2], edges[1::2], columns[::2]


class GapRegression:
    """Learns from other batches: standardized batches × samples × variables, with NaN in their own long gaps."""

    def __init__(self, scores: Floats) -> None:
        self._scores = np.nan_to_num(scores)
        self._gaps_before = np.pad(np.cumsum(np.isnan(scores), axis=1, dtype=np.int32), ((0, 0), (1, 0), (0, 0)))

    def estimate(self, scores: Floats, gaps: Mask) -> Floats:
        """A standardized batch with estimates in its `gaps`. Variables that drop out together borrow from one batch."""
        scores, gaps = scores.copy(), gaps.copy()
        together = defaultdict(list)
        for start, stop, column in zip(*runs_of(gaps), strict=True):
            together[int(start), int(stop)].append(int(column))
        for (start, stop), columns in sorted(together.items(), key=lambda gap: (gap[0][1] - gap[0][0], gap[0])):
            pieces = min(-(-(stop - start) // _PIECE), _MOST_PIECES)
            for piece in np.array_split(np.arange(start, stop), pieces):
                self._fill(scores, piece, columns, np.flatnonzero(~gaps[piece].any(axis=0)), stop)
                gaps[piece[:, None], columns] = False
        return scores

    def _fill(self, scores: Floats, piece: Ints, columns: list[int], known: Ints, stop: int) -> None:
        """One piece of a gap that ends at `stop`, from the variables that are `known` and from the gap's two edges."""
        found = self._nearest_whole(piece, columns)
        if found is None:
            return
        shift, whole = found
        theirs = self._scores[whole[:, None], piece + shift]
        edges = np.concatenate([np.arange(piece[0] - _EDGE, piece[0]), np.arange(stop, stop + _EDGE)])
        inside = (edges >= 0) & (edges < len(scores))
        own_edges = _edge_levels(scores[None, np.clip(edges, 0, len(scores) - 1)] * inside[:, None])
        their_edges = _edge_levels(
            self._scores[whole[:, None], np.clip(edges + shift, 0, len(scores) - 1)] * inside[:, None]
        )
        own = scores[None, piece][:, :, known]
        distances = ((their_edges - own_edges)[:, :, columns] ** 2).sum(axis=(1, 2))
        nearest = int(np.argmin(distances + ((theirs[:, :, known] - own) ** 2).mean(axis=1).sum(axis=1)))
        for column in columns:
            inputs = _inputs(theirs[:, :, known], their_edges[:, :, column])
            rows = inputs.reshape(len(whole) * len(piece), -1)
            ridge = (0.01 * len(rows) + rows.shape[1]) * np.eye(rows.shape[1])
            slopes = np.linalg.solve(rows.T @ rows + ridge, rows.T @ theirs[:, :, column].ravel())
            difference = _inputs(own, own_edges[:, :, column])[0] - inputs[nearest]
            scores[piece, column] = theirs[nearest, :, column] + difference @ slopes

    def _nearest_whole(self, piece: Ints, columns: list[int]) -> tuple[int, Ints] | None:
        """The batches with no gap in the piece; if too few, those of the nearest stretch where enough have none."""
        before, needed = self._gaps_before, min(_FEWEST_EXAMPLES, len(self._scores) - 1)
        whole = (before[:, piece[-1] + 1, columns] == before[:, piece[0], columns]).all(axis=1)
        if whole.sum() >= needed:
            return 0, np.flatnonzero(whole)
        wholes = (before[:, len(piece) :, columns] == before[:, : -len(piece), columns]).all(axis=2)
        starts = np.flatnonzero(wholes.sum(axis=0) >= needed)
        if not len(starts):
            return None
        start = starts[np.abs(starts - piece[0]).argmin()]
        return int(start - piece[0]), np.flatnonzero(wholes[:, start])


def _edge_levels(edges: Floats) -> Floats:
    """From the samples before and after a gap: the last one, the level before, and the level after."""
    return np.stack([edges[:, _EDGE - 1], edges[:, :_EDGE].mean(axis=1), edges[:, _EDGE:].mean(axis=1)], axis=1)


def _inputs(others: Floats, levels: Floats) -> Floats:
    """The edges count for more at the end of the piece that is nearer to them."""
    fading = np.linspace(1, 0, others.shape[1])[None, :, None]
    return np.concatenate([others, levels[:, None] * fading, levels[:, None] * (1 - fading)], axis=2)
