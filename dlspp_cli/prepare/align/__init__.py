"""Putting batches on one time axis, with no gaps."""

from dataclasses import replace

import numpy as np

from dlspp_cli.batches import Batches
from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import Note, counted, listing
from dlspp_cli.prepare.align.aligned import Aligned
from dlspp_cli.prepare.align.jumps import without_jumps
from dlspp_cli.prepare.align.sampling import HOLE
from dlspp_cli.read.codes import refuse_codes
from dlspp_cli.settings import ALIGNMENTS, AlignSettings


def align(batches: Batches, settings: AlignSettings) -> Aligned:
    """Leave out what is cut short or mostly missing, resample, align, and fill the gaps."""
    if settings.align not in ALIGNMENTS:
        raise DlsppError(f"--align cannot be '{settings.align}'.", f"Give one of {', '.join(ALIGNMENTS)}.")
    if settings.indicator and settings.align not in ("auto", "indicator"):
        raise DlsppError(f"--indicator has no use with --align {settings.align}.", "Leave out one of the two.")
    if len(batches) < 2:
        raise DlsppError(
            f"The data is one batch of {counted(batches.lengths[0], 'sample')}, and phases are found across several.",
            "Give more batches; name the column that tells them apart with --batch, or the rows of each with "
            "--batch-length. `dlspp segment` cuts a single series.",
        )
    if batches.roles.batch and 2 * batches.lengths.count(1) > len(batches):
        raise DlsppError(
            f"{batches.lengths.count(1):,} of the {len(batches):,} batches have one sample, and so no phases.",
            f"{batches.roles.batch} tells rows apart, not batches: name another column with --batch.",
        )
    refuse_codes(batches)
    batches, clocks = without_jumps(batches)
    if batches.one_clock and batches.roles.time:
        batches = batches.noting(*_shared_pace(batches))
    ready = batches.complete and batches.one_clock and not batches.steps
    if ready and settings.align in ("auto", "none") and not settings.indicator:
        rows = np.arange(batches.lengths[0], dtype=np.float64)
        return Aligned(batches, batches.as_cube(), "none", lambda _: rows, notes=batches.notes)
    from dlspp_cli.prepare.align.uneven import align_uneven

    return replace(align_uneven(batches, settings), clocks=clocks)


def _shared_pace(batches: Batches) -> list[Note]:
    """A clock that all batches share aligns them however uneven it is, and resampling would only invent rows."""
    pauses = np.diff(time) if (time := batches.load(0).time) is not None else np.empty(0)
    changes = np.flatnonzero((pauses[1:] > HOLE * pauses[:-1]) | (pauses[:-1] > HOLE * pauses[1:])) + 2
    message = (
        f"All batches share one uneven clock, and their rows are taken as they are. Its pace changes at sample "
        f"{listing(changes)}; with lags, that alone can make a boundary."
    )
    return [Note("shared-pace", "assumed", message, "-d 0 is blind to the pace.")] if len(changes) else []
