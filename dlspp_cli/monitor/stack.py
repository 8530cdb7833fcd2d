"""Several batches side by side, so that one NumPy call serves them all. A running batch is a stack of one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.rows import TimedRows
from dlspp_cli.prepare.scaling import PlacedRows

Item = TypeVar("Item")

#: A stack holds about this many values: enough to outweigh the calls, and few enough to stay in the cache.
_VALUES = 200_000


class Stack(NamedTuple):
    """`values` is rows × members × variables, and `samples` and `ticks` are rows × members.

    Past its entry in `lengths`, a member repeats its last row. No row's score depends on a later one, so that does no
    harm, as long as no more rows follow.
    """

    values: Floats
    samples: Ints
    ticks: Floats
    lengths: Ints

    @classmethod
    def of(cls, members: Sequence[TimedRows]) -> "Stack":
        lengths = [len(rows.samples) for rows in members]
        shape = max(lengths), len(members)
        values = np.empty((*shape, members[0].values.shape[1]))
        samples, ticks = np.empty(shape, np.intp), np.empty(shape)
        for member, (rows, length) in enumerate(zip(members, lengths, strict=True)):
            values[:length, member], samples[:length, member], ticks[:length, member] = rows
            if length < len(values):
                values[length:, member], samples[length:, member], ticks[length:, member] = (own[-1] for own in rows)
        return cls(values, samples, ticks, np.array(lengths))

    @property
    def placed(self) -> PlacedRows:
        return PlacedRows(self.values, self.samples)

    @property
    def real(self) -> Mask:
        """Rows × members: those that are no padding."""
        return np.arange(len(self.samples))[:, None] < self.lengths

    def keeps_to(self, samples: int) -> bool:
        """Whether every member has one row at each of so many samples, in turn."""
        return bool((self.lengths == samples).all() and (self.samples == np.arange(samples)[:, None]).all())


def stackable(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of items that make a good stack, given each one's number of values. At most half of it is padding."""
    members: list[Item] = []
    largest = total = 0
    for item in items:
        own = size(item)
        if members and max(largest, own) * (len(members) + 1) > min(_VALUES, 2 * (total + own)):
            yield members
            members, largest, total = [], 0, 0
        members.append(item)
        largest, total = max(largest, own), total + own
    if members:
        yield members


def stacks_of(batches: Iterable[TimedRows]) -> Iterator[Stack]:
    return map(Stack.of, stackable(batches, lambda rows: rows.values.size))
