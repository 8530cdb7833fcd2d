"""Sharing the bytes of a page among its batches. Those that come first are served first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Ints
from dlspp_cli.runtime.notes import Note, counted

#: With fewer points than this a line says too little, and the batch is left out instead.
FEWEST_POINTS = 40
#: Bytes for a value in full detail and for a thinned one, for a point's time and place, a row's scale and a batch.
FULL, COARSE, _POINT, _ROW, _BATCH = 2, 1, 6, 16, 200


class Wish(NamedTuple):
    """What a batch would take in full detail: `rows` of `points`, and `extra` bytes besides."""

    rows: int
    points: int
    extra: int
    abnormal: bool


class Share(NamedTuple):
    """A batch with no `points` is left out."""

    points: int
    full: bool


def share_room(wishes: Sequence[Wish], room: int) -> list[Share]:
    """First the abnormal batches get a coarse line, and then full detail from up to a third of what is left. As many of
    the others as fit get a coarse line, and all coarse lines share the rest evenly.
    """
    rows, points, extra, abnormal = np.array(wishes, dtype=np.intp).reshape(-1, 4).T

    def size(kept: Ints, width: int) -> Ints:
        return np.asarray((kept * (rows * width + _POINT) + rows * _ROW + _BATCH) * (kept > 0))

    whole = size(points, FULL) + extra
    if whole.sum() <= room:
        return [Share(own, True) for own in points.tolist()]
    least = size(np.minimum(points, FEWEST_POINTS), COARSE)
    full = (abnormal > 0) & (((whole - least) * abnormal).cumsum() <= (room - (least * abnormal).sum()) / 3)
    drawn = np.where(full, whole, least).cumsum() <= room
    coarse, left, most = drawn & ~full, room - whole[full].sum(), FEWEST_POINTS
    while most < points.max() and size(np.minimum(points, most + 1), COARSE)[coarse].sum() <= left:
        most += 1
    kept = np.where(full, points, np.minimum(points, most) * drawn)
    return list(map(Share, kept.tolist(), full.tolist()))


def room_notes(wishes: Sequence[Wish], shares: Sequence[Share]) -> list[Note]:
    """What the page left out."""
    thinned = [share.points for wish, share in zip(wishes, shares, strict=True) if 0 < share.points < wish.points]
    absent, full = sum(not share.points for share in shares), sum(share.full and share.points > 0 for share in shares)
    clauses = []
    if thinned:
        clauses.append(f"draws {counted(len(thinned), 'batch')} with {max(thinned)} points a line")
    if absent:
        clauses.append(f"has no charts of the {counted(absent, 'batch')} nearest to normal")
    message = f"To stay small, this page {' and '.join(clauses)}."
    message += f" The worst {counted(full, 'batch')} {'keeps' if full == 1 else 'keep'} full detail." * bool(full)
    remedy = "For more detail, give fewer batches or variables."
    return [Note("thinned", "changed", message, remedy)] if clauses else []
