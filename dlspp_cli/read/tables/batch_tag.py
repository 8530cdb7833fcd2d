"""A tall table in which the batch is one of the tags."""

from collections import defaultdict

import numpy as np

from dlspp_cli.read.spelling.names import require
from dlspp_cli.read.tables.gather import Gathered
from dlspp_cli.runtime.errors import DlsppError


def divide_by_tag(gathered: Gathered, clocks: int, clock: int) -> str:
    """Put each row in the batch that the tag named last, and return the tag.

    A stored row begins with `clocks` times, of which `clock` is the right one.
    """
    tag = require(gathered.plan.batch_tag or "", gathered.tags.texts, "column or tag", "--batch")
    if not clocks:
        raise DlsppError(f"No time says which rows follow each value of the tag {tag}.", "Name one with --time.")
    store, code = gathered.store, gathered.tags.code(tag)
    pieces = [piece for own in gathered.pieces.values() for piece in own]
    marks = np.vstack([rows[rows[:, clocks] == code] for rows in map(store.get, pieces)])
    marks = marks[np.argsort(marks[:, clock], kind="stable")]
    names = np.append(np.nan, marks[:, clocks + 1])
    gathered.batches, gathered.pieces = gathered.levels[tag], defaultdict(list)
    for rows in map(store.get, pieces):
        batch = names[np.searchsorted(marks[:, clock], rows[:, clock], side="right")]
        gathered.keep(rows, np.where(np.isnan(rows[:, clock]), np.nan, batch))
    return tag
