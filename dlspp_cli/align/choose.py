"""Choosing the warp, and the batches that it is learned from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.methods.base import Warp
from dlspp_cli.align.methods.clock import ClockWarp
from dlspp_cli.align.methods.indicator import SETBACK, IndicatorWarp, direction, setback
from dlspp_cli.align.methods.linear import LinearWarp
from dlspp_cli.align.methods.steps import StepWarp
from dlspp_cli.align.methods.warping import TimeWarp
from dlspp_cli.align.recipe import common_recipe, step_runs
from dlspp_cli.align.sampling import lost_at_ends, prevailing_length, shared_length, track, usual_interval
from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.align.usable import Outline
from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.maths.interpolate import at_positions
from dlspp_cli.read.spelling.names import require
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import counted, listing

#: Warps are learned from about this many batches.
EXAMPLES = 60
#: A warp with more freedom always fits better. `auto` takes one that leaves at most this share of linear's mismatch.
WORTHWHILE = 0.95
#: Time warping follows some of the noise too, and so leaves less mismatch than true steps do, by up to this factor.
_WARPING_ALLOWANCE = 1.25
_FEWEST_TO_WARP = 16
#: The typical batch, which places a new batch of odd length, is the mean of this many.
_TYPICAL_OF = 20


class Choice(NamedTuple):
    """`how` completes the sentence 'Aligned the batches …'. `steps` names the steps that the warp counts by."""

    warp: Warp
    how: str = ""
    steps: tuple[str, ...] = ()


def choose_warp(
    batches: Batches, outlines: Sequence[Outline], interval: float | None, settings: AlignSettings, samples: int | None
) -> Choice:
    """The warp that is asked for, or the one that suits the batches. It gives `samples`, if it may stretch them."""
    method = "indicator" if settings.indicator and settings.align == "auto" else settings.align
    lengths = [one.length for one in outlines]
    recipe = common_recipe([one.runs for one in outlines])
    by_steps = len(recipe) > 1 and len(set(lengths)) > 1
    shared, usual = shared_length(lengths), prevailing_length(lengths)
    if method == "none" or (method == "auto" and shared and samples in (None, shared) and not by_steps):
        return keeping_to_clock(batches, lengths, interval, _usual_start(outlines))
    if method == "step" or (method == "auto" and by_steps):
        return _by_steps(batches, recipe, outlines, samples)
    # Warping all batches for the sake of a few would blur the phases of those that were aligned already.
    if method == "auto" and usual and samples in (None, usual):
        return _moving_only_odd_ones(batches, outlines, interval, usual)
    samples = samples or int(np.median(lengths) + 0.5)
    if method == "linear" or (method != "indicator" and samples < _FEWEST_TO_WARP):
        return _stretching(samples)
    examples = _examples(batches, lengths, interval)
    if method == "indicator":
        return _along(batches, _named_indicator(batches, examples, settings.indicator, samples))
    warping = Choice(TimeWarp.learn(examples, samples), "by time warping to a typical batch")
    return warping if method == "dtw" else _best_fitting(batches, examples, warping, samples)


def steps_fit_best(batches: Batches, settings: AlignSettings) -> bool:
    """Whether a column that only looks like a step aligns the batches better than they are aligned without it."""
    if settings.align != "auto" or settings.indicator:
        return settings.align == "step"
    interval = usual_interval(batches)
    tracks = [track(batches.load(index), interval) for index in _varied(batches, batches.lengths)]
    usual = np.median([one.length for one in tracks])
    recipe = common_recipe([step_runs(one) for one in tracks])
    tracks = [one for one in tracks if step_runs(one).steps == recipe and usual / 2 <= one.length <= 2 * usual]
    if len(recipe) < 2 or len(tracks) < 2 or len({one.length for one in tracks}) == 1:
        return False
    warp = StepWarp.learn(recipe, [step_runs(one) for one in tracks])
    examples, samples = [one.unbroken() for one in tracks], sum(warp.lengths)
    by_steps = _mismatch(examples, [warp.ticks(one) for one in tracks], samples)
    if by_steps > WORTHWHILE or samples < _FEWEST_TO_WARP:
        return by_steps <= WORTHWHILE
    return by_steps <= _WARPING_ALLOWANCE * _warp_mismatch(examples, TimeWarp.learn(examples, samples), samples)


def keeping_to_clock(
    batches: Batches, lengths: Sequence[int], interval: float | None, usual_start: float | None = None
) -> Choice:
    """For batches of one length, of which a few may have lost rows at their ends."""
    length = shared_length(list(lengths))
    if length is None:
        raise DlsppError(
            f"The batches have {min(lengths):,} to {max(lengths):,} samples, so they cannot be left as they are.",
            "Leave out --align none, or give --align linear.",
        )
    whole = np.flatnonzero(np.array(lengths) == length)
    tracks = [track(batch, interval) for batch in batches[whole[even_windows(len(whole), _TYPICAL_OF)[0]]]]
    if usual_start is None:
        usual_start = 0.0 if (time := tracks[0].batch.time) is None else float(time[0])
    examples = [one.batch.values if batches.complete and one.is_even else one.unbroken() for one in tracks]
    return Choice(ClockWarp.learn(examples, usual_start, lost_at_ends(length)))


def _usual_start(outlines: Sequence[Outline]) -> float:
    return float(np.median([one.start for one in outlines]))


def _moving_only_odd_ones(batches: Batches, outlines: Sequence[Outline], interval: float | None, length: int) -> Choice:
    usual = [index for index, one in enumerate(outlines) if one.length == length]
    odd = listing(name for name, one in zip(batches.names, outlines, strict=True) if one.length != length)
    examples = _examples(batches.select(usual), [length] * len(usual), interval)
    warp = ClockWarp.learn(examples, _usual_start(outlines), slack=0)
    if length >= _FEWEST_TO_WARP:
        warp = replace(warp, time_warp=TimeWarp.learn(examples, length))
    return Choice(warp, f"by shifting or warping only those of another length: {odd}")


def _by_steps(batches: Batches, recipe: tuple[int, ...], outlines: Sequence[Outline], samples: int | None) -> Choice:
    if not recipe:
        cause = (
            f"The batches share no order of steps in {batches.roles.step}."
            if batches.steps
            else "There is no step column."
        )
        raise DlsppError(f"{cause} --align step needs one.", "Name it with --step, or give --align dtw.")
    steps = list(dict.fromkeys(recipe))
    warp = StepWarp.learn(recipe, [one.runs for one in outlines])
    warp = replace(warp.stretched_to(samples) if samples else warp, recipe=tuple(map(steps.index, recipe)))
    how = f"by the {counted(len(recipe), 'step')} in {batches.roles.step}"
    return Choice(warp, how, tuple(batches.steps[step] for step in steps))


def _stretching(samples: int, why: str = "") -> Choice:
    return Choice(LinearWarp(samples), f"by stretching each evenly{why}")


def _along(batches: Batches, warp: IndicatorWarp) -> Choice:
    return Choice(warp, f"along {batches.variables[warp.column]}")


def _best_fitting(batches: Batches, examples: Sequence[Floats], warping: Choice, samples: int) -> Choice:
    rivals = [*(_along(batches, warp) for warp in _indicators(examples, samples)), warping]
    mismatches = [_warp_mismatch(examples, rival.warp, samples) for rival in rivals]
    if min(mismatches) > WORTHWHILE:
        return _stretching(samples, ", as warping fits little better")
    best = rivals[int(np.argmin(mismatches))]
    return best._replace(how=f"{best.how}, which leaves {1 - min(mismatches):.0%} less mismatch than stretching")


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
    warps = [IndicatorWarp.learn(c, examples, samples) for c in columns if _setbacks(examples, c).max() <= SETBACK / 5]
    return [warp for warp in warps if warp.coverage > 0.8]


def _named_indicator(batches: Batches, examples: Sequence[Floats], name: str | None, samples: int) -> IndicatorWarp:
    monotone = [v for c, v in enumerate(batches.variables) if np.mean(_setbacks(examples, c) <= SETBACK) >= 0.8]
    remedy = f"These are monotone: {listing(monotone)}." if monotone else "No variable is monotone; give --align dtw."
    if name is None:
        raise DlsppError("--align indicator needs --indicator to name a variable.", remedy)
    name = require(name, batches.variables, "variable", "--indicator")
    if name not in monotone:
        raise DlsppError(
            f"{name} does not keep rising or keep falling in the batches, so it cannot align them.", remedy
        )
    warp = IndicatorWarp.learn(batches.variables.index(name), examples, samples)
    if warp.coverage <= 0:
        raise DlsppError(
            f"The batches have no values of {name} in common.", "Reset it for each batch, or give --align dtw."
        )
    return warp


def _warp_mismatch(examples: Sequence[Floats], warp: Warp, samples: int) -> float:
    ticks = warp.ticks_of([track(Batch("", values), None) for values in examples])
    return _mismatch(examples, ticks, samples, warp.column if isinstance(warp, IndicatorWarp) else None)


def _mismatch(examples: Sequence[Floats], ticks: Sequence[Floats], samples: int, guide: int | None = None) -> float:
    """The variance between batches that is left at these ticks, as a share of what even stretching leaves.

    The variable that `guide`s the warp is not judged.
    """

    def variance(targets: Sequence[Floats]) -> Floats:
        # Whole rows, as interpolation would lower the noise by a varying amount.
        aligned = np.array([at_positions(values, np.rint(own)) for values, own in zip(examples, targets, strict=True)])
        aligned -= aligned[:, :1].copy()
        aligned -= aligned.mean(axis=1, keepdims=True)  # no warp mends a batch's offset
        known = np.ma.masked_invalid(aligned)
        return np.asarray(known.var(axis=0).mean(axis=0).filled(0.0))

    before, after = variance([np.linspace(0, len(values) - 1, samples) for values in examples]), variance(ticks)
    judged = (before > 0) & (np.arange(len(before)) != guide)
    return float(np.mean(after[judged] / before[judged])) if judged.any() else 1.0
