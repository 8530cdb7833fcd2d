"""One batch's features, from its rows as they come. Training batches and live ones take this same path."""

from collections.abc import Iterator

import numpy as np

from dlspp_cli.data.batches import Batch
from dlspp_cli.data.phases import spans
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.quality.design import Design

#: A wilder reading would overflow in the sums.
_LARGEST = 1e100


class Recorder:
    """`features` has NaN for what is not known. `ended` counts the phases that are over.

    The last phase is over when the batch gets as far as normal ones do. It may go on, and `close` then describes all
    of it.
    """

    def __init__(self, design: Design, conditions: Floats | None) -> None:
        self._design, self._spans = design, spans(design.ends)
        self.features, self.ended = np.full(design.widths[-1], np.nan), 0
        self.features[: design.widths[0]] = np.nan if conditions is None else conditions
        self._reached, self._began, self._now = 0, np.nan, 0.0
        self._open(0)

    def add(self, batch: Batch, samples: Ints, ticks: Floats) -> Iterator[int]:
        """Gives each row, from 0, at which a phase ends. The features then hold nothing from a later row."""
        design = self._design
        if batch.time is not None and np.isnan(self._began):
            self._began = float(batch.time[0])
        values = np.column_stack([batch.values[:, design.columns], design.elapsed(ticks, batch.time, self._began)])
        reached = np.maximum(np.maximum.accumulate(samples), self._reached)
        self._reached, done = int(reached[-1]), 0
        while self.ended < len(design.ends) and self._reached >= design.due[self.ended]:
            row = int(reached.searchsorted(design.due[self.ended]))
            stop = max(row + int(reached[row] < design.ends[self.ended]), done)
            self._take(values[done:stop], reached[done:stop])
            done = stop
            self._end_phase()
            yield row
        self._take(values[done:], reached[done:])

    def close(self) -> None:
        """The batch has no more rows."""
        while self.ended < len(self._spans):
            self._end_phase()
        self._describe()

    def _open(self, phase: int) -> None:
        start, end = self._spans[phase]
        self._phase, self._before = phase, self._now
        self._sums, self._counts = np.zeros((2, end - start, self._design.course.shape[1]))
        self._latest = np.full(self._sums.shape[1], np.nan)

    def _take(self, values: Floats, samples: Ints) -> None:
        if not len(values):
            return
        known, width = ~np.isnan(values), values.shape[1]
        values = values.clip(-_LARGEST, _LARGEST)
        cells = (np.maximum(samples - self._spans[self._phase][0], 0)[:, None] * width + np.arange(width))[known]
        # Added one by one, so that the sums do not depend on how the rows were cut.
        np.add.at(self._sums.reshape(-1), cells, values[known])
        np.add.at(self._counts.reshape(-1), cells, 1.0)
        last = values[len(values) - 1 - known[::-1].argmax(axis=0), np.arange(width)]
        self._latest, self._now = np.where(np.isnan(last), self._latest, last), float(values[-1, -1])

    def _end_phase(self) -> None:
        self._describe()
        self.ended += 1
        if self.ended < len(self._spans):
            self._open(self.ended)

    def _describe(self) -> None:
        means = self._sums / np.where(self._counts > 0, self._counts, np.nan)
        first, last = self._design.widths[self._phase : self._phase + 2]
        self.features[first:last] = self._design.describe(
            self._phase, means, self._latest[:-1], self._now - self._before
        )
