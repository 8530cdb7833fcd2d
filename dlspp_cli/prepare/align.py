"""Put batches on one time axis."""

import numpy as np

from dlspp_cli.batches import Batches
from dlspp_cli.cube import Cube
from dlspp_cli.errors import DlsppError
from dlspp_cli.prepare.aligned import Aligned
from dlspp_cli.settings import AlignSettings


def align(batches: Batches, settings: AlignSettings) -> Aligned:
    """The batches as a cube."""
    if len(batches) < 2:
        raise DlsppError("There is only one batch.", "Give at least two.")
    samples = int(np.median(batches.lengths))
    places = [np.linspace(0, n - 1, samples) for n in batches.lengths]
    cube = np.array(
        [[np.interp(p, np.arange(len(v)), v) for v in b.values.T] for b, p in zip(batches, places, strict=True)]
    )
    method = "none" if len(set(batches.lengths)) == 1 else "linear"
    return Aligned(batches, Cube.of(cube), method, places.__getitem__, notes=batches.notes)
