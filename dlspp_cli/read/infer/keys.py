"""Which columns say where a row belongs: its batch, its time and, in a tall table, its tag.

Names are trusted first. Content decides between several likely names, and alone only where it leaves no doubt.
"""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.maths.arrays import Ints
from dlspp_cli.read.infer.sample import STAMPS, Sample
from dlspp_cli.read.spelling.names import named, rank, shared_stem
from dlspp_cli.read.spelling.stamps import DAY
from dlspp_cli.runtime.errors import DlsppError

_FEWEST_TO_COUNT = 5
_SECONDS = (0.001, 1, 60, 3600, 86_400)
_UNIT_RATIOS = {one / other for one in _SECONDS for other in _SECONDS}


def evident_times(sample: Sample, free: Sequence[str]) -> list[str]:
    """Columns of timestamps, and numeric ones that are named as the time."""
    stamps = [name for name in free if sample.kind(name) in STAMPS]
    return stamps + [name for name in named(free, "time", (0, 1)) if sample.kind(name) == "number"]


def named_batches(sample: Sample, free: Sequence[str]) -> list[str]:
    """The columns whose names mean a batch and whose content agrees, surest first."""
    return [name for name in named(free, "batch") if sample.kind(name) != "empty" and _could_label(sample, name)]


def choose_batch(sample: Sample, names: Sequence[str]) -> str:
    """Of equally sure names, such as Lot and Wafer, the one that divides the rows most finely."""
    rivals = [name for name in names if rank(name, "batch") == rank(names[0], "batch")]
    if len(rivals) == 1:
        return rivals[0]
    finest = max(rivals, key=sample.count)
    if sample.count(*rivals) > sample.count(finest):
        raise DlsppError(
            f"The columns {' and '.join(rivals)} both seem to name the batch, and they divide the rows differently.",
            "Name one with --batch; if it takes both to tell a batch, join them in one column.",
        )
    return finest


def unnamed_batch(sample: Sample, free: Sequence[str], tag: str | None, alone: bool) -> str | None:
    """A column that must be the batch, whatever it is called: the time starts again with each of its values.

    In a table that stands `alone`, so must one whose labels come in blocks, with a pause between them or numbered
    alike (R-101, R-102).
    """
    times = evident_times(sample, free)
    others = [name for name in free if name not in times and rank(name, "step") is None]
    labels = [name for name in others if sample.kind(name) == "text" or sample.is_whole(name)]
    labels = sorted((name for name in labels if 1 < sample.count(name) <= sample.rows / 3), key=sample.count)
    clock = max(times, key=sample.count, default=None)
    if clock and sample.count(clock, tag) < 0.7 * sample.rows:
        labels = [name for name in labels if sample.count(name, clock, tag) > 0.95 * sample.rows]
        # Noisy whole numbers can set the rows apart by chance, but their groups do not run through the time.
        return next((name for name in labels if sample.kind(name) == "text" or _restarts(sample, name, clock)), None)
    blocks = [name for name in labels if sample.runs(name) == sample.count(name)] if alone else []
    for name in blocks:
        counters = (other for other in others if not clock and other != name and sample.kind(other) == "number")
        if clock and _pauses_between(sample, name, clock):
            return name
        if _numbered_alike(sample, name) or any(_counts_afresh(sample, other, name) for other in counters):
            return name
    return None


def counts_rows(sample: Sample, name: str, groups: Ints) -> bool:
    """Whether a column goes up by one with nearly every row, as a record number does."""
    if not sample.is_whole(name) or sample.rows < _FEWEST_TO_COUNT:
        return False
    return len(steps := sample.steps(name, groups)) > 0 and bool(np.mean(steps == 1) >= 0.95)


def follows_clock(sample: Sample, name: str, time: str, groups: Ints) -> bool:
    """Whether a column is the time again, in one of the usual units and to within its rounding."""
    own, clock = sample.steps(name, groups), sample.steps(time, groups)
    if len(own) != len(clock) or len(own) < _FEWEST_TO_COUNT or not own.any() or not clock.any():
        return False
    ratio = np.abs(own).sum() / np.abs(clock).sum()
    factor = min(_UNIT_RATIOS, key=lambda factor: abs(np.log(ratio / factor)))
    apart = np.abs(own - factor * clock)
    return bool(abs(ratio / factor - 1) < 1e-3 and np.quantile(apart, 0.95) <= 0.1 * np.median(np.abs(own)))


