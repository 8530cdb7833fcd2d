"""Inputs for the speed benchmarks: `python -m tests.benchmarks.inputs SEED PATH`. The file's name says what it holds.

100x10x400-8.npz is batches × variables × samples with 8 phases, and 20000-10.txt a series with 10 levels. With 0
phases the variables are independent noise. A word before the extension picks a layout: tall, uneven, steps, or bomb for
an archive of zeros that would not fit in memory. Files that differ only in their number of batches hold one process.
The word outcomes gives a table with a result of each batch.
"""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from tests.processes import latent_series, uneven_ends

CHUNK_CELLS = 10_000_000


def chunks(seed, batches, variables, samples, phases):
    """Two drivers whose loadings change from phase to phase, on a trajectory whose first variable keeps rising."""
    rng = np.random.default_rng(seed)
    ends = uneven_ends(rng, samples, phases) if samples >= 10 * phases > 0 else (samples,)
    loadings = rng.normal(size=(phases, variables, 2))
    course = 20 * np.sin(np.outer(rng.uniform(2, 9, variables), np.linspace(0, 1, samples)))
    course[0] = np.linspace(0, 20 * samples, samples)
    size = max(1, CHUNK_CELLS // (variables * samples))
    for first in range(0, batches, size):
        count = min(size, batches - first)
        drivers = latent_series(rng, 2 * count, samples, [0.8]).reshape(count, 2, samples)
        values = 0.5 * rng.normal(size=(count, variables, samples)) + course
        for phase, start, end in zip(loadings, (0, *ends), ends, strict=False):
            values[:, :, start:end] += phase @ drivers[:, :, start:end]
        yield first, values, ends


def tables(seed, shape, layout):
    rng = np.random.default_rng(seed)
    for first, values, ends in chunks(seed, *shape):
        count, variables, samples = values.shape
        kept = np.ones((count, samples), bool)
        if layout in ("uneven", "steps"):
            kept = rng.random((count, samples)) > rng.uniform(0, 0.2, (count, 1))
        batch, sample = np.nonzero(kept)
        columns = {"batch": np.char.add("B", (first + batch).astype(str)), "time": kept.cumsum(axis=1)[kept]}
        if layout == "steps":
            columns["step"] = np.searchsorted(ends, sample, side="right") + 1
        rows, names = values[batch, :, sample].round(4), [f"tag{number}" for number in range(1, variables + 1)]
        if layout == "tall":
            keys = {name: column.repeat(variables) for name, column in columns.items()}
            yield pa.table(keys | {"tag": np.tile(names, len(rows)), "value": rows.ravel()})
        else:
            yield pa.table(columns | dict(zip(names, rows.T, strict=True)))


def write_table(path, parts):
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pa.concat_tables(parts), path)
    elif path.suffix == ".xlsx":
        pa.concat_tables(parts).to_pandas().to_excel(path, index=False)
    else:
        with pa.output_stream(path) as file:
            for number, part in enumerate(parts):
                pyarrow.csv.write_csv(
                    part, file, pyarrow.csv.WriteOptions(include_header=not number, quoting_style="none")
                )


def write_npy(file, shape, parts):
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": tuple(shape[:3])})
    for part in parts:
        file.write(part.tobytes())


def write(seed, path):
    size, *layout, suffix = path.name.split(".")
    shape = [int(number) for number in size.replace("-", "x").split("x")]
    if len(shape) == 2:
        rng = np.random.default_rng(seed)
        levels = 2 * rng.normal(size=shape[1])
        series = np.repeat(levels, np.diff([0, *uneven_ends(rng, *shape)])) + rng.normal(size=shape[0])
        np.save(path, series) if suffix == "npy" else np.savetxt(path, series, "%.5f")
    elif layout == ["bomb"]:
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("X.npy", "w", force_zip64=True) as file,
        ):
            write_npy(file, shape, [np.zeros(shape[1:3])] * shape[0])
    elif layout == ["outcomes"]:
        levels = np.concatenate([values[:, 1, : ends[0]].mean(axis=1) for _, values, ends in chunks(seed, *shape)])
        outcomes = levels + levels.std() * np.random.default_rng(seed).normal(size=len(levels)) / 2
        write_table(path, [pa.table({"batch": np.arange(1, len(levels) + 1), "y": outcomes})])
    elif suffix == "npy":
        with path.open("wb") as file:
            write_npy(file, shape, (values for _, values, _ in chunks(seed, *shape)))
    elif suffix in ("npz", "mat"):
        from scipy.io import savemat

        arrays = {"X": np.concatenate([values for _, values, _ in chunks(seed, *shape)])}
        np.savez(path, **arrays) if suffix == "npz" else savemat(path, arrays)
    else:
        write_table(path, tables(seed, shape, layout[0] if layout else "long"))


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]))
