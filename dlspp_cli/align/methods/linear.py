"""Stretching each batch evenly."""

from dataclasses import dataclass

import numpy as np

from dlspp_cli.align.methods.base import Examples, Tracker, Warp
from dlspp_cli.align.methods.open_end import PathTracker
from dlspp_cli.align.sampling import Track
from dlspp_cli.maths.arrays import Floats


@dataclass(frozen=True)
class LinearWarp(Warp):
    """A running batch's length is unknown, so it cannot be stretched, and is tracked by its course."""

    method = "linear"

    samples: int

    def ticks(self, track: Track) -> Floats:
        return np.linspace(0, track.ticks[-1], self.samples)

    def learn_tracker(self, examples: Examples) -> Tracker:
        return PathTracker.learn(examples.cube)
