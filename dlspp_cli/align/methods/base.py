"""What each way of aligning gives: a warp for finished batches, and a tracker for running ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from dlspp_cli.align.sampling import Track
from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats, Ints

#: Takes the next rows of one batch with their ticks, and gives each row's 0-based sample.
#: A shallow copy of one goes on by itself.
Placer = Callable[[Batch, Floats], Ints]


class Examples(NamedTuple):
    """Training batches as recorded and as aligned, with each aligned sample's fractional row, and each row's tick."""

    batches: Batches
    cube: Cube
    positions: Cube
    ticks: list[Floats]


class Tracker(ABC):
    """Says at which sample a row stands, from that row and the earlier ones alone."""

    #: Whether placing a batch takes so long that its places are worth keeping.
    slow: ClassVar[bool] = False

    @abstractmethod
    def start(self) -> Placer:
        """For one batch."""


class Warp(ABC):
    """Says which moment of a finished batch stands at each sample."""

    #: Its name in --align.
    method: ClassVar[str]

    @abstractmethod
    def ticks(self, track: Track) -> Floats:
        """The batch's tick at each sample; NaN where the batch has no such moment."""

    def ticks_of(self, tracks: Sequence[Track]) -> list[Floats]:
        """The same for several batches, which some warps do more quickly together."""
        return [self.ticks(track) for track in tracks]

    @abstractmethod
    def learn_tracker(self, examples: Examples) -> Tracker:
        """The counterpart for running batches, from some that this has aligned."""

    def values(self, track: Track, ticks: Floats) -> Floats:
        """The aligned batch, as samples × variables."""
        return track.at(ticks)
