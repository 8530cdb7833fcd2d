"""Why a batch is abnormal, by phase and in the plant's units."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dlspp_cli.data.phases import Ends, spans
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.prepare.features import Stretches
from dlspp_cli.review.verdicts import Finding
from dlspp_cli.review.windows import Windows

#: A value is plainly off at this many deviations.
_PLAIN = 3.0
#: A reason speaks of part of a phase only where that stands out this many times as much as the whole.
_CLEARER = 1.5


@dataclass(frozen=True)
class Reason:
    """`observed` and `usual` are a level, spread, peak or duration, as `kind` says, in the samples `start` to `end`.

    `deviation` is that of the normal batches, and `also_in` has the other phases in which the same is plain. The kinds
    "level" and "stuck" are plain by themselves; "out of line" is a level and "mismatch" a spread that does not go with
    the other variables or with the rest of the batch. A peak is "highest" or "lowest".
    """

    phase: int
    variable: str | None
    observed: float
    usual: float
    deviation: float
    kind: str
    start: int
    end: int
    also_in: tuple[int, ...] = ()

    @property
    def size(self) -> float:
        return _size(self.observed, self.usual, self.deviation)


def _size(observed: float, usual: float, deviation: float) -> float:
    """How far off something is, in deviations."""
    return abs(observed - usual) / max(deviation, 1e-9 * abs(usual), 1e-300)


def variable_reason(finding: Finding, variable: str, values: Floats, normal: Floats, ends: Ends) -> Reason:
    """From one variable's aligned `values` in the batch, and in some `normal` batches.

    Where the finding's own numbers look ordinary, a stretch whose level is plainly off says more.
    """
    own = _as_found(finding, variable, values, normal, ends)
    if own.kind in ("level", "spread", "stuck"):
        return own
    levels = (finding._replace(kind="level", span=span) for span in Windows(ends[-1], ()).spans)
    plainest = max((_as_found(level, variable, values, normal, ends) for level in levels), key=lambda one: one.size)
    return plainest if plainest.size >= _CLEARER * _PLAIN else own


def _as_found(finding: Finding, variable: str, values: Floats, normal: Floats, ends: Ends) -> Reason:
    phases, (first, after) = spans(ends), finding.span
    parts = {phase: (max(start, first), min(end, after)) for phase, (start, end) in enumerate(phases)}
    parts = {phase: (start, end) for phase, (start, end) in parts.items() if start < end}
    of_spread = finding.kind in ("spread", "mismatch")
    rows = np.vstack([values, normal])

    def compare(start: int, end: int) -> tuple[float, float, float, float]:
        course = normal[:, start:end].mean(axis=0)
        features = Stretches([end - start]).features(rows[:, start:end] - course)
        numbers = (features.spread if of_spread else features.level + course.mean())[:, 0]
        observed, usual, deviation = float(numbers[0]), float(numbers[1:].mean()), float(numbers[1:].std())
        return _size(observed, usual, deviation), observed, usual, deviation

    in_parts = {phase: compare(*part) for phase, part in parts.items()}
    in_phases = [compare(*phase) for phase in phases]
    # A phase that the finding barely reaches into says little, however far off it is.
    phase = max(parts, key=lambda phase: min(in_parts[phase][0], 1e6) * np.sqrt(parts[phase][1] - parts[phase][0]))
    whole = in_parts[phase][0] <= _CLEARER * in_phases[phase][0]
    (size, *numbers), (start, end) = (in_phases[phase], phases[phase]) if whole else (in_parts[phase], parts[phase])
    plain, subtle = ("spread", "mismatch") if of_spread else ("level", "out of line")
    kind = "stuck" if finding.kind == "stuck" else plain if size >= _PLAIN else subtle
    side = np.sign(numbers[0] - numbers[1])
    others = [
        other + 1
        for other, (other_size, observed, usual, _) in enumerate(in_phases)
        if other != phase and kind == plain and other_size >= _PLAIN and np.sign(observed - usual) == side
    ]
    observed, usual, deviation = numbers
    return Reason(phase + 1, variable, observed, usual, deviation, kind, start + 1, end, tuple(others))


def duration_reason(finding: Finding, durations: Callable[[Ends], tuple[Floats, Floats]], ends: Ends) -> Reason:
    """The phase that is off by the most time or, if none is plainly off, the finding's own part of it.

    `durations` gives those of the stretches up to any ends: in the batch, and in the normal batches.
    """
    whole = _longest_off(finding, *durations(ends), ends)
    if whole.size >= _PLAIN:
        return whole
    finer = tuple(sorted({*ends, *finding.span} - {0}))
    part = _longest_off(finding, *durations(finer), finer)
    return replace(part, phase=int(np.searchsorted(ends, part.end)) + 1) if part.size > whole.size else whole


def _longest_off(finding: Finding, durations: Floats, normal: Floats, ends: Ends) -> Reason:
    phases, (first, after) = spans(ends), finding.span
    usual, deviation = normal.mean(axis=0), normal.std(axis=0)
    overlapping = [phase for phase, (start, end) in enumerate(phases) if start < after and first < end]
    phase = max(overlapping, key=lambda phase: np.sign(finding.size) * (durations[phase] - usual[phase]))
    numbers = float(durations[phase]), float(usual[phase]), float(deviation[phase])
    return Reason(phase + 1, None, *numbers, "duration", phases[phase][0] + 1, phases[phase][1])


def peak_reason(finding: Finding, variable: str, height: float, normal: Floats, ends: Ends) -> Reason:
    """From a peak's `height` in the batch, and in the `normal` batches."""
    phase = int(np.searchsorted(ends, sum(finding.span) // 2, "right"))
    start, end = spans(ends)[phase]
    return Reason(phase + 1, variable, height, float(normal.mean()), float(normal.std()), finding.kind, start + 1, end)
