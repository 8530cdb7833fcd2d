"""What marks each phase and what changes at each boundary, in the user's own variable names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dlspp_cli.costs.q import QCost
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.data.phases import Ends, neighbours, spans
from dlspp_cli.explain.strength import boundary_strengths
from dlspp_cli.explain.structure import Structure, structure_of
from dlspp_cli.maths.arrays import Floats

_MOST_NAMED = 3
_FOLLOWS = 0.5  # a variable is in the dominant structure if that explains half of it
_CLEAR_MOVE = 0.2
_LEAST_CORRELATION_CHANGE = 0.1


class CorrelationChange(NamedTuple):
    first: str
    second: str
    before: float
    after: float


@dataclass(frozen=True)
class Change:
    """One boundary. `moving` is for series costs: the variables whose course changes most."""

    end: int
    strength: float
    entering: list[str] = field(default_factory=list)
    leaving: list[str] = field(default_factory=list)
    correlations: list[CorrelationChange] = field(default_factory=list)
    moving: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Explanation:
    """`structures` and `leading` are by phase, and empty for series costs. `variables` are those that were used."""

    variables: Sequence[str]
    changes: list[Change]
    structures: list[Structure] = field(default_factory=list)
    leading: list[list[str]] = field(default_factory=list)


def explain_structure(cost: QCost, ends: Ends, variables: Sequence[str]) -> Explanation:
    """For the Q cost."""
    structures = [structure_of(cost, start, end) for start, end in spans(ends)]
    changes = [
        Change(
            end,
            strength,
            _entering(before, after, variables),
            _entering(after, before, variables),
            _correlation_changes(before, after, variables),
        )
        for end, strength, (before, after) in zip(
            ends, boundary_strengths(cost, ends).tolist(), pairwise(structures), strict=False
        )
    ]
    return Explanation(variables, changes, structures, [_foremost(phase.parts, variables) for phase in structures])


def explain_series(cost: SeriesCost, ends: Ends, variables: Sequence[str]) -> Explanation:
    """For the costs of a series or of the mean trajectory."""
    changes = []
    for strength, start, cut, end in zip(boundary_strengths(cost, ends).tolist(), *neighbours(ends), strict=True):
        saved = cost.column_errors(start, end) - cost.column_errors(start, cut) - cost.column_errors(cut, end)
        changes.append(Change(int(cut), strength, moving=_foremost(saved, variables)))
    return Explanation(variables, changes)


def _foremost(weights: Floats, variables: Sequence[str]) -> list[str]:
    """The few largest, without those that are small beside the first."""
    order = np.argsort(-weights, kind="stable")[:_MOST_NAMED]
    return [variables[index] for index in order if weights[index] > max(weights.max() / 4, 0)]


def _entering(before: Structure, after: Structure, variables: Sequence[str]) -> list[str]:
    rise = after.following - before.following
    crossed = (before.following < _FOLLOWS) & (after.following >= _FOLLOWS) & (rise >= _CLEAR_MOVE)
    return [variables[index] for index in np.argsort(-rise, kind="stable") if crossed[index]]


def _correlation_changes(before: Structure, after: Structure, variables: Sequence[str]) -> list[CorrelationChange]:
    firsts, seconds = np.triu_indices(len(variables), 1)
    old, new = before.correlations[firsts, seconds], after.correlations[firsts, seconds]
    moved = np.nan_to_num(np.abs(new - old))
    return [
        CorrelationChange(variables[firsts[pair]], variables[seconds[pair]], float(old[pair]), float(new[pair]))
        for pair in np.argsort(-moved, kind="stable")[:_MOST_NAMED]
        if moved[pair] >= _LEAST_CORRELATION_CHANGE
    ]
