"""The role of every column of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import is_none, match, named, rank, require, words
from dlspp_cli.read.spelling.numbers import is_number, means_no_value
from dlspp_cli.read.spelling.stamps import customary_order, utc_offset
from dlspp_cli.read.steps import MOST_STEPS
from dlspp_cli.read.tables import keys
from dlspp_cli.read.tables.sample import STAMPS, Sample
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing


@dataclass
class Plan:
    """`numbers` may be variables, and `labels` are texts that may be the step. A tall table's `numbers` is its value.

    `orders` are the date orders to try, where the time is not a number. `flags` maps a column of numbers to its
    quality flag, and `unused` any other column to what it is. `batch_tag` is sought among the tags of a tall table
    that has no column for the batch.
    """

    batch: str | None = None
    time: str | None = None
    date: str | None = None
    tag: str | None = None
    batch_tag: str | None = None
    unit: str | None = None
    time_kind: str = "number"
    orders: tuple[str, ...] = ()
    utc_offset: float | None = None
    batch_once: bool = False
    numbers: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    unused: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def plan_columns(sample: Sample, settings: ReadSettings, headed: bool, alone: bool, series: bool) -> Plan:
    """Decide the roles. A table is `alone` if it is the whole input, and a `series` is expected to be one batch."""
    names = list(sample.columns)
    plan = Plan(unused={name: "ignored" for wanted in settings.ignore if (name := match(wanted, names))})
    plan.batch = match(settings.batch, names) if settings.batch else None
    plan.time = _given(settings.time, names, "--time")
    variables = [name for wanted in settings.variables if (name := match(wanted, names))]
    step = match(settings.step, names) if settings.step else None
    _require_one_role([plan.batch, plan.time, step, *variables])

    def free() -> list[str]:
        taken = {plan.batch, plan.time, plan.date, plan.tag, plan.unit, step, *variables, *plan.numbers, *plan.unused}
        return [name for name in names if name not in taken]

    given_time = [plan.time] if plan.time else []
    find_batch = not (plan.batch or settings.batch or settings.batch_length)
    labels = [name for name in keys.named_batches(sample, free()) if not series or rank(name, "batch") == 0]
    if labels and find_batch:
        plan.batch = keys.choose_batch(sample, labels)
    plan.unused |= {name: "batch label" for name in labels if name != plan.batch and rank(name, "batch") != 2}
    if tall := keys.find_tall(sample, free() + given_time, plan.batch):
        plan.tag, plan.numbers = tall[0], [tall[1]]
        plan.unit = next(iter(named(free(), "unit")), None)
    if tall and not plan.batch and not is_none(settings.batch, names):
        plan.batch_tag = settings.batch
    else:
        _given(settings.batch, names, "--batch")
    if find_batch and not (plan.batch or series):
        plan.batch = keys.unnamed_batch(sample, free() + given_time, plan.tag, alone)
    if plan.batch:
        codes = sample.codes(plan.batch)
        plan.batch_once = codes[0] >= 0 and (codes >= 0).sum() == codes.max() + 1 < sample.rows / 2
    _plan_time(plan, sample, free(), settings, headed)
    _plan_rest(plan, sample, set(free()), [*variables, *filter(None, [step])], step)
    return plan


def _given(wanted: str | None, names: Sequence[str], option: str) -> str | None:
    return require(wanted, names, "column", option) if wanted and not is_none(wanted, names) else None


def _require_one_role(names: Sequence[str | None]) -> None:
    for place, name in enumerate(names[:3]):
        if name and name in names[place + 1 :]:
            raise DlsppError(
                f"The column {name} is given two roles.",
                "Name it in only one of --batch, --time, --step and --variables.",
            )


def _plan_time(plan: Plan, sample: Sample, free: list[str], settings: ReadSettings, headed: bool) -> None:
    times = keys.find_times(sample, free, plan.batch, plan.tag, headed)
    plan.unused |= dict.fromkeys(times, "another time")
    if not settings.time:
        batches = sample.count(plan.batch)
        # What stays the same through every batch, such as its start, cannot put its rows in order.
        moving = [name for name in times if sample.rows == batches or sample.count(plan.batch, name) > batches]
        unreadable = [name for name in named(free, "time", (0,)) if sample.kind(name) == "text"]
        plan.time = next(iter(moving + unreadable), None)
    if not plan.time:
        return
    plan.unused.pop(plan.time, None)
    plan.time_kind = sample.kind(plan.time)
    if plan.time_kind == "text":
        raise DlsppError(
            f"The time column {plan.time} holds no times, but '{sample.texts(plan.time)[0][:40]}'.",
            f"Write times like 2024-03-14 10:30:00, or take the rows in their order with --ignore '{plan.time}'.",
        )
    if plan.time_kind not in STAMPS:
        plan.units[plan.time] = sample.unit(plan.time)
        return
    dates = [name for name in times if sample.kind(name) == "date" and not words(name).startswith(("start", "batch"))]
    if plan.time_kind == "clock" and dates:
        plan.date, plan.time_kind = max(dates, key=sample.count), "stamp"
        del plan.unused[plan.date]
    order = settings.date_order or customary_order(sample.texts(plan.date or plan.time))
    plan.orders = (order,) if order else ("dmy", "mdy")
    plan.utc_offset = utc_offset(sample.texts(plan.time)[0])
    others = [name for name in times if name != plan.time and sample.kind(name) == sample.kind(plan.time)]
    if apart := [f"{name} by {lag}" for name in others if (lag := _lag(sample, name, plan.time, plan.batch))]:
        message = f"Every value is taken at the time in {plan.time}, though other clocks differ: {listing(apart, 3)}."
        remedy = "If each tag has its own times, export a tall table of batch, time, tag and value."
        plan.notes.append(Note("other-clocks", "changed", message, remedy))


def _lag(sample: Sample, name: str, time: str, batch: str | None) -> str:
    """How far a second running clock usually is from the first, if that is over half a sampling interval."""
    steps, lags = np.abs(sample.steps(time, sample.groups(batch))), np.abs(sample.values(name) - sample.values(time))
    steps, lags = steps[steps > 0], lags[np.isfinite(lags)]
    if not len(steps) or not len(lags) or 2 * sample.count(batch, name) < sample.count(batch, time):
        return ""
    lag = float(np.median(lags))
    return Roles(timestamps=True).interval_text(lag) if 2 * lag > np.median(steps) else ""


def _plan_rest(plan: Plan, sample: Sample, free: set[str], given: list[str], step: str | None) -> None:
    flags = []
    for name in sample.columns:
        if name not in free and name not in given:
            continue
        kind = sample.kind(name)
        if name == step or (name in free and rank(name, "step") == 0 and sample.count(name) <= MOST_STEPS):
            worded = not all(is_number(text) or means_no_value(text) for text in sample.texts(name))
            (plan.labels if worded or plan.tag else plan.numbers).append(name)
        elif name in given:
            plan.numbers.append(name)
        elif _is_flag(sample, name):
            flags.append(name)
        elif keys.is_saved_index(sample, name, plan.batch):
            plan.unused[name] = "row numbers"
        elif kind == "text" and _may_be_step(sample, name):
            plan.labels.append(name)
        elif plan.tag or (kind == "text" and sample.count(name) > MOST_STEPS):
            plan.unused[name] = "text" if kind == "text" else "not a reading"
        else:  # a column of words may yet hold numbers further down
            plan.numbers.append(name)
    plan.unused |= dict.fromkeys(flags, "quality flag")
    plan.flags = {name: flag for flag in flags for name in plan.numbers if plan.tag or _subject(flag) == words(name)}
    plan.units |= {name: sample.unit(name) for name in plan.numbers}


def _may_be_step(sample: Sample, name: str) -> bool:
    return 1 < sample.count(name) <= MOST_STEPS and not any(map(means_no_value, sample.texts(name)))


def _is_flag(sample: Sample, name: str) -> bool:
    """A pump's status is a measurement, but the status of another column is a flag, and so is OPC's code 192."""
    if rank(name, "flag") is None:
        return False
    if sample.kind(name) != "number":
        return (
            "status" not in words(name) or not _may_be_step(sample, name) or "good" in str(sample.texts(name)).lower()
        )
    if not sample.is_whole(name) or sample.count(name) > 8:
        return False
    about_a_column = _subject(name) in map(words, sample.columns) or 192 in sample.values(name)
    return about_a_column or not words(name).endswith((" status", " q"))


def _subject(flag: str) -> str:
    return words(flag).removesuffix(" code").removesuffix(" flag").rpartition(" ")[0] or words(flag).removesuffix(
        " flag"
    )
