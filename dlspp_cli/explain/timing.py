"""The plant's time at the aligned samples."""

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, median

_BATCHES_FOR_PACE = 15


def usual_pace(aligned: Aligned) -> Floats:
    """The time from each sample to the next; without a clock, the rows."""
    times = []
    for index in even_windows(len(aligned.batches), _BATCHES_FOR_PACE)[0].tolist():
        rows, time = aligned.positions.batch(index)[0], aligned.batches.load(index).time
        times.append(rows if time is None else np.interp(rows, np.arange(len(time)), time))
    return median(np.diff(times))