def find_times(sample: Sample, free: Sequence[str], batch: str | None, tag: str | None, headed: bool) -> list[str]:
    """Every column that tells the time or counts the samples, the best first."""
    evident = evident_times(sample, free)
    numbers = [name for name in free if name not in evident and sample.kind(name) == "number"]
    groups = sample.groups(batch, tag)
    found = [name for name in named(numbers, "time") if _keeps_time(sample, name, groups)]
    if found == list(sample.columns):  # something must be left to model
        found = []
    if evident or found:
        found = [name for name in found if name != "T" or not evident]
        if len(evident) > 1:  # the finest first: a batch's start date tells no rows apart
            evident.sort(
                key=lambda name: (-round(sample.count(batch, name) / sample.rows, 1), _preference(sample, name))
            )
        # A clock that starts again at each step yields to one that runs on.
        restarting = {name for name in evident + found if _falls_back(sample, name, groups)}
        return sorted(evident + found, key=restarting.__contains__)
    if len(numbers) < 2:
        return []
    if not headed and sample.counts_evenly(numbers[0], groups) and sample.rises(numbers[0], groups):
        return numbers[:1]
    return [name for name in numbers if _is_unnamed_time(sample, name, groups)][:1]


def is_saved_index(sample: Sample, name: str, batch: str | None) -> bool:
    """Row numbers under no name, as pandas and R save them."""
    return rank(name, "index") == 0 and sample.is_whole(name) and sample.count(batch, name) > 0.95 * sample.rows


def _could_label(sample: Sample, name: str) -> bool:
    tier = rank(name, "batch")
    if tier == 0:
        return True
    if sample.count(name) > max(sample.rows / 2, 1):
        return False
    in_blocks = sample.runs(name) == sample.count(name)
    return sample.kind(name) != "number" or in_blocks or (tier == 1 and sample.is_whole(name))


def _falls_back(sample: Sample, name: str, groups: Ints) -> bool:
    """Whether a clock returns to its start now and then. Jumbled rows do so more often, and midnight from further."""
    steps = sample.steps(name, groups)
    falls = (steps < 0) & ((sample.kind(name) == "number") | (steps > -DAY / 2))
    return bool(groups.max() < falls.sum() < len(steps) / 4) and sample.kind(name) not in ("stamp", "date")


def _restarts(sample: Sample, batch: str, clock: str) -> bool:
    return sample.runs(batch) == sample.count(batch) or sample.counts_evenly(clock, sample.groups(batch))


def _pauses_between(sample: Sample, name: str, clock: str) -> bool:
    pauses, changes = np.diff(sample.values(clock)), np.diff(sample.codes(name)) != 0
    return bool(changes.sum() > 1 and (np.abs(pauses[changes]) > 3 * np.quantile(pauses[~changes], 0.95)).all())


def _counts_afresh(sample: Sample, counter: str, batch: str) -> bool:
    groups = sample.groups(batch)
    repeats = sample.count(counter) < 0.7 * sample.rows
    return repeats and sample.counts_evenly(counter, groups) and sample.rises(counter, groups)


def _numbered_alike(sample: Sample, name: str) -> bool:
    stem = shared_stem(sample.texts(name)) if sample.kind(name) == "text" else None
    return stem is not None and rank(stem, "step") is None


def _keeps_time(sample: Sample, name: str, groups: Ints) -> bool:
    """For a name that may mean the time. T is a temperature, unless it counts evenly in several batches."""
    if name == "T" and not groups.any():
        return False
    if name == "T" or rank(name, "step") == 0:
        return sample.counts_evenly(name, groups) and sample.count(name) > 5
    steps = sample.steps(name, groups)
    even = len(steps) > 0 and np.mean(np.abs(steps - np.median(steps)) < 0.1 * np.median(steps)) > 0.8
    return bool(even) or sample.rises(name, groups) or sample.counts_evenly(name, groups)


def _is_unnamed_time(sample: Sample, name: str, groups: Ints) -> bool:
    """Rising is not enough, as a totalizer rises too. But no measurement takes even steps in a jumbled order,
    or counts 1, 2, 3 in every batch.
    """
    nameless = rank(name, "index") == 0
    if nameless and not sample.is_whole(name) and sample.rises(name, groups):
        return True
    first = float(sample.values(name)[0])
    if (1e9 < first < 4e9 or 1e12 < first < 4e12) and _keeps_time(sample, name, groups):  # it counts from 1970
        return True
    if not (nameless or groups.any()) or sample.rows < 8 * (groups.max() + 1):
        return False
    steps = sample.steps(name, groups)
    if not nameless and (steps == 1).all() and np.isin(sample.values(name), (0, 1)).sum() > groups.max():
        return True
    return len(steps) > 0 and 0.1 < float(np.mean(steps > 0)) < 0.9 and sample.counts_evenly(name, groups)


def _preference(sample: Sample, name: str) -> tuple[bool, int, str]:
    tier = rank(name, "time")
    return sample.kind(name) != "stamp", 3 if tier is None else tier, name
