"""The sample files, the same on every run."""

import io
from collections.abc import Mapping
from datetime import datetime, timedelta

import numpy as np

from dlspp_cli.maths.arrays import Floats
from dlspp_cli.sample.fermenter import ENDS, HOURS_PER_SAMPLE, SENSORS, STEPS, simulate, simulate_uneven, with_faults
from dlspp_cli.sample.lab import MEDIA, moistures, titres
from dlspp_cli.write.text import csv_lines

_SEED = 2024
_NAMES = [sensor.name for sensor in SENSORS]
_HEADINGS = [f"{sensor.name} [{sensor.unit}]" if sensor.unit else sensor.name for sensor in SENSORS]

_README = f"""# Sample data

A simulated fed-batch fermenter, sampled every half hour. `dlspp sample DIR` writes these files again.

| file | what it holds |
|---|---|
| `fermenter.csv` | 40 normal batches × 8 variables × 160 samples. The phases end at {", ".join(map(str, ENDS))} |
| `fermenter.npz` | the same batches, as an array |
| `faulty.csv` | a normal batch, a pH offset from sample 60, a feed drift from 90 and a stuck oxygen probe from 100 |
| `export.csv` | 24 uneven batches as a plant exports them: a title, units, semicolons, decimal commas, timestamps, \
recipe steps, gaps, and a batch that was cut short |
| `outcomes.csv` | the titre of each batch of `fermenter.csv`. It falls with the temperature in phase 2, \
and rises with the pH in phase 3 |
| `log.csv` | a continuous log of 40 uneven batches, with idle rows between them. The 12th has too high a pH while \
cooling, and the 29th too cold a jacket during growth |
| `lab.csv` | a lab's results for `log.csv`: the medium, a titre that also depends on it, \
and a moisture that is mere noise |
| `flow.csv` | one series for `dlspp segment`, whose level changes after samples 120, 200 and 340 |
"""


def sample_files() -> dict[str, str | bytes]:
    """Each file's content, by name."""
    normal, faulty, uneven, series, lab, logged = np.random.default_rng(_SEED).spawn(6)
    runs = [simulate(normal) for _ in range(40)]
    batches = {f"F{number:03}": _as_recorded(run.values) for number, run in enumerate(runs, 1)}
    results = zip(batches, titres(lab, runs).round(2).tolist(), strict=True)
    return {
        "README.md": _README,
        "fermenter.csv": _long_table(batches),
        "fermenter.npz": _archive(batches),
        "faulty.csv": _long_table({name: _as_recorded(values) for name, values in with_faults(faulty).items()}),
        "export.csv": _plant_export(uneven),
        "outcomes.csv": csv_lines([["batch", "titre [g/L]"], *results]),
        **_log_and_lab(logged),
        "flow.csv": _flow(series),
    }


def _as_recorded(values: Floats) -> Floats:
    return np.column_stack([column.round(sensor.decimals) for column, sensor in zip(values.T, SENSORS, strict=True)])


def _long_table(batches: Mapping[str, Floats]) -> str:
    header = ["batch", "time [h]", *_HEADINGS]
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
        run = simulate_uneven(rng)
        cells = np.char.replace(_as_recorded(run.values).astype("U12"), ".", ",").astype("U12")
        cells[rng.random(cells.shape) < 0.003] = "Bad"
        outage = rng.integers(10, 130)
        cells[outage : outage + rng.integers(0, 9), rng.integers(len(SENSORS))] = "I/O Timeout"
        start = datetime(2024, 3, 4, 6) + timedelta(days=5 * number)
        for sample, row in enumerate(cells[:50] if number == 16 else cells):
            moment = start + timedelta(hours=sample * HOURS_PER_SAMPLE)
            lines.append(";".join([f"24-{101 + number}", f"{moment:%d.%m.%Y %H:%M}", STEPS[run.steps[sample]], *row]))
    return "\n".join(lines) + "\n"


def _log_and_lab(rng: np.random.Generator) -> dict[str, str]:
    runs, media = [simulate_uneven(rng) for _ in range(40)], rng.choice(list(MEDIA), 40).tolist()
    titre, moisture = titres(rng, runs) + [MEDIA[medium] for medium in media], moistures(rng, runs)
    runs[11].values[runs[11].steps == 3, _NAMES.index("pH")] += 0.2
    runs[28].values[runs[28].steps == 0, _NAMES.index("jacket_temperature")] -= 4
    log: list[list[object]] = [["time", "step", *_HEADINGS]]
    lab: list[list[object]] = [["Start", "medium", "titre [g/L]", "moisture [%]"]]
    now, tick = datetime(2024, 3, 4, 6), timedelta(hours=HOURS_PER_SAMPLE)
    for run, medium, *results in zip(runs, media, titre.round(2).tolist(), moisture.round(2).tolist(), strict=True):
        idle = [["idle", 21, 21, 7, 100, 0, 0, 0, 0.04]] * int(rng.integers(4, 9))
        lab.append([f"{now + len(idle) * tick:%d.%m.%Y %H:%M}", medium, *results])
        for row in idle + [
            [STEPS[step], *row] for step, row in zip(run.steps, _as_recorded(run.values).tolist(), strict=True)
        ]:
            log.append([f"{now:%Y-%m-%d %H:%M}", *row])
            now += tick
    return {"log.csv": csv_lines(log), "lab.csv": csv_lines(lab)}


def _flow(rng: np.random.Generator) -> str:
    flow = np.repeat([12.0, 18.5, 15.0, 21.0], [120, 80, 140, 60]) + rng.normal(scale=0.8, size=400)
    start = datetime(2024, 3, 4, 6)
    rows = ([f"{start + timedelta(minutes=minute)}", value] for minute, value in enumerate(flow.round(2).tolist()))
    return csv_lines([["time", "flow"], *rows])
