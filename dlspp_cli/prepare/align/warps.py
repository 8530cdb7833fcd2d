"""Choosing and making the warp: the function that gives a batch's tick at each aligned sample."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.arrays import Floats
from dlspp_cli.batches import Batches
from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import counted, listing
from dlspp_cli.prepare.align.indicator import SETBACK, IndicatorWarp, direction, setback
from dlspp_cli.prepare.align.recipe import StepWarp, common_recipe
from dlspp_cli.prepare.align.sampling import Track, prevailing_length, shared_length, track
from dlspp_cli.prepare.align.screen import Outline
from dlspp_cli.prepare.align.stragglers import Stragglers
from dlspp_cli.prepare.align.warping import TimeWarp
from dlspp_cli.prepare.interpolate import at_positions
from dlspp_cli.read.spelling.names import require
from dlspp_cli.settings import AlignSettings

#: Warps are learned from about this many batches.
EXAMPLES = 60
#: A warp with more freedom always fits better. `auto` takes one that leaves at most this share of linear's mismatch.
WORTHWHILE = 0.95
_FEWEST_TO_WARP = 16


class Warp(NamedTuple):
    """`how` completes the sentence 'Aligned the batches …'."""

    method: str
    how: str
    targets: Callable[[Track], Floats]


def make_warp(batches: Batches, outlines: Sequence[Outline], interval: float | None, settings: AlignSettings) -> Warp:
    """The warp that is asked for, or the one that suits the batches."""
    method = "indicator" if settings.indicator and settings.align == "auto" else settings.align
    lengths = [one.length for one in outlines]
    samples, shared = int(np.median(lengths) + 0.5), shared_length(lengths)
    recipe = common_recipe([one.runs for one in outlines])
    by_steps = len(recipe) > 1 and len(set(lengths)) > 1
    if method == "none" or (method == "auto" and shared and not by_steps):
        return _unwarped(outlines, shared, interval)
    if method == "step" or (method == "auto" and by_steps):
        return _by_steps(batches, recipe, outlines)
    linear = Warp("linear", "by stretching each evenly", lambda one: np.linspace(0, one.ticks[-1], samples))
    # Warping all batches for the sake of a few would blur the phases of those that were aligned already.
    if method == "auto" and (usual := prevailing_length(lengths)):
        return _with_stragglers(batches, outlines, interval, usual, linear)
    if method == "linear" or (method != "indicator" and samples < _FEWEST_TO_WARP):
        return linear
    examples = _examples(batches, lengths, interval)
    if method == "indicator":
        return _along(batches, _named_indicator(batches, examples, settings.indicator, samples))
    warping = TimeWarp(examples, samples)
    warped = Warp("dtw", "by time warping to a typical batch", warping)
    if method == "dtw":
        return warped
    rivals: list[IndicatorWarp | TimeWarp] = [*_indicators(examples, samples), warping]
    mismatches = [_mismatch(examples, rival, samples) for rival in rivals]
    best = rivals[int(np.argmin(mismatches))]
    if min(mismatches) > WORTHWHILE:
        return linear._replace(how=f"{linear.how}, as warping fits little better")
    chosen = _along(batches, best) if isinstance(best, IndicatorWarp) else warped
    return chosen._replace(how=f"{chosen.how}, which leaves {1 - min(mismatches):.0%} less mismatch than stretching")


def _unwarped(outlines: Sequence[Outline], length: int | None, interval: float | None) -> Warp:
    if length is None:
        lengths = [one.length for one in outlines]
        raise DlsppError(
            f"The batches have {min(lengths):,} to {max(lengths):,} samples, so they cannot be left as they are.",
            "Leave out --align none, or give --align linear.",
        )
    usual_start = np.median([one.start for one in outlines])

    def targets(one: Track) -> Floats:
        time = one.batch.time
        late = 0 if time is None or interval is None else round((time[0] - usual_start) / interval)
        return np.arange(length, dtype=np.float64) - (late if 0 < late <= length - one.length else 0)

    return Warp("none", "", targets)


def _with_stragglers(
    batches: Batches, outlines: Sequence[Outline], interval: float | None, length: int, linear: Warp
) -> Warp:
    usual = [index for index, one in enumerate(outlines) if one.length == length]
    odd = listing(name for name, one in zip(batches.names, outlines, strict=True) if one.length != length)
    examples = _examples(batches.select(usual), [length] * len(usual), interval)
    warps = [linear.targets]
    if length >= _FEWEST_TO_WARP:
        warps.append(TimeWarp(examples, length))
    placing = Stragglers(examples, _unwarped(outlines, length, interval).targets, warps)
    return Warp("none", f"by shifting or warping only those of another length: {odd}", placing)


def _by_steps(batches: Batches, recipe: tuple[int, ...], outlines: Sequence[Outline]) -> Warp:
    if not recipe:
        cause = (
            f"The batches share no order of steps in {batches.roles.step}."
            if batches.steps
            else "There is no step column."
        )
        raise DlsppError(f"{cause} --align step needs one.", "Name it with --step, or give --align dtw.")
    how = f"by the {counted(len(recipe), 'step')} in {batches.roles.step}"
    return Warp("step", how, StepWarp(recipe, [one.runs for one in outlines]))


def _along(batches: Batches, warp: IndicatorWarp) -> Warp:
    return Warp("indicator", f"along {batches.variables[warp.column]}", warp)


def _examples(batches: Batches, lengths: Sequence[int], interval: float | None) -> list[Floats]:
    return [track(batches.load(index), interval).unbroken() for index in _varied(batches, lengths)]


def _varied(batches: Batches, lengths: Sequence[int]) -> list[int]:
    """Batches of all durations. Ties go by content, so that neither order nor names nor units matter."""
    if len(batches) <= EXAMPLES:
        return list(range(len(batches)))
    rises = [
        int((np.diff(batch.values, axis=0) > 0).sum(axis=1) @ np.arange(len(batch.values) - 1)) for batch in batches
    ]
    order = np.lexsort((rises, lengths))
    return [int(order[round(place)]) for place in np.linspace(0, len(order) - 1, EXAMPLES)]


def _setbacks(examples: Sequence[Floats], column: int) -> Floats:
    curves = [values[:, column] for values in examples]
    sign = direction(curves)
    return np.array([setback(sign * curve) for curve in curves])


def _indicators(examples: Sequence[Floats], samples: int) -> list[IndicatorWarp]:
    """The variables that are clearly monotone, over much the same range in every batch."""
    columns = range(examples[0].shape[1]) if examples[0].shape[1] > 1 else ()
    warps = [IndicatorWarp(c, examples, samples) for c in columns if _setbacks(examples, c).max() <= SETBACK / 5]
    return [warp for warp in warps if warp.coverage > 0.8]


def _named_indicator(batches: Batches, examples: Sequence[Floats], name: str | None, samples: int) -> IndicatorWarp:
    monotone = [v for c, v in enumerate(batches.variables) if np.mean(_setbacks(examples, c) <= SETBACK) >= 0.8]
    remedy = f"These are monotone: {listing(monotone)}." if monotone else "No variable is monotone; give --align dtw."
    if name is None:
        raise DlsppError("--align indicator needs --indicator COLUMN.", remedy)
    name = require(name, batches.variables, "variable", "--indicator")
    if name not in monotone:
        raise DlsppError(
            f"{name} does not keep rising or keep falling in the batches, so it cannot align them.", remedy
        )
    warp = IndicatorWarp(batches.variables.index(name), examples, samples)
    if warp.coverage <= 0:
        raise DlsppError(
            f"The batches have no values of {name} in common.", "Reset it for each batch, or give --align dtw."
        )
    return warp


def _mismatch(examples: Sequence[Floats], warp: IndicatorWarp | TimeWarp, samples: int) -> float:
    """The variance between batches that a warp leaves, as a share of what even stretching leaves."""

    def variance(targets: Callable[[Floats], Floats]) -> Floats:
        # Whole rows, as interpolation would lower the noise by a varying amount.
        aligned = np.array([at_positions(values, np.rint(targets(values))) for values in examples])
        aligned -= aligned[:, :1].copy()
        aligned -= aligned.mean(axis=1, keepdims=True)  # no warp mends a batch's offset
        known = np.ma.masked_invalid(aligned)
        return np.asarray(known.var(axis=0).mean(axis=0).filled(0.0))

    before = variance(lambda values: np.linspace(0, len(values) - 1, samples))
    judged = before > 0
    after = variance(warp.of_values)
    if isinstance(warp, IndicatorWarp):
        judged[warp.column] = False
    return float(np.mean(after[judged] / before[judged])) if judged.any() else 1.0
