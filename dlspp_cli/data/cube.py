"""Batches of one length with no gaps: what the method works on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints

CHUNK_BYTES = 96 * 2**20


@dataclass(frozen=True)
class Cube:
    """Batches × variables × samples. `load` fetches the batches with the given indices, to be read only."""

    batches: int
    variables: int
    samples: int
    load: Callable[[Ints], Floats] = field(repr=False)

    @classmethod
    def of(cls, values: Floats) -> "Cube":
        """A cube over an array in memory."""

        def load(indices: Ints) -> Floats:
            consecutive = len(indices) and bool((np.diff(indices) == 1).all())
            return values[indices[0] : indices[-1] + 1] if consecutive else values[indices]

        batches, variables, samples = values.shape
        return cls(batches, variables, samples, load)

    def __reduce__(self) -> tuple[Callable[[Floats], "Cube"], tuple[Floats]]:
        return Cube.of, (self.values(),)

    def values(self) -> Floats:
        """All batches at once."""
        return self.load(np.arange(self.batches))

    def batch(self, index: int) -> Floats:
        """One batch, as variables × samples."""
        values: Floats = self.load(np.array([index]))[0]
        return values

    def chunks(self) -> Iterator[Floats]:
        """All batches, a bounded number of bytes at a time. The split depends on the shape alone."""
        size = max(1, CHUNK_BYTES // (8 * self.variables * self.samples))
        for indices in np.array_split(np.arange(self.batches), -(-self.batches // size)):
            yield self.load(indices)

    def select(self, indices: Ints) -> "Cube":
        """The cube of some batches; one may be named more than once."""
        return Cube(len(indices), self.variables, self.samples, lambda inner: self.load(indices[inner]))
