"""Tall tables, whose rows hold a time, a tag and a value."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.spelling.names import require
from dlspp_cli.read.tables.gather import Gathered
from dlspp_cli.runtime.errors import DlsppError


def divide_by_tag(gathered: Gathered, wanted: str) -> str:
    """Put each row in the batch that the tag named last, and return the tag."""
    tags = gathered.converter.tags
    tag = require(wanted, tags.texts, "column or tag", "--batch")
    if not gathered.roles.time:
        raise DlsppError(f"No time says which rows follow each value of the tag {tag}.", "Name one with --time.")
    store, pieces = gathered.store, [piece for own in gathered.pieces.values() for piece in own]
    marks = np.vstack([rows[rows[:, 1] == tags.code(tag)] for rows in map(store.get, pieces)])
    marks = marks[np.argsort(marks[:, 0], kind="stable")]
    names = np.append(np.nan, np.where(np.isfinite(marks[:, 2]), marks[:, 2], np.nan))
    gathered.batches, gathered.pieces = gathered.converter.levels[tag], defaultdict(list)
    for rows in map(store.get, pieces):
        batch = names[np.searchsorted(marks[:, 0], rows[:, 0], side="right")]
        gathered.keep(rows, np.where(np.isnan(rows[:, 0]), np.nan, batch))
    return tag


def widened(series: Mapping[int, tuple[Floats, Floats]], tags: int) -> tuple[Floats, Floats, bool]:
    """From each tag's times and rows of a value and labels: one clock, a column for each tag and label, and whether
    the tags have times of their own.
    """
    clock = np.unique(np.concatenate([times for times, _ in series.values()]))
    busiest, rows = max(series.values(), key=lambda one: (len(one[0]), -one[0].sum()))
    apart = len(clock) > 1.5 * len(busiest)
    clock = busiest if apart else clock
    wide = np.full((len(clock), tags + rows.shape[1] - 1), np.nan)
    for tag, (times, readings) in series.items():
        if apart:  # the last reading that is not nearer to the next row; a tag keeps its value until it is logged
            last = np.searchsorted(times, np.append((clock[:-1] + clock[1:]) / 2, np.inf)) - 1
            places, readings = np.flatnonzero(last >= 0), readings[last[last >= 0]]
        else:
            places = np.searchsorted(clock, times)
        wide[places, tag] = readings[:, 0]
        if not apart or times is busiest:
            wide[places, tags:] = np.fmax(wide[places, tags:], readings[:, 1:])
    return clock, wide, apart


def occurrences(tags: Floats) -> Floats:
    """Without a time, a tag's first reading is sample 0, its second sample 1, and so on."""
    order = np.argsort(tags, kind="stable")
    counts = np.empty(len(tags))
    counts[order] = np.arange(len(tags)) - np.searchsorted(tags[order], tags[order])
    return counts
