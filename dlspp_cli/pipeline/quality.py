"""A history and its outcomes in; how well each can be predicted, from when, and by what, out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from dlspp_cli.align.methods.open_end import PathTracker
from dlspp_cli.data.facts import Fact
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.timing import Timing
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.lessons import Lessons, gather_lessons, learn_design
from dlspp_cli.pipeline.outcomes import Outcomes
from dlspp_cli.pipeline.partition import phases_or_whole
from dlspp_cli.quality.blend import TREES
from dlspp_cli.quality.candidates import Candidates, correlation_map
from dlspp_cli.quality.drivers import Driver, find_drivers
from dlspp_cli.quality.folds import Folds, forward_test
from dlspp_cli.quality.validation import Tested
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.runtime.parallel import ahead
from dlspp_cli.runtime.progress import advance
from dlspp_cli.search.settings import SearchSettings

#: The phases before the last need only show a course, and there may be many.
_ROUGH_TREES = 4


@dataclass(frozen=True)
class Explained:
    """One target, of the batches in `names`. `by_phase` has what is known after each phase; 0 is the conditions alone.

    Without the batches that it `rests_on`, R² is `r2_without`. Only one with `skill` has drivers and `correlations`.
    """

    target: Fact
    names: tuple[str, ...]
    by_phase: dict[int, Tested]
    forward: Tested
    skill: bool
    drivers: list[Driver]
    correlations: Floats | None = field(repr=False)
    rests_on: tuple[str, ...]
    r2_without: float | None

    @property
    def tested(self) -> Tested:
        """Of whole batches."""
        return self.by_phase[max(self.by_phase)]


@dataclass(frozen=True)
class Quality:
    history: History = field(repr=False)
    lessons: Lessons = field(repr=False)
    targets: list[Explained]
    notes: tuple[Note, ...]

    @property
    def ends(self) -> Ends:
        return self.lessons.design.ends

    @cached_property
    def timing(self) -> Timing:
        return Timing(self.history.normal, self.ends)


def explain_quality(history: History, outcomes: Outcomes, search: SearchSettings) -> Quality:
    """The phases are those of the normal batches, and owe nothing to the outcomes."""
    ends, phase_notes = phases_or_whole(history.aligned, search)
    design = learn_design(history, outcomes, ends)
    lessons, early = gather_lessons(history, outcomes, design, design.short_of_boundaries())
    # While a batch runs, an offset in one variable passes in part for a change of pace, and so shows in the others.
    by_shape = isinstance(history.normal.alignment.tracker, PathTracker)
    [finished] = gather_lessons(history, outcomes, design, hindsight=True) if by_shape else [lessons]
    explained = [
        _explain(history, finished, target, *_test(lessons, early, target)) for target in lessons.outcomes.targets
    ]
    notes = [note for note in history.normal.notes if note.kind not in ("set-aside", "wild-stretches")]
    if abnormal := [name for name in history.set_aside if name in lessons.names]:
        message = f"Learned from {counted(len(abnormal), 'abnormal batch')} too: {listing(abnormal)}."
        notes.append(Note("abnormal-kept", "found", message, "--exclude-batches leaves a batch out."))
    return Quality(history, lessons, explained, (*notes, *phase_notes, *lessons.outcomes.notes))


def _test(lessons: Lessons, early: Lessons, target: Fact) -> tuple[dict[int, Tested], Tested]:
    """After each phase, and forward in time."""
    design, whole = early.design, lessons.of(target)
    phases = range(0 if design.conditions else 1, len(design.ends) + 1)
    plans = [Folds(whole, [np.arange(whole.features.shape[1])], TREES)]
    if stages := design.known[phases.start : -1]:
        plans.insert(0, Folds(early.with_columns(target, np.arange(design.edges[-2])), stages, _ROUGH_TREES))
    jobs: list[Callable[[], Any]] = [partial(forward_test, whole)]
    jobs += [partial(plan.offers, pair) for plan in plans for pair in plan.pairs]
    forward, *offers = _run(jobs, f"Testing the predictions of {target.name}")
    waiting = iter(offers)
    return dict(zip(phases, [tested for plan in plans for tested in plan.tests(waiting)], strict=True)), forward


def _run(jobs: list[Callable[[], Any]], task: str) -> Iterator[Any]:
    for done, result in enumerate(ahead(lambda job: job(), jobs), 1):
        advance(task, done / len(jobs))
        yield result


def _explain(
    history: History, lessons: Lessons, target: Fact, by_phase: dict[int, Tested], forward: Tested
) -> Explained:
    lesson, tested, design = lessons.of(target), by_phase[max(by_phase)], lessons.design
    names = np.array([name for name in lessons.names if name in target.values])
    skill, drivers, correlations = tested.shows_skill(len(lessons.outcomes.targets)), [], None
    if skill:
        candidates = Candidates.of(lesson.features, design, warped=history.normal.method == "dtw")
        drivers, variables = find_drivers(candidates, lesson.outcomes), len(history.normal.batches.variables)
        correlations = correlation_map(candidates, lesson.outcomes, variables, len(design.ends))
    few = tested.resting_on(np.isin(names, history.set_aside)) & skill
    without = tested.only(~few).r2 if few.any() else None
    return Explained(
        target,
        tuple(names.tolist()),
        by_phase,
        forward,
        skill,
        drivers,
        correlations,
        tuple(names[few].tolist()),
        without,
    )
