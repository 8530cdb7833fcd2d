"""Recognizing a training batch by its values, as its name may be another's too."""

import zlib

import numpy as np

from dlspp_cli.maths.arrays import Floats


class Fingerprint:
    """Of the rows so far: their count and their checksum, in one number."""

    def __init__(self) -> None:
        self._rows, self._checksum = 0, 0

    def add(self, rows: Floats) -> int:
        # Single precision forgives the last digits that a spreadsheet drops. Gaps and zeros each have one spelling.
        with np.errstate(over="ignore"):
            values = np.where(np.isnan(rows), np.inf, rows + 0.0).astype("<f4", order="C")
        self._rows, self._checksum = self._rows + len(rows), zlib.crc32(values.data, self._checksum)
        return self._rows << 32 | self._checksum
