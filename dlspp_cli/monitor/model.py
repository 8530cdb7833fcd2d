"""All that scoring needs."""

from dataclasses import dataclass
from typing import Any

from dlspp_cli.arrays import Floats
from dlspp_cli.batches import Roles
from dlspp_cli.monitor.baseline import Baseline
from dlspp_cli.monitor.timeline import Timeline

STATISTICS = ("t2", "q", "combined")


@dataclass(frozen=True)
class Model:
    """`limits` is phases × `STATISTICS`, and `thresholds` has an entry for each chart that raises alarms.

    `missing` are the codes for a missing value. `record` says how the model was fitted, as `dlspp fit` prints it.
    """

    variables: tuple[str, ...]
    units: tuple[str, ...]
    roles: Roles
    missing: tuple[str, ...]
    timeline: Timeline
    baseline: Baseline
    limits: Floats
    thresholds: Floats
    record: dict[str, Any]


def combined_index(t2: Floats, q: Floats, limits: Floats) -> Floats:
    """Yue and Qin's index. `limits` has a row for each value."""
    return t2 / limits[:, 0] + q / limits[:, 1]
