"""The whole way to a cube, for batches that are not one already."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.batches import Batches
from dlspp_cli.limits import require_memory
from dlspp_cli.notes import Note, counted, listing
from dlspp_cli.prepare.align.aligned import Aligned
from dlspp_cli.prepare.align.indicator import IndicatorWarp
from dlspp_cli.prepare.align.jumps import longest_pause
from dlspp_cli.prepare.align.recipe import StepWarp, common_recipe, step_runs
from dlspp_cli.prepare.align.sampling import track, usual_interval
from dlspp_cli.prepare.align.screen import Outline, outline, screen
from dlspp_cli.prepare.align.warps import Warp, make_warp
from dlspp_cli.prepare.gaps import fill_cube
from dlspp_cli.prepare.interpolate import bridged
from dlspp_cli.progress import advance
from dlspp_cli.settings import AlignSettings
from dlspp_cli.store import Store, Stored, stored_cube


def align_uneven(recorded: Batches, settings: AlignSettings) -> Aligned:
    as_they_are = settings.align == "none" and len(set(recorded.lengths)) == 1
    interval = None if as_they_are else usual_interval(recorded)
    outlines = [outline(track(batch, interval), recorded.variables) for batch in recorded]
    batches, outlines = screen(recorded, outlines)
    longest = max(one.length for one in outlines)
    require_memory(64.0 * longest * len(batches.variables), f"A batch of {longest:,} samples", "Check its times.")
    warp = make_warp(batches, outlines, interval, settings)
    if warp.method == "none" and all(one.is_even and one.length == longest for one in outlines):
        cube = batches.as_cube()
        rows = np.arange(longest, dtype=np.float64)
        positions, complete = (lambda _: rows), batches.complete
    else:
        resampler = _Resampler(batches, interval, warp)
        cube, positions = stored_cube(resampler), resampler.positions
        complete = resampler.complete
    notes = [*batches.notes, *_notes(batches, outlines, interval, warp, cube.samples)]
    if not complete:
        cube, filled = fill_cube(cube, batches.variables)
        notes += filled
    recipe, ends = _aligned_steps(batches, outlines, warp, positions, cube.samples)
    indicator = batches.variables[warp.targets.column] if isinstance(warp.targets, IndicatorWarp) else None
    return Aligned(batches, cube, warp.method, positions, ends, indicator, tuple(notes), recipe, interval)


class _Resampler:
    """Gives each batch on the aligned axis, as variables × samples, and remembers where its samples came from."""

    def __init__(self, batches: Batches, interval: float | None, warp: Warp) -> None:
        self._batches, self._interval, self._warp = batches, interval, warp.targets
        self._store, self.complete = Store(), True
        self._places: list[Stored] = []

    def __iter__(self) -> Iterator[Floats]:
        for batch in self._batches:
            one = track(batch, self._interval)
            targets = self._warp(one)
            skipped = np.isnan(targets)
            targets = bridged(targets[:, None])[:, 0]
            values = one.at(targets)
            values[skipped] = np.nan
            if isinstance(self._warp, IndicatorWarp):
                values[:, self._warp.column] = self._warp.trajectory
            self._places.append(self._store.put(one.positions(targets)[None]))
            self.complete = self.complete and not np.isnan(values).any()
            advance("Aligning", len(self._places) / len(self._batches))
            yield values.T

    def positions(self, index: int) -> Floats:
        return self._store.get(self._places[index]).ravel()


def _aligned_steps(
    batches: Batches, outlines: Sequence[Outline], warp: Warp, positions: Callable[[int], Floats], samples: int
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The recipe, and where its steps end on the aligned axis: in the median batch, unless they were aligned by."""
    recipe = common_recipe([one.runs for one in outlines])
    names = tuple(batches.steps[step] for step in recipe)
    if isinstance(warp.targets, StepWarp):
        return names, tuple(np.cumsum(warp.targets.lengths).tolist())
    regular = [index for index, one in enumerate(outlines) if recipe and one.runs.steps == recipe]
    firsts = (step_runs(track(batches.load(index), None)).firsts[1:] for index in regular)
    changes = [np.searchsorted(positions(index), rows - 0.5) for index, rows in zip(regular, firsts, strict=True)]
    ends = [*np.rint(np.median(changes, axis=0)).astype(int).tolist(), samples] if changes else []
    return (names, tuple(ends)) if ends and (np.diff([0, *ends]) > 0).all() else ((), ())


def _notes(
    batches: Batches, outlines: Sequence[Outline], interval: float | None, warp: Warp, samples: int
) -> Iterator[Note]:
    uneven = sum(not one.is_even for one in outlines)
    if interval and uneven:
        every = batches.roles.interval_text(interval)
        message = f"Resampled {counted(uneven, 'unevenly sampled batch')} to one sample every {every}."
        yield Note("resampled", "changed", message, f"--ignore '{batches.roles.time}' takes the rows as they come.")
    holed = (batches.load(index) for index, one in enumerate(outlines) if one.in_holes > 0.1)
    if places := [pause.text(b.name, batches.roles) if (pause := longest_pause(b)) else b.name for b in holed]:
        message = f"No rows were logged for more than a tenth of the time in {listing(places, 3)}: taken for gaps."
        yield Note("holes", "changed", message, "To leave such batches out, name them in --exclude-batches.")
    if warp.how:
        option = "" if warp.method == "none" else f" (--align {warp.method})"
        message = f"Aligned the batches to {counted(samples, 'sample')} {warp.how}{option}."
        yield Note("aligned", "changed", message, "--align names another way.")
    recipe = common_recipe([one.runs for one in outlines])
    if odd := [name for name, one in zip(batches.names, outlines, strict=True) if one.runs.steps != recipe]:
        message = f"The steps in {batches.roles.step} do not follow the usual order in {listing(odd)}."
        remedy = "A skipped step counts as a gap, and an extra one joins the one before; --align dtw needs no steps."
        yield Note("odd-steps", "changed" if warp.method == "step" else "found", message, remedy)
    elif warp.method == "none" and len({one.runs.firsts.tobytes() for one in outlines}) > 1:
        message = (
            "The batches have one length and are left as they are, though their steps change at different samples."
        )
        yield Note("unaligned-steps", "assumed", message, "--align step aligns them by their steps.")
