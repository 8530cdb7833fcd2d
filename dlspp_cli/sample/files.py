"""The sample files, the same on every run."""

import io
from collections.abc import Mapping
from datetime import datetime, timedelta

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.sample.fermenter import ENDS, HOURS_PER_SAMPLE, SENSORS, STEPS, simulate, with_faults
from dlspp_cli.write.text import csv_lines

_SEED = 2024
_NAMES = [sensor.name for sensor in SENSORS]

_README = f"""# Sample data

A simulated fed-batch fermenter, sampled every half hour. `dlspp sample DIR` writes these files again.

| file | what it holds |
|---|---|
| `fermenter.csv` | 40 normal batches × 8 variables × 160 samples. The phases end at {", ".join(map(str, ENDS))} |
| `fermenter.npz` | the same batches, as an array |
| `faulty.csv` | a normal batch, a pH offset from sample 60, a feed drift from 90 and a stuck oxygen probe from 100 |
| `export.csv` | 24 uneven batches as a plant exports them: a title, units, semicolons, decimal commas, timestamps, \
recipe steps, gaps, and a batch that was cut short |
| `flow.csv` | one series for `dlspp segment`, whose level changes after samples 120, 200 and 340 |
"""


def sample_files() -> dict[str, str | bytes]:
    """Each file's content, by name."""
    normal, faulty, uneven, series = np.random.default_rng(_SEED).spawn(4)
    batches = {f"F{number:03}": _as_recorded(simulate(normal).values) for number in range(1, 41)}
    return {
        "README.md": _README,
        "fermenter.csv": _long_table(batches),
        "fermenter.npz": _archive(batches),
        "faulty.csv": _long_table({name: _as_recorded(values) for name, values in with_faults(faulty).items()}),
        "export.csv": _plant_export(uneven),
        "flow.csv": _flow(series),
    }


def _as_recorded(values: Floats) -> Floats:
    return np.column_stack([column.round(sensor.decimals) for column, sensor in zip(values.T, SENSORS, strict=True)])


def _long_table(batches: Mapping[str, Floats]) -> str:
    header = ["batch", "time [h]", *(f"{s.name} [{s.unit}]" if s.unit else s.name for s in SENSORS)]
    rows = (
        [name, sample * HOURS_PER_SAMPLE, *row]
        for name, values in batches.items()
        for sample, row in enumerate(values.tolist(), 1)
    )
    return csv_lines([header, *rows])


def _archive(batches: Mapping[str, Floats]) -> bytes:
    archive = io.BytesIO()
    np.savez_compressed(
        archive,
        X=np.array([values.T for values in batches.values()]),
        variables=_NAMES,
        batches=list(batches),
        time=HOURS_PER_SAMPLE * np.arange(1, ENDS[-1] + 1),
    )
    return archive.getvalue()


def _plant_export(rng: np.random.Generator) -> str:
    lines = ["Fermenter 2, batch history", "", ";".join(["Batch", "Timestamp", "Step", *_NAMES])]
    lines.append(";".join(["", "", "", *(sensor.unit for sensor in SENSORS)]))
    for number in range(24):
        lengths = np.diff([0, *ENDS]) * rng.uniform(0.85, 1.15, len(ENDS))
        run = simulate(rng, tuple(lengths.round().astype(int).cumsum().tolist()))
        cells = np.char.replace(_as_recorded(run.values).astype("U12"), ".", ",").astype("U12")
        cells[rng.random(cells.shape) < 0.003] = "Bad"
        outage = rng.integers(10, 130)
        cells[outage : outage + rng.integers(0, 9), rng.integers(len(SENSORS))] = "I/O Timeout"
        start = datetime(2024, 3, 4, 6) + timedelta(days=5 * number)
        for sample, row in enumerate(cells[:50] if number == 16 else cells):
            moment = start + timedelta(hours=sample * HOURS_PER_SAMPLE)
            lines.append(";".join([f"24-{101 + number}", f"{moment:%d.%m.%Y %H:%M}", STEPS[run.steps[sample]], *row]))
    return "\n".join(lines) + "\n"


def _flow(rng: np.random.Generator) -> str:
    flow = np.repeat([12.0, 18.5, 15.0, 21.0], [120, 80, 140, 60]) + rng.normal(scale=0.8, size=400)
    start = datetime(2024, 3, 4, 6)
    rows = ([f"{start + timedelta(minutes=minute)}", value] for minute, value in enumerate(flow.round(2).tolist()))
    return csv_lines([["time", "flow"], *rows])
