"""Leaving out what cannot be aligned or filled: batches that were cut short, and whatever is mostly missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dlspp_cli.align.recipe import Runs, common_recipe, step_runs
from dlspp_cli.align.sampling import Track
from dlspp_cli.data.batches import Batches
from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.prepare.gaps import MOSTLY_MISSING, usable_variables
from dlspp_cli.prepare.standardize import require_squarable
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing

CUT_SHORT = 0.5
#: Idle rows between the runs that share one label last this many times as long as a batch, or more.
ENDLESS = 10
_EXCLUDE = "To leave a batch out without this note, name it in --exclude-batches."


@dataclass(frozen=True)
class Outline:
    """What aligning needs to know of a batch. `missing` is each variable's share of gaps among the batch's rows."""

    length: int
    missing: Floats
    in_holes: float
    is_even: bool
    start: float
    runs: Runs


def outline(track: Track, variables: Sequence[str]) -> Outline:
    batch = track.batch
    sizes, gaps = np.abs(batch.values), np.isnan(batch.values)
    sizes[gaps] = 0.0
    require_squarable(sizes.max(), f"{variables[int(sizes.argmax()) % len(variables)]} in batch {batch.name}")
    missing = gaps.mean(axis=0) if gaps.any() else np.zeros(len(variables))
    start = 0.0 if batch.time is None else float(batch.time[0])
    in_holes = float(track.holes.sum()) / track.length
    return Outline(track.length, missing, in_holes, track.is_even, start, step_runs(track))


def usable_batches(batches: Batches, outlines: Sequence[Outline]) -> tuple[Batches, list[Outline]]:
    """The batches and variables that are fit for use, with notes on the others."""
    lengths, missing = np.array([one.length for one in outlines]), np.array([one.missing for one in outlines])
    in_holes = np.array([one.in_holes for one in outlines])
    # A batch with as many rows as the others lacks nothing, however unevenly it was sampled.
    rows = np.array(batches.lengths)
    lacking = np.minimum(in_holes, np.maximum(1 - rows / np.median(rows), 0))
    # One wrong date makes a batch seem endless, so its holes do not count towards the usual duration.
    usual = np.median(np.where(in_holes > MOSTLY_MISSING, lengths * (1 - in_holes), lengths))
    lacking = np.where(lengths > 2 * np.median(lengths), in_holes, lacking)
    brief, endless = lengths < CUT_SHORT * usual, lengths * (1 - in_holes) > ENDLESS * usual
    recipe = common_recipe([one.runs for one in outlines])
    unfinished = np.array([bool(recipe) and recipe[-1] not in one.runs.steps for one in outlines]) & ~brief
    whole = ~(brief | endless | unfinished)
    recorded = whole & (missing.min(axis=1) <= MOSTLY_MISSING)
    usable, variable_notes = usable_variables(batches, missing[recorded if recorded.any() else whole].mean(axis=0))
    empty = whole & (1 - (1 - missing[:, usable].mean(axis=1)) * (1 - lacking) > MOSTLY_MISSING)
    sparse = empty & (lacking > missing[:, usable].mean(axis=1))
    in_turn = f"--ignore '{batches.roles.time}' takes the rows in turn."
    last_step = batches.steps[recipe[-1]] if recipe else ""
    notes = [
        *_left_out(batches, brief, "cut-short", "cut short (under half the median duration)"),
        *_left_out(batches, endless, "endless", f"no batch, lasting over {ENDLESS} times the median duration"),
        *_left_out(batches, unfinished & ~endless, "cut-short", f"cut short (never reaching step {last_step})"),
        *_left_out(batches, empty & ~sparse, "missing-batch", "more than half missing"),
        *_left_out(batches, sparse, "missing-batch", "lacking rows or values for more than half the time", in_turn),
        *variable_notes,
    ]
    kept = np.flatnonzero(whole & ~empty).tolist()
    if len(kept) < 2:
        raise DlsppError(
            f"Fewer than two batches are left. {' '.join(note.message for note in notes)}",
            f"Give more whole batches; {in_turn}" if sparse.any() else "Give more whole batches.",
        )
    return batches.select(kept).select_variables(usable).noting(*notes), [outlines[index] for index in kept]


def _left_out(batches: Batches, which: Mask, kind: str, reason: str, remedy: str = _EXCLUDE) -> list[Note]:
    names = [batches.names[index] for index in np.flatnonzero(which)]
    message = f"Left out as {reason}: {'batch' if len(names) == 1 else 'batches'} {listing(names, 50)}."
    return [Note(kind, "changed", message, remedy)] if names else []
