"""Writing batches, each of samples × variables, as plant systems export them."""

import io
from unittest import mock

import numpy as np
import pandas as pd

from dlspp_cli.data.batches import Batch
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.stream.rows import Stream


def long_rows(batches, names=None, variables=None):
    """A header and a row for each sample, as lists of cells."""
    names = names or [f"B{number}" for number in range(1, len(batches) + 1)]
    variables = variables or [f"v{number}" for number in range(1, batches[0].shape[1] + 1)]
    rows = [["batch", "time", *variables]]
    for name, values in zip(names, batches, strict=True):
        for time, row in enumerate(values.tolist()):
            rows.append([name, str(time), *("" if np.isnan(value) else repr(value) for value in row)])
    return rows


def text_of(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def long_csv(batches, **naming):
    return text_of(long_rows(batches, **naming))


def arriving(text, lines_at_a_time):
    """Standard input on which the lines come a few at a time."""
    lines = text.encode().splitlines(keepends=True)
    chunks = [b"".join(lines[start : start + lines_at_a_time]) for start in range(0, len(lines), lines_at_a_time)]

    class Pipe(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, target):
            chunk = chunks.pop(0) if chunks else b""
            chunks[:0] = [chunk[len(target) :]] * (len(chunk) > len(target))
            target[: min(len(chunk), len(target))] = chunk[: len(target)]
            return min(len(chunk), len(target))

    return mock.patch("sys.stdin", io.TextIOWrapper(io.BufferedReader(Pipe())))


def streamed_batches(text, like, lines_at_a_time=1, **options):
    """Each batch's values, times and steps as a monitor that was fitted on `like` gets them, and what was skipped."""
    pieces, skipped = {}, []
    with arriving(text, lines_at_a_time):
        for arrival in Stream(Expected.like(like, like.steps, None), ReadSettings(**options)):
            skipped += [f"Skipped line {line}: {why}." for line, why in sorted(arrival.skipped.items())]
            for piece in arrival.pieces:
                pieces.setdefault(piece.name, []).append(piece)

    def joined(parts):
        return None if parts[0] is None else np.concatenate(parts)

    fields = ("values", "time", "steps")
    return [
        Batch(name, *(joined([getattr(p, f) for p in own]) for f in fields)) for name, own in pieces.items()
    ], skipped


def assert_same_batches(found, wanted):
    assert [batch.name for batch in found] == [batch.name for batch in wanted]
    for one, other in zip(found, wanted, strict=True):
        np.testing.assert_array_equal(one.values, other.values)
        np.testing.assert_array_equal(one.steps, other.steps)
        assert (one.time is None and other.time is None) or np.allclose(one.time, other.time, rtol=0, atol=1e-4)


def plant_rows(batches=4, samples=30, seed=0):
    """A long table of two variables, a row a minute, with an hour between the batches."""
    random, batch, row = np.random.default_rng(seed), *np.divmod(np.arange(batches * samples), samples)
    return pd.DataFrame(
        {
            "batch": [f"B{number + 1}" for number in batch],
            "time": pd.Timestamp("2024-05-13 08:00") + pd.to_timedelta(batch * (samples + 60) + row, "min"),
            "flow": random.normal(50, 1, len(row)).round(2),
            "pH": random.normal(7, 0.1, len(row)).round(2),
        }
    )
