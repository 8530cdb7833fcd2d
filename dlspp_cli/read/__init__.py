"""Files, streams and data in memory → batches, with a record of what was found and done."""

import io
import sys
from pathlib import Path
from typing import Any

import numpy as np

from dlspp_cli.batches import Batch, Batches, Roles
from dlspp_cli.settings import ReadSettings


def _bytes(source: Any) -> bytes:
    source = source[0] if isinstance(source, list | tuple) else source
    return sys.stdin.buffer.read() if str(source) == "-" else Path(source).read_bytes()


def _of(batches: list[Batch], variables: Any, roles: Roles) -> Batches:
    names, lengths = tuple(b.name for b in batches), tuple(len(b.values) for b in batches)
    return Batches(names, tuple(map(str, variables)), ("",) * len(variables), lengths, batches.__getitem__, roles)


def read_batches(source: Any, settings: ReadSettings) -> Batches:
    """The batches in `source`."""
    data = source if isinstance(source, np.ndarray) else _bytes(source)
    if isinstance(data, bytes) and not data.startswith((b"PK", b"\x93NUMPY")):
        import pandas as pd

        frame = pd.read_csv(io.BytesIO(data), float_precision="round_trip")
        batch, time, *variables = frame.columns
        parts = [
            Batch(str(name), rows[variables].to_numpy(float), rows[time].to_numpy(float))
            for name, rows in frame.groupby(batch, sort=False)
        ]
        return _of(parts, variables, Roles(batch, time))
    held = np.load(io.BytesIO(data)) if isinstance(data, bytes) else data
    held = {"X": held} if isinstance(held, np.ndarray) else held
    cube = held["X"].astype(float)
    variables = held.get("variables", [f"x{j + 1}" for j in range(cube.shape[1])])
    return _of([Batch(str(i + 1), values.T) for i, values in enumerate(cube)], variables, Roles())


def read_series(source: Any, settings: ReadSettings) -> Batches:
    """The one series in `source`."""
    values = np.asarray(source, float) if isinstance(source, np.ndarray) else np.loadtxt(io.BytesIO(_bytes(source)))
    values = values.reshape(len(values), -1)
    return _of([Batch("series", values)], [f"x{j + 1}" for j in range(values.shape[1])], Roles())
