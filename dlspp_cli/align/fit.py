"""Fitting an alignment: from recorded batches to a cube with no gaps, and the means to treat new batches alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.align.alignment import Alignment
from dlspp_cli.align.choose import Choice, choose_warp, keeping_to_clock, steps_fit_best
from dlspp_cli.align.clock import even_interval, learn_clock
from dlspp_cli.align.findings import alignment_notes, shared_pace_notes
from dlspp_cli.align.jumps import without_jumps
from dlspp_cli.align.methods.base import Examples
from dlspp_cli.align.methods.steps import StepWarp
from dlspp_cli.align.recipe import common_recipe, step_runs
from dlspp_cli.align.resample import Resampled, as_recorded, resample
from dlspp_cli.align.sampling import track, usual_interval
from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.align.usable import Outline, outline, usable_batches
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.phases import even_windows
from dlspp_cli.prepare.gaps import fill_cube
from dlspp_cli.read.as_trained import with_step_numbers
from dlspp_cli.read.codes import refuse_codes
from dlspp_cli.read.finish import with_step_as_variable
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.notes import counted

#: The clock and the tracker are learned from at most this many batches.
_MOST_EXAMPLES = 500


def align(batches: Batches, settings: AlignSettings, samples: int | None = None) -> Aligned:
    """Leave out what is cut short or mostly missing, resample, align, and fill the gaps.

    `samples` is the length of the axis, where that is not left to the batches.
    """
    _require_several(batches)
    refuse_codes(batches)
    count, (batches, clocks, duration) = len(batches), without_jumps(batches)
    if batches.roles.step_guessed and not steps_fit_best(batches, settings):
        batches = with_step_as_variable(batches)
    batches = batches.noting(*shared_pace_notes(batches))
    ready = batches.complete and batches.one_clock and not batches.steps and samples in (None, batches.lengths[0])
    if ready and settings.align in ("auto", "none") and not settings.indicator:
        resampled = as_recorded(batches)
        choice = keeping_to_clock(batches, batches.lengths, None)
        alignment = _alignment(batches, choice, None, resampled)
        aligned = Aligned(batches, settings, alignment, resampled.cube, resampled.positions, batches.notes)
    else:
        aligned = _align_uneven(batches, settings, samples)
        if batches.roles.step_guessed and not aligned.alignment.steps:  # the usable batches have one length after all
            aligned = _align_uneven(with_step_as_variable(batches), settings, samples)
    _require_most(aligned, count)
    return replace(aligned, alignment=replace(aligned.alignment, duration=duration), clocks=clocks)


def _require_several(batches: Batches) -> None:
    if len(batches) < 2:
        from dlspp_cli.read.logs.signs import ways_to_cut

        raise DlsppError(
            f"The data is one batch of {counted(batches.lengths[0], 'sample')}, and phases are found across several.",
            ways_to_cut(batches),
        )
    if batches.roles.batch and 2 * batches.lengths.count(1) > len(batches):
        raise DlsppError(
            f"{batches.lengths.count(1):,} of the {len(batches):,} batches have one sample, and so no phases.",
            f"{batches.roles.batch} tells rows apart, not batches: name another column with --batch.",
        )


def _require_most(aligned: Aligned, count: int) -> None:
    """If most batches do not fit, it is the reading that is wrong."""
    if 2 * len(aligned.batches) < count:
        reasons = " ".join(
            note.message for note in aligned.notes if note.message.startswith(("Left out as", "Left out for"))
        )
        raise DlsppError(
            f"Only {len(aligned.batches):,} of the {count:,} batches could be used. {reasons}",
            "Check the roles with `dlspp inspect`, and correct --batch, --time or --step. If these batches are rightly "
            "left out, name them in --exclude-batches.",
        )


def _align_uneven(recorded: Batches, settings: AlignSettings, samples: int | None) -> Aligned:
    as_they_are = settings.align == "none" and len(set(recorded.lengths)) == 1
    interval = None if as_they_are else usual_interval(recorded)
    outlines = [outline(track(batch, interval), recorded.variables) for batch in recorded]
    batches, outlines = usable_batches(recorded, outlines)
    longest = max(one.length for one in outlines)
    require_memory(64.0 * longest * len(batches.variables), f"A batch of {longest:,} samples", "Check its times.")
    choice = choose_warp(batches, outlines, interval, settings, samples)
    if choice.warp.method == "none" and all(one.is_even and one.length == longest for one in outlines):
        resampled = as_recorded(batches)
    else:
        resampled = resample(with_step_numbers(batches, choice.steps), interval, choice.warp)
    notes = [*batches.notes, *alignment_notes(batches, outlines, interval, choice, resampled.cube.samples)]
    if not resampled.complete:
        filled, fill_notes = fill_cube(resampled.cube, batches.variables)
        resampled, notes = resampled._replace(cube=filled), notes + fill_notes
    alignment = _alignment(batches, choice, interval, resampled)
    recipe, step_ends = _aligned_steps(batches, outlines, choice, resampled.positions)
    return Aligned(batches, settings, alignment, resampled.cube, resampled.positions, tuple(notes), recipe, step_ends)


def _alignment(batches: Batches, choice: Choice, interval: float | None, resampled: Resampled) -> Alignment:
    """The warp, with what running batches need."""
    chosen, warp, samples = even_windows(len(batches), _MOST_EXAMPLES)[0], choice.warp, resampled.cube.samples
    some = with_step_numbers(batches.select(chosen.tolist()), choice.steps)
    times = [batch.time.copy() for batch in some if batch.time is not None] if some.roles.time else []
    clock = learn_clock(times, interval or (even_interval(times) if warp.method == "none" else None))
    if clock.interval is None:
        ticks = [np.arange(length, dtype=np.float64) for length in some.lengths]
    else:
        ticks = [clock.start(samples)(batch) for batch in some]
    examples = Examples(some, resampled.cube.select(chosen), resampled.positions.select(chosen), ticks)
    longest = max(float(own[-1]) for own in ticks)
    return Alignment(warp.method, samples, warp, warp.learn_tracker(examples), clock, longest, choice.steps)


def _aligned_steps(
    batches: Batches, outlines: Sequence[Outline], choice: Choice, positions: Cube
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The recipe, and where its steps end on the aligned axis: in the median batch, unless they were aligned by."""
    recipe = common_recipe([one.runs for one in outlines])
    names = tuple(batches.steps[step] for step in recipe)
    if isinstance(choice.warp, StepWarp):
        return names, choice.warp.ends
    regular = [index for index, one in enumerate(outlines) if recipe and one.runs.steps == recipe]
    firsts = {index: step_runs(track(batches[index], None)).firsts[1:] for index in regular}
    changes = [np.searchsorted(positions.batch(index)[0], rows - 0.5) for index, rows in firsts.items()]
    ends = [*np.rint(np.median(changes, axis=0)).astype(int).tolist(), positions.samples] if changes else []
    return (names, tuple(ends)) if ends and (np.diff([0, *ends]) > 0).all() else ((), ())
