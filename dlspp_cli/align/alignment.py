"""An alignment that was fitted on training batches, and is then applied to finished and running ones."""

from collections.abc import Callable
from dataclasses import dataclass

from dlspp_cli.align.clock import Clock
from dlspp_cli.align.jumps import UsualDuration
from dlspp_cli.align.methods.base import Tracker, Warp
from dlspp_cli.align.methods.indicator import IndicatorTracker
from dlspp_cli.align.resample import Resampled, resample
from dlspp_cli.data.batches import Batch, Batches
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.read.as_trained import with_step_numbers
from dlspp_cli.runtime.errors import DlsppError


@dataclass(frozen=True)
class Alignment:
    """`method` is never "auto". `longest` is the most ticks that a training batch took, and `steps` names the recipe
    steps that are followed. Models of format 1 hold no `warp`.
    """

    method: str
    samples: int
    warp: Warp | None
    tracker: Tracker
    clock: Clock
    longest: float
    steps: tuple[str, ...] = ()
    duration: UsualDuration | None = None

    @property
    def indicator(self) -> int | None:
        """The variable that the batches are aligned along, if they are."""
        return self.tracker.column if isinstance(self.tracker, IndicatorTracker) else None

    def apply(self, batches: Batches) -> Resampled:
        """Finished batches with the training variables, on this axis. Each is treated by itself, and keeps its gaps."""
        if self.warp is None:
            raise DlsppError("This model cannot align finished batches, as it is of format 1.", "Fit it again.")
        batches = self.duration.mended(batches) if self.duration else batches
        return resample(with_step_numbers(batches, self.steps), self.clock.interval, self.warp)

    def follow(self) -> Callable[[Batch], tuple[Floats, Ints]]:
        """Gives the tick and the sample of each of a running batch's next rows, whose steps count as `steps` do."""
        count, place = self.clock.start(self.samples), self.tracker.start()

        def follow(rows: Batch) -> tuple[Floats, Ints]:
            ticks = count(rows)
            return ticks, place(rows, ticks)

        return follow
