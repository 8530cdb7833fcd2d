"""Variables that are logged on change, or rarely. In their rows, NaN is an empty cell and infinity a spoiled one."""

from collections.abc import Iterable, Sequence

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask
from dlspp_cli.read.steps import carry_forward

#: A variable that is logged on every row has stretches of values that are longer than this, whatever its gaps.
_SHORT_STRETCH = 3


def rarely_logged(batches: Iterable[Floats], asked: bool) -> Mask:
    """For each column of some batches: whether its values come a few at a time, or again and again after long rests.

    Where the user has `asked` to fill such variables, it is enough that they are mostly empty.
    """
    values = stretches = rows = present = np.zeros(1, int)
    for batch in batches:
        logged = ~np.isnan(batch)
        values, stretches = values + logged.sum(axis=0), stretches + (logged[:-1] & ~logged[1:]).sum(axis=0)
        rows, present = rows + len(batch) * logged.any(axis=0), present + logged.any(axis=0)
    # One or two empty cells in a short table show no habit.
    brief = (values < _SHORT_STRETCH * stretches) & (rows - values > _SHORT_STRETCH)
    return np.asarray(brief | ((2 * values < rows) & (asked | (stretches > 1.5 * present))))


def hold(values: Floats, columns: Sequence[int], before: Floats | None = None) -> None:
    """Give each empty cell of `columns` what was logged last. `before` is the row above, as this left it."""
    for column in columns:
        first = np.nan if before is None else before[column]
        values[:, column] = carry_forward(np.append(first, values[:, column]))[1:]


def interpolate(values: Floats, columns: Sequence[int], time: Floats | None) -> None:
    """Like `hold`, but with a straight line to the next value, where that is a good one."""
    time = np.arange(len(values), dtype=np.float64) if time is None else time
    for column in columns:
        logged = ~np.isnan(values[:, column])
        if logged.any():
            good = np.where(np.isfinite(values[logged, column]), values[logged, column], np.nan)
            line = np.interp(time, time[logged], good, left=np.nan)
            values[:, column] = np.where(logged | np.isnan(line), carry_forward(values[:, column]), line)
