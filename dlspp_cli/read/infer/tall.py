"""Whether a table has a row for each reading, and which column then names the variable."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.read.convert.quality import proven_scheme
from dlspp_cli.read.infer.keys import counts_rows, evident_times
from dlspp_cli.read.infer.sample import Sample
from dlspp_cli.read.spelling.names import named, rank, words


def find_tag(sample: Sample, free: Sequence[str], batch: str | None, series: bool) -> tuple[str | None, str | None]:
    """The tag column of a tall table, and its clock where that shows only by standing still through the tags."""
    times, numbers, values = evident_times(sample, free), readings(sample, free), named(free, "value")
    clock = max(times, key=sample.count, default=None)
    crowded = clock is not None and sample.count(batch, clock) < 0.7 * sample.rows
    tags = [name for name in named(free, "tag") if crowded or sample.count(name) < max(sample.rows, 2)]
    if tags and values and (batch or words(tags[0]) != "name") and (crowded or set(numbers) <= set(values)):
        unread = [name for name in numbers if name not in values and sample.runs(name) > sample.rows / 2]
        if 2 * len(unread) < len(sample.columns):  # or else it is a wide table that happens to have these names
            return max(tags, key=lambda name: (sample.count(name), sample.kind(name) == "text")), None
    if len(numbers) > 3:
        return None, None
    halting = None if clock else next((name for name in free if _halts(sample, name)), None)
    for name in (name for name in free if name not in (*times, halting) and rank(name, "flag") is None):
        others = [other for other in numbers if other not in (name, halting)]
        worded = sample.kind(name) == "text" and rank(name, "step") is None
        if len(others) != 1 or not (worded or sample.is_whole(name)) or not 1 < sample.count(name) <= sample.rows / 3:
            continue
        in_turn = sample.runs(name) > 0.9 * sample.rows
        if halting and in_turn and _differ(sample, others[0], name):
            return name, halting
        if clock and sample.count(batch, clock, name) > 0.95 * sample.rows:
            overlap = sample.kind(clock) == "stamp" and (sample.steps(clock, sample.groups(batch)) < 0).any()
            if (worded and crowded and (batch or series)) or (
                (crowded or in_turn or overlap) and _differ(sample, others[0], name)
            ):
                return name, None
    return None, None


def readings(sample: Sample, free: Sequence[str]) -> list[str]:
    """The columns of numbers that are named for no other role, and are neither codes nor row numbers."""
    numbers = [name for name in free if sample.kind(name) == "number"]
    roles = ("time", "step", "index", "batch", "tag", "flag")
    plain = [name for name in numbers if all(rank(name, role) is None for role in roles)]
    if len(plain) > 5:
        return plain
    return [name for name in plain if not are_codes(sample, name) and not counts_rows(sample, name, sample.groups())]


def are_codes(sample: Sample, name: str) -> bool:
    """Whether a column holds OPC's quality codes and little else, whatever its name."""
    return sample.is_whole(name) and len(texts := sample.texts(name)) < 9 and proven_scheme(texts) is not None


def _halts(sample: Sample, name: str) -> bool:
    """Whether a column rises, but only every few rows."""
    if sample.kind(name) != "number" or not len(steps := sample.steps(name, sample.groups())):
        return False
    return bool(np.mean(steps == 0) > 0.45 and (steps > 0).sum() > 4 * (steps < 0).sum() + 4)


def _differ(sample: Sample, value: str, tag: str) -> bool:
    """Whether the values under each tag keep to a level of their own, as different quantities do."""
    values, tags = sample.values(value), sample.groups(tag)
    values, tags = values[np.isfinite(values)], tags[np.isfinite(values)]
    with np.errstate(all="ignore"):
        levels = np.bincount(tags, values) / np.bincount(tags)
        return len(values) > 0 and bool(np.var(values - levels[tags]) < 0.2 * np.var(values))
