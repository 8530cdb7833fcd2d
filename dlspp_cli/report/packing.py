"""Numbers in the few bytes that a page has room for. `scripts/unpack.js` reads them."""

import json
from base64 import b64encode
from typing import Any

import numpy as np

from dlspp_cli.write.text import Record


def as_bytes(values: np.ndarray, dtype: str) -> str:
    return b64encode(np.ascontiguousarray(values, f"<{dtype}").tobytes()).decode()


def packed(rows: np.ndarray, width: int) -> Record:
    """Each row as whole steps above its lowest value, in `width` bytes a value. The highest code is a gap."""
    gap, known = 256**width - 1, np.where(np.isfinite(rows), rows, np.nan).astype(np.float64)
    low = np.nan_to_num(np.fmin.reduce(known, axis=1, keepdims=True))
    step = np.nan_to_num(np.fmax.reduce(known, axis=1, keepdims=True) - low) / (gap - 1)
    codes = np.nan_to_num(np.rint((known - low) / np.where(step > 0, step, 1.0)), nan=gap)
    return {"width": width, "scales": as_bytes(np.hstack([low, step]), "f8"), "codes": as_bytes(codes, f"u{width}")}


def script_json(value: Any) -> str:
    """JSON that cannot end the <script> element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_plain).replace("<", "\\u003c")


def _plain(array: Any) -> Any:
    """An array as lists, with null for what is not finite, and rounded to a millionth of its range."""
    values = np.asarray(array)
    if values.dtype.kind != "f" or not values.size:
        return values.tolist()
    finite = np.isfinite(values)
    if finite.any() and (extent := np.ptp(values[finite])) > 1e-290:
        # The smallest value keeps its digits too, for logarithmic axes.
        least = values[finite].min()
        scale = np.clip(100 * least, 1e-9 * extent, extent) if least > 0 else extent
        values = values.round(int(np.clip(6 - np.floor(np.log10(scale)), 0, 300)))
    return values.tolist() if finite.all() else np.where(finite, values, np.array(None)).tolist()
