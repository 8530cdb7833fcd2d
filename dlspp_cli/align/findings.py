"""What the user is told about an alignment."""

from collections.abc import Iterator, Sequence

import numpy as np

from dlspp_cli.align.choose import Choice
from dlspp_cli.align.jumps import longest_pause
from dlspp_cli.align.recipe import common_recipe
from dlspp_cli.align.sampling import HOLE
from dlspp_cli.align.usable import Outline
from dlspp_cli.data.batches import Batches
from dlspp_cli.runtime.notes import Note, counted, listing


def shared_pace_notes(batches: Batches) -> list[Note]:
    """A clock that all batches share aligns them however uneven it is, and resampling would only invent rows."""
    if not (batches.one_clock and batches.roles.time):
        return []
    pauses = np.diff(time) if (time := batches.load(0).time) is not None else np.empty(0)
    changes = np.flatnonzero((pauses[1:] > HOLE * pauses[:-1]) | (pauses[:-1] > HOLE * pauses[1:])) + 2
    message = (
        f"All batches share one uneven clock, and their rows are taken as they are. Its pace changes at sample "
        f"{listing(changes)}; with lags, that alone can make a boundary."
    )
    return [Note("shared-pace", "assumed", message, "-d 0 is blind to the pace.")] if len(changes) else []


def alignment_notes(
    batches: Batches, outlines: Sequence[Outline], interval: float | None, choice: Choice, samples: int
) -> Iterator[Note]:
    """What resampling and aligning changed."""
    method = choice.warp.method
    uneven = sum(not one.is_even for one in outlines)
    if interval and uneven:
        every = batches.roles.interval_text(interval)
        message = f"Resampled {counted(uneven, 'unevenly sampled batch')} to one sample every {every}."
        yield Note(
            "resampled", "changed", message, f"To take the rows as they come, add --ignore '{batches.roles.time}'."
        )
    holed = (batches.load(index) for index, one in enumerate(outlines) if one.in_holes > 0.1)
    if places := [pause.text(b.name, batches.roles) if (pause := longest_pause(b)) else b.name for b in holed]:
        message = f"No rows were logged for more than a tenth of the time in {listing(places, 3)}: taken for gaps."
        yield Note("holes", "changed", message, "To leave such batches out, name them in --exclude-batches.")
    if choice.how:
        option = "" if method == "none" else f" (--align {method})"
        message = f"Aligned the batches to {counted(samples, 'sample')} {choice.how}{option}."
        yield Note("aligned", "changed", message, "To align them another way, give --align.")
    recipe = common_recipe([one.runs for one in outlines])
    if odd := [name for name, one in zip(batches.names, outlines, strict=True) if one.runs.steps != recipe]:
        message = f"The steps in {batches.roles.step} do not follow the usual order in {listing(odd)}."
        remedy = "A skipped step counts as a gap, and an extra one joins the one before; --align dtw needs no steps."
        yield Note("odd-steps", "changed" if method == "step" else "found", message, remedy)
    elif method == "none" and len({one.runs.firsts.tobytes() for one in outlines}) > 1:
        message = (
            "The batches have one length and are left as they are, though their steps change at different samples."
        )
        yield Note("unaligned-steps", "assumed", message, "To align them by their steps, give --align step.")
