"""Where the phases lie in each batch's own rows, and in the plant's time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.align.own_rows import batch_phases
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.data.phases import Ends, even_windows
from dlspp_cli.maths.arrays import Floats, Ints, median, quantile

if TYPE_CHECKING:
    from dlspp_cli.explain.own_boundaries import PhaseChain

#: Of more batches than these, an even choice stands for all.
_FOR_PACE, _FOR_FITTING, _FOR_TIMES = 15, 200, 1000
#: The share of the batches that a spread covers.
COVERED = 0.8


class Spread(NamedTuple):
    """Over the batches, for each phase."""

    low: list[float]
    median: list[float]
    high: list[float]

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        shares = ((1 - COVERED) / 2, 0.5, (1 + COVERED) / 2)
        return cls(*([float(f"{time:.9g}") for time in quantile(values, share)] for share in shares))


class PhaseTimes(NamedTuple):
    """In the clock's unit. A phase's first and last row count from the batch's first. It lasts up to the next."""

    start: Spread
    end: Spread
    duration: Spread


@dataclass(frozen=True)
class Timing:
    """A batch inherits the `ends` through its alignment. With `refined`, they are then moved on its own rows."""

    aligned: Aligned
    ends: Ends
    refined: bool = False

    def table(
        self, batches: Batches, positions: Cube, clocks: Mapping[str, Floats] | None = None
    ) -> dict[str, list[Any]]:
        """The rows of batch_phases.csv, for batches that were put on the aligned axis."""
        if not (chain := self._chain):
            return batch_phases(batches, positions, self.ends, clocks)
        own = np.array([chain.ends(batch.values) for batch in batches], dtype=np.float64)
        # An axis of its own, with a sample for each phase's first row and one for its last.
        edges = np.stack([own - np.diff(own, prepend=0), own - 1], axis=2).reshape(len(own), 1, -1)
        return batch_phases(batches, Cube.of(edges), range(2, edges.shape[2] + 1, 2), clocks)

    @cached_property
    def times(self) -> PhaseTimes | None:
        """None without a clock."""
        aligned = self.aligned
        if not aligned.batches.roles.time:
            return None
        found = []
        for index, ends in self._own_ends.items():
            time = aligned.clocks.get(aligned.batches.names[index], aligned.batches.load(index).time)
            if time is None:
                return None
            edges = time[np.minimum([0, *ends], len(time) - 1)] - time[0]
            found.append([edges[:-1], np.maximum(time[np.maximum(ends - 1, 0)] - time[0], edges[:-1]), np.diff(edges)])
        return PhaseTimes(*map(Spread.of, np.array(found).swapaxes(0, 1)))

    @cached_property
    def usual_ends(self) -> Ends:
        """The aligned samples at which the batches' own phases usually end."""
        if not self._chain:
            return self.ends
        positions, order = self.aligned.positions, np.arange(len(self.ends))
        own = [np.searchsorted(positions.batch(index)[0], ends - 0.5) for index, ends in self._own_ends.items()]
        # Each phase keeps a sample, however short it is.
        spare = np.maximum.accumulate(np.rint(median(np.array(own))).astype(np.intp) - order)
        return (*(spare.clip(1, self.ends[-1] - order[-1]) + order)[:-1].tolist(), self.ends[-1])

    @cached_property
    def _own_ends(self) -> dict[int, Ints]:
        if chain := self._chain:
            return {index: chain.ends(self.aligned.batches.load(index).values) for index in self._some(_FOR_TIMES)}
        return self._inherited(self._some(_FOR_TIMES))

    @cached_property
    def _chain(self) -> "PhaseChain | None":
        if not self.refined or len(self.ends) == 1:
            return None
        from dlspp_cli.explain.own_boundaries import PhaseChain

        guess = self._inherited(self._some(_FOR_FITTING))
        return PhaseChain.fit([self.aligned.batches.load(index).values for index in guess], list(guess.values()))

    def _some(self, most: int) -> list[int]:
        chosen: list[int] = even_windows(len(self.aligned.batches), most)[0].tolist()
        return chosen

    def _inherited(self, indices: list[int]) -> dict[int, Ints]:
        batches, positions = self.aligned.batches.select(indices), self.aligned.positions.select(np.array(indices))
        ends = np.reshape(batch_phases(batches, positions, self.ends)["end"], (len(indices), -1))
        return dict(zip(indices, ends, strict=True))


def usual_pace(aligned: Aligned) -> Floats:
    """The time from each sample to the next; without a clock, the rows."""
    times = []
    for index in even_windows(len(aligned.batches), _FOR_PACE)[0].tolist():
        rows, time = aligned.positions.batch(index)[0], aligned.batches.load(index).time
        times.append(rows if time is None else np.interp(rows, np.arange(len(time)), time))
    return median(np.diff(times))
