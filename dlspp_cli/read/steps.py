"""Finding the recipe step among the columns, and making it each batch's `steps`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.maths.arrays import Floats, carried
from dlspp_cli.read.spelling.labels import number_label
from dlspp_cli.read.spelling.names import rank
from dlspp_cli.read.spelling.numbers import parse_number
from dlspp_cli.runtime.errors import DlsppError

MOST_STEPS = 60
#: A column that is not named as the step may have at most this many levels, each of three rows or more on average.
MOST_UNNAMED_STEPS = 20


def carry_forward(values: Floats) -> Floats:
    """Each gap takes the value before it; one at the start stays."""
    return carried(values, ~np.isnan(values))


def levels_in_turn(values: Floats) -> tuple[float, ...]:
    """The value of each run of equal values."""
    known = values[~np.isnan(values)]
    return tuple(known[np.flatnonzero(np.diff(known, prepend=np.nan) != 0)].tolist())


def few_runs(batches: Batches) -> list[int]:
    """The columns that, in the longest batch, run through a few levels and do not return to any."""
    return level_columns(batches.load(int(np.argmax(batches.lengths))).values)


def level_columns(values: Floats) -> list[int]:
    """The same for one batch."""
    most = min(MOST_UNNAMED_STEPS, len(values) // 3)
    steady = np.flatnonzero((np.abs(np.diff(values, axis=0)) > 0).sum(axis=0) < most).tolist()
    runs = {column: levels_in_turn(values[:, column]) for column in steady}
    return [column for column, levels in runs.items() if 1 < len(levels) == len(set(levels)) <= most]


def find_step(batches: Batches, free: Sequence[int], worded: Sequence[str]) -> int | None:
    """The step, among the columns `free`: by its name, or by running through the same levels in every batch."""
    names = batches.variables
    for column in sorted(free, key=lambda column: (names[column] not in worded, names[column])):
        if rank(names[column], "step") == 0 and lasts(batches, column, names[column] in worded):
            return column
    if len(batches) < 2:
        return None
    only_variable = len(names) - len(worded) < 2
    columns = [c for c in few_runs(batches) if c in free and (names[c] in worded or not only_variable)]
    recipes = {column: recipe for column in columns if (recipe := _shared_recipe(batches, column))}

    def preference(column: int) -> tuple[bool, bool, int, str]:
        counts_up = bool((np.diff(recipes[column]) == 1).all())
        return names[column] not in worded, not counts_up, -len(recipes[column]), names[column]

    return min(recipes, key=preference, default=None)


def with_step(batches: Batches, column: int, texts: Sequence[str] | None) -> Batches:
    """The batches with a column as their steps, which are numbered in the order of the recipe.

    `texts` are the labels that the column's values are codes for. The column stays among the variables.
    """
    name = batches.variables[column]
    places: dict[float, list[float]] = {}
    for batch in batches:
        values = batch.values[:, column]
        levels, firsts = np.unique(values[~np.isnan(values)], return_index=True)
        for level, first in zip(levels.tolist(), firsts.tolist(), strict=True):
            places.setdefault(level, []).append(first)
        if len(places) > 10 * MOST_STEPS:
            break
    if not 0 < len(places) <= 10 * MOST_STEPS:
        raise DlsppError(
            f"The step column {name} has {'hundreds of different' if places else 'no'} values.",
            "Name the column that holds the recipe step with --step.",
        )
    recipe = sorted(places, key=lambda level: (float(np.median(places[level])), level))
    order = np.argsort(recipe)

    def load(index: int) -> Batch:
        batch = batches.load(index)
        levels = carry_forward(batch.values[:, column])
        levels = np.where(np.isnan(levels), (levels_in_turn(levels) or recipe)[0], levels)
        return replace(batch, steps=order[np.searchsorted(recipe, levels, sorter=order)])

    steps = tuple(number_label(level) if texts is None else texts[int(level)] for level in recipe)
    return replace(batches, load=load, steps=steps, roles=replace(batches.roles, step=name))


def without_step(batches: Batches) -> Batches:
    """The batches with no steps. A step column of numbers is a variable again."""
    name, place, levels = batches.roles.step or "", batches.step_place, np.array(list(map(parse_number, batches.steps)))
    roles = replace(batches.roles, step=None, step_guessed=False)
    if np.isnan(levels).any():
        roles = replace(roles, unused=(*roles.unused, (name, "text")))
        return replace(batches, load=lambda index: replace(batches.load(index), steps=None), steps=(), roles=roles)

    def load(index: int) -> Batch:
        batch = batches.load(index)
        return Batch(batch.name, np.insert(batch.values, place, levels[batch.steps], axis=1), batch.time)

    place = min(place, len(batches.variables))
    variables, units = (
        (*one[:place], new, *one[place:]) for one, new in ((batches.variables, name), (batches.units, ""))
    )
    return replace(batches, variables=variables, units=units, load=load, steps=(), roles=roles, cube=None)


def recurring_words(batches: Batches, column: int) -> bool:
    """Whether a column of labels runs through the same turns in most batches, though some come again."""
    turns = Counter(levels_in_turn(batch.values[:, column]) for batch in batches[:50])
    recipe, count = turns.most_common(1)[0]
    return len(set(recipe)) > 2 and 2 * len(recipe) < min(batches.lengths) and 2 * count > turns.total() > 1


def lasts(batches: Batches, column: int, worded: bool = False) -> bool:
    """Whether a column that is named like the step holds its values for a while, as a phase angle does not."""
    values = batches.load(int(np.argmax(batches.lengths))).values[:, column]
    runs = levels_in_turn(values)
    return bool(runs) and (worded or (len(set(runs)) <= MOST_STEPS and len(runs) <= max(len(values) / 2, 2)))


def _shared_recipe(batches: Batches, column: int) -> tuple[float, ...]:
    """The levels that most batches run through, if every other one runs through some of them in that order."""
    turns: Counter[tuple[float, ...]] = Counter()
    for batch in batches:
        turns[levels_in_turn(batch.values[:, column])] += 1
        if len({level for turn in turns for level in turn}) > MOST_UNNAMED_STEPS:
            return ()
    recipe = max(turns, key=len)
    in_order = all(turn == tuple(level for level in recipe if level in turn) for turn in turns)
    return recipe if in_order and 2 * turns[recipe] > len(batches) else ()
