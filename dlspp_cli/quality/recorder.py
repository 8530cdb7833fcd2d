"""One batch's features, from its rows as they come. Training batches and live ones take this same path."""

from collections.abc import Iterator

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.quality.design import Design

#: A wilder reading would overflow in the sums.
_LARGEST = 1e100
#: A batch may never end. Past so many rows a sample, every other row is forgotten.
_MOST_ROWS = 8


class Recorder:
    """`features` has NaN for what is not known. `ended` counts the phases that are over.

    The last phase is over when the batch gets as far as normal ones do. It may go on, and `close` then describes all
    of it.
    """

    def __init__(self, design: Design, conditions: Floats | None) -> None:
        self._design, self.features, self.ended = design, np.full(design.edges[-1], np.nan), 0
        self.features[: design.edges[0]] = np.nan if conditions is None else conditions
        self._rows, self._samples = np.empty((0, design.course.shape[1])), np.empty(0, np.intp)
        self._count = self._first_of_phase = self._reached = 0
        self._began = np.nan

    def add(self, batch: Batch, samples: Ints, ticks: Floats) -> Iterator[int]:
        """Gives each row, from 0, at which a phase ends. The features then hold nothing from a later row."""
        design = self._design
        if batch.time is not None and np.isnan(self._began):
            self._began = float(batch.time[0])
        values = batch.values[:, design.columns].clip(-_LARGEST, _LARGEST)
        rows = np.column_stack([values, design.elapsed(ticks, batch.time, self._began)])
        reached = np.maximum(np.maximum.accumulate(samples), self._reached)
        self._reached, done = int(reached[-1]), 0
        while self.ended < len(design.ends) and self._reached >= design.due[self.ended]:
            row = int(reached.searchsorted(design.due[self.ended]))
            stop = max(row + int(reached[row] < design.ends[self.ended]), done)
            self._keep(rows[done:stop], reached[done:stop])
            done = stop
            self._end_phase()
            yield row
        self._keep(rows[done:], reached[done:])

    def close(self) -> None:
        """The batch has no more rows."""
        self.ended = min(self.ended, len(self._design.ends) - 1)
        while self.ended < len(self._design.ends):
            self._end_phase()

    def _keep(self, rows: Floats, samples: Ints) -> None:
        while len(rows):
            if self._count == len(self._rows):
                self._make_room()
            taken = min(len(rows), len(self._rows) - self._count)
            places, self._count = slice(self._count, self._count + taken), self._count + taken
            self._rows[places], self._samples[places] = rows[:taken], samples[:taken]
            rows, samples = rows[taken:], samples[taken:]

    def _make_room(self) -> None:
        samples = self._design.ends[-1]
        if self._count < _MOST_ROWS * samples:
            size = self._count + max(self._count // 2, samples)
            self._rows, self._samples = (
                np.resize(self._rows, (size, self._rows.shape[1])),
                np.resize(self._samples, size),
            )
            return
        self._count, self._first_of_phase = (self._count + 1) // 2, (self._first_of_phase + 1) // 2
        self._rows[: self._count], self._samples[: self._count] = self._rows[::2], self._samples[::2]

    def _end_phase(self) -> None:
        phase, rows, first = self.ended, self._rows[: self._count], self._first_of_phase
        places = slice(*self._design.edges[phase : phase + 2])
        self.features[places] = self._design.describe(phase, rows, first, self._samples[first : self._count])
        self.ended += 1
        if self.ended < len(self._design.ends):
            self._first_of_phase = self._count
