"""A fed-batch fermenter. Two slow upsets differ from batch to batch, and each phase passes them to other sensors."""

from typing import NamedTuple

import numpy as np

from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints

HOURS_PER_SAMPLE = 0.5
STEPS = ("growth", "feeding", "production", "cooling")
ENDS = (36, 80, 136, 160)


class Sensor(NamedTuple):
    """`course` is the level at the start and at each phase's end. `spread` is the usual deviation from it.

    `activity` and `transfer` say, for each phase, how the sensor follows the culture's activity and the vessel's
    transfer of heat and oxygen.
    """

    name: str
    unit: str
    decimals: int
    course: tuple[float, ...]
    spread: float
    activity: tuple[float, ...]
    transfer: tuple[float, ...]


SENSORS = (
    Sensor("temperature", "°C", 3, (37, 37, 36.8, 30, 14), 0.25, (0.3, 0, 0.9, 0), (0, -0.9, 0, -1)),
    Sensor("jacket_temperature", "°C", 2, (36, 33, 27, 24, 6), 0.6, (-1, -0.5, 0, 0), (0, 0.8, 0.9, 1)),
    Sensor("pH", "", 3, (7, 6.8, 6.8, 6.9, 7.1), 0.03, (-1, 0, 0.9, 0.9), (0, 0, 0, 0)),
    Sensor("dissolved_oxygen", "%", 2, (92, 34, 30, 38, 80), 2.0, (-0.7, 0, -1, -0.6), (0.7, 0, 0, -0.7)),
    Sensor("agitation", "rpm", 1, (300, 420, 780, 700, 320), 9.0, (0, 0.7, 0, 0), (0, -0.7, -1, 0)),
    Sensor("feed_rate", "L/h", 3, (0.2, 0.25, 2.6, 1.8, 0.3), 0.035, (0, 1, -0.9, 0), (0, 0, 0, 0)),
    Sensor("base_flow", "mL/h", 1, (20, 110, 260, 150, 25), 4.5, (0.9, 0.9, 0, -0.9), (0, 0, 0, 0)),
    Sensor("offgas_co2", "%", 3, (0.3, 2.1, 4.4, 3.2, 0.6), 0.07, (0.7, 0.9, 0.5, 0.9), (0.7, 0, 0.8, 0)),
)

_MEMORY = (0.8, 0.6)
_NOISE = 0.3


class Run(NamedTuple):
    """One batch: samples × sensors, and each sample's recipe step."""

    values: Floats
    steps: Ints


def simulate(rng: np.random.Generator, ends: tuple[int, ...] = ENDS) -> Run:
    """One normal batch whose phases end at `ends`."""
    samples = ends[-1]
    steps = phase_of_samples(ends)
    upsets = rng.normal(size=(samples, 2))
    for sample in range(1, samples):
        upsets[sample] = _MEMORY * upsets[sample - 1] + np.sqrt(1 - np.square(_MEMORY)) * upsets[sample]
    within = np.interp(np.arange(1, samples + 1), (0, *ends), range(len(ends) + 1)) - steps
    eased = steps + within * within * (3 - 2 * within)
    columns = [
        np.interp(eased, range(len(sensor.course)), sensor.course)
        + sensor.spread * np.take(sensor.activity, steps) * upsets[:, 0]
        + sensor.spread * np.take(sensor.transfer, steps) * upsets[:, 1]
        + sensor.spread * rng.normal(scale=_NOISE, size=samples)
        for sensor in SENSORS
    ]
    return Run(np.column_stack(columns), steps)


def simulate_uneven(rng: np.random.Generator) -> Run:
    """One normal batch, each of whose steps is up to 15% shorter or longer than usual."""
    lengths = np.diff([0, *ENDS]) * rng.uniform(0.85, 1.15, len(ENDS))
    return simulate(rng, tuple(lengths.round().astype(int).cumsum().tolist()))


def with_faults(rng: np.random.Generator) -> dict[str, Floats]:
    """One normal batch, and three whose names say what goes wrong."""
    place = {sensor.name: index for index, sensor in enumerate(SENSORS)}
    batches = {name: simulate(rng).values for name in ("normal", "pH_offset", "feed_drift", "oxygen_stuck")}
    batches["pH_offset"][59:, place["pH"]] += 0.12
    batches["feed_drift"][89:, place["feed_rate"]] += 0.004 * np.arange(ENDS[-1] - 89)
    batches["oxygen_stuck"][99:, place["dissolved_oxygen"]] = batches["oxygen_stuck"][98, place["dissolved_oxygen"]]
    return batches
