"""A history and its outcomes in; the features of every batch out, as a running one would have given them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dlspp_cli.align.alignment import Alignment
from dlspp_cli.align.methods.clock import ClockTracker
from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.data.facts import Fact
from dlspp_cli.data.phases import Ends, even_windows
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.outcomes import Outcomes
from dlspp_cli.prepare.scaling import PlacedRows, placed_moments
from dlspp_cli.quality.conditions import Condition, condition_numbers
from dlspp_cli.quality.design import Design, window_ends
from dlspp_cli.quality.predictor import Lesson
from dlspp_cli.quality.recorder import Recorder
from dlspp_cli.read.as_trained import with_step_numbers
from dlspp_cli.review.drift import production_order
from dlspp_cli.runtime.limits import require_memory
from dlspp_cli.runtime.progress import advance

#: So many normal batches show the usual course.
_FOR_COURSE = 50
#: Learning holds about so many copies of the features.
_COPIES = 10


class Placed(NamedTuple):
    batch: Batch
    samples: Ints
    ticks: Floats


@dataclass(frozen=True)
class Lessons:
    """Of the batches in `names`, which are in the order of production, as batches × features.

    `complete` are those of whole batches, and `when_due` as they stood when the last phase was taken to be over.
    """

    design: Design
    outcomes: Outcomes
    names: tuple[str, ...]
    complete: Floats
    when_due: Floats

    def of(self, target: Fact, phase: int = -1, complete: bool = True) -> Lesson:
        """What is known after a phase, of the batches that have a value. Phase 0 has the conditions alone."""
        return self.with_columns(target, self.design.known[phase], complete)

    def with_columns(self, target: Fact, columns: Ints, complete: bool = True) -> Lesson:
        rows = np.flatnonzero([name in target.values for name in self.names])
        features = (self.complete if complete else self.when_due)[np.ix_(rows, columns)]
        outcomes = np.array([target.values[self.names[row]] for row in rows], np.float64)
        return Lesson(features, outcomes, self.design.families[:, columns])


def gather_lessons(history: History, outcomes: Outcomes, *designs: Design, hindsight: bool = False) -> list[Lessons]:
    """For each of some designs that differ in their phases. Abnormal batches stay in.

    With `hindsight`, rows stand where the finished batch's alignment has them, which no forecast may go by.
    """
    outcomes = outcomes.among([name for part in history.parts for name in part.batches.names])
    design, alignment = designs[0], history.normal.alignment
    wanted = {name for target in outcomes.targets for name in target.values}
    require_memory(
        8.0 * _COPIES * len(wanted) * design.edges[-1],
        f"Learning from {design.edges[-1]:,} features of {len(wanted):,} batches",
        "Name fewer variables with --variables.",
    )
    found = {}
    for part in history.parts:
        places = np.flatnonzero(np.isin(part.batches.names, list(wanted)))
        positions = (part.positions.batch(place)[0] for place in places.tolist()) if hindsight else None
        for rows in placed(part.batches[places], alignment, positions):
            conditions = condition_numbers(design.conditions, outcomes.conditions, rows.batch.name)
            found[rows.batch.name] = [record(each, conditions, rows) for each in designs]
            advance("Describing the batches", len(found) / len(wanted))
    in_order = (history.recorded.names[index] for index in production_order(history.recorded))
    names = tuple(name for name in in_order if name in found)
    return [
        Lessons(each, outcomes, names, *np.array([found[name][place] for name in names]).swapaxes(0, 1))
        for place, each in enumerate(designs)
    ]


def placed(batches: Batches, alignment: Alignment, positions: Iterator[Floats] | None = None) -> Iterator[Placed]:
    """Finished batches, each row placed from no later one, or else at the nearest of its aligned `positions`."""
    batches = alignment.duration.mended(batches) if alignment.duration else batches
    for batch in with_step_numbers(batches, alignment.steps):
        if positions is None:
            ticks, samples = alignment.follow()(batch)
        else:
            ticks, own = alignment.clock.start(alignment.samples)(batch), next(positions)
            samples = np.searchsorted((own[:-1] + own[1:]) / 2, np.arange(len(ticks)))
        yield Placed(batch, samples, ticks)


def record(design: Design, conditions: Floats, rows: Placed) -> tuple[Floats, Floats]:
    """A finished batch's features: complete, and when its last phase was taken to be over."""
    recorder = Recorder(design, conditions)
    over = len(list(recorder.add(*rows))) == len(design.ends)
    when_due = recorder.features.copy()
    recorder.close()
    return recorder.features, when_due if over else recorder.features


def learn_design(history: History, outcomes: Outcomes, ends: Ends, finish: int | None = None) -> Design:
    """`finish` is the sample at which a running batch is taken to be finished."""
    batches, alignment = history.normal.batches, history.normal.alignment
    # By the clock, a phase's last row is known when it comes. Otherwise only the next phase's first row shows it.
    by_clock = isinstance(alignment.tracker, ClockTracker)
    due = [end - by_clock for end in ends[:-1]]
    design = Design(
        ends,
        window_ends(ends),
        tuple(np.maximum.accumulate([*due, ends[-1] - 1 if finish is None else finish]).tolist()),
        np.flatnonzero([name not in outcomes.unseen for name in batches.variables]),
        np.empty((0, 0)),
        alignment.clock.interval,
        bool(batches.roles.time),
        not by_clock,
        tuple(map(Condition.learn, outcomes.conditions)),
    )

    def timed(rows: Placed) -> PlacedRows:
        time = rows.batch.time
        elapsed = design.elapsed(rows.ticks, time, 0.0 if time is None else time[0])
        return PlacedRows(np.column_stack([rows.batch.values[:, design.columns], elapsed]), rows.samples)

    examples = placed(batches[even_windows(len(batches), _FOR_COURSE)[0]], alignment)
    return replace(design, course=np.nan_to_num(bridged(placed_moments(map(timed, examples), ends[-1]).mean)))
