"""Without a time column, only the order of the rows can show that two runs share one name."""

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.runtime.errors import DlsppError

_FEWEST_IN_A_RUN = 10


class Stretches:
    """Follows the stretches of consecutive rows of one batch. Short ones are interleaved batches, and harmless."""

    def __init__(self) -> None:
        self._first_rows: dict[float, int] = {}
        self._code, self._start, self._rows = np.nan, 0, 0

    def add(self, codes: Floats, names: list[str], source: str) -> None:
        """Take the next rows' batches, and refuse one that comes again after other batches."""
        heads = np.flatnonzero(np.diff(codes, prepend=self._code) != 0)
        starts = np.concatenate([[self._start], self._rows + heads])
        owners = np.concatenate([[self._code], codes[heads]])
        self._rows += len(codes)
        self._code, self._start = owners[-1], int(starts[-1])
        long = (np.diff(starts, append=self._rows) >= _FEWEST_IN_A_RUN) & ~np.isnan(owners)
        for code, start in zip(owners[long].tolist(), starts[long].tolist(), strict=True):
            if (first := self._first_rows.setdefault(code, start)) != start:
                raise DlsppError(
                    f"In {source}, batch {names[int(code)]} starts at data row {first + 1:,} and again at "
                    f"{start + 1:,}, and no time column shows whether that is one run or two.",
                    "Give each run a name of its own, or keep each batch's rows together.",
                )
