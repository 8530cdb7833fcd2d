"""How the time column is written, and whether it starts again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.convert.cells import text_at, to_seconds
from dlspp_cli.read.infer.sample import STAMPS, Sample
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.settings import EPOCHS
from dlspp_cli.read.spelling.names import match, words
from dlspp_cli.read.spelling.stamps import DAY, HOURS, MINUTES, customary_order, has_date, needs_order, utc_offset
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, listing


def find_clock(sample: Sample, roles: Roles, others: Sequence[str], settings: Given, trained: Roles | None) -> Roles:
    """`roles` with the clock of their time column. `others` are the other columns that tell a time."""
    time = roles.time or ""
    kind, form = sample.kind(time), settings.time_format
    if trained and not form and trained.time_format and fits(sample, time, trained.time_format):
        form = trained.time_format
    if form:
        kind = "stamp" if form in EPOCHS or has_date(form) else "clock"
    if kind == "text" and trained and trained.time:  # a stream's first rows may be spoiled
        return roles
    if kind == "text" or (form and not fits(sample, time, form)):
        raise DlsppError(
            f"The time column {time} holds no times{f' in the format {form}' * bool(form)}, but "
            f"'{next(iter(sample.texts(time)), '')[:40]}'.",
            f"Say how they are written, as in --time-format '%d.%m.%Y %H:%M', or take the rows in their order with "
            f"--ignore '{time}'.",
        )
    if kind not in STAMPS:
        return roles
    dates = [name for name in others if sample.kind(name) == "date" and not words(name).startswith(("start", "batch"))]
    date = max(dates, key=sample.count) if kind == "clock" and dates else None
    dated = kind != "clock" or date is not None
    order = settings.date_order or customary_order(sample.texts(date or time))
    stated = utc_offset(sample.texts(time)[0])
    return replace(
        roles,
        timestamps=dated,
        time_of_day=not dated,
        date=date,
        date_order=order or (_date_order(sample, date or time) if date or (dated and not form) else None),
        time_format=form or (None if dated else _two_fields(sample, time, bool(trained and trained.time_of_day))),
        timezone=settings.timezone if dated else None,
        utc_offset=0.0 if settings.timezone and form in ("unix", "unix-ms") else stated,
    )


def with_restarts(sample: Sample, roles: Roles, steps: Sequence[str], trained: Roles | None) -> Roles:
    """Where the clock falls back only as one of the columns `steps` changes, that is the step, and starts the clock."""
    if roles.timestamps or roles.tag or not roles.time:
        return roles
    if trained and trained.step_interval and roles.step and match(trained.time or "", [roles.time]):
        return replace(roles, step_interval=trained.step_interval)
    time = sample.values(roles.time)
    if roles.time_format:
        time = to_seconds(sample.columns[roles.time], "dmy", roles.time_format)
    order = np.argsort(groups := sample.groups(roles.batch), kind="stable")
    pauses = np.where(np.diff(groups[order]) == 0, np.diff(time[order]), np.nan)
    falls, rises = pauses < 0, pauses[pauses > 0]
    if not falls.any() or len(rises) < 2 * falls.sum():
        return roles
    usual = float(np.median(rises))
    # Rows that are sorted by their step fall back too, but not to the start.
    anew = time[order][1:][falls] <= np.nanmin(time) + 2 * usual
    for step in steps if anew.mean() > 0.9 else ():
        changes = np.diff(sample.codes(step)[order]) != 0
        if changes[falls].mean() > 0.9 and (step == roles.step or falls[changes & ~np.isnan(pauses)].all()):
            return replace(roles, step=step, step_interval=usual)
    return roles


def clock_notes(sample: Sample, roles: Roles, others: Sequence[str], settings: Given) -> Iterator[Note]:
    if roles.date_order and not settings.date_order:
        first = "day" if roles.date_order == "dmy" else "month"
        yield Note("date-order", "assumed", f"Dates have the {first} first.", "If that is wrong, give --date-order.")
    if roles.step_interval:
        message = f"{roles.time} starts again with each {roles.step}, and is counted on through the batch."
        yield Note("step-clock", "assumed", message, "If another column is the clock, give it as --time.")
    alike = [name for name in others if roles.in_seconds and sample.kind(name) == sample.kind(roles.time or "")]
    if apart := [f"{name} by {lag}" for name in alike if (lag := _lag(sample, name, roles.time or "", roles.batch))]:
        message = f"Every value is taken at the time in {roles.time}, though other clocks differ: {listing(apart, 3)}."
        remedy = "If each tag has its own times, export a tall table of batch, time, tag and value."
        yield Note("other-clocks", "changed", message, remedy)


def fits(sample: Sample, time: str, form: str) -> bool:
    if form in EPOCHS:
        return sample.kind(time) == "number"
    seconds = to_seconds(sample.texts(time), "dmy", form)
    two_fields = form not in (HOURS, MINUTES) or sample.kind(time) == "clock"
    return two_fields and 2 * np.isfinite(seconds).sum() > len(seconds)


def _date_order(sample: Sample, name: str) -> str | None:
    """The first day above 12 decides, however late it comes. None if the order makes no difference."""
    if not any(map(needs_order, sample.texts(name))):
        return None
    doubtful = None
    for cells in chain([sample.columns[name]], (block[name] for block in sample.further())):
        by_day, by_month = (to_seconds(cells, order) for order in ("dmy", "mdy"))
        if (proof := np.isnan(by_day) != np.isnan(by_month)).any():
            return "mdy" if np.isnan(by_day[proof.argmax()]) else "dmy"
        if not doubtful and (either := np.abs(by_day - by_month) > 0).any():
            doubtful = text_at(cells, int(either.argmax()))
    if doubtful:
        cause = f"In {name}, '{doubtful}' may have the day or the month first."
        raise DlsppError(cause, "Say which with --date-order dmy or --date-order mdy.")
    return None


def _two_fields(sample: Sample, time: str, trained: bool) -> str | None:
    """08:30 is a time of day. A clock that counts from 00:00, or beyond 24:00, may count minutes or hours.

    A model that was `trained` on a clock with no date, and keeps no format for it, counts hours.
    """
    texts = [text.strip() for text in sample.texts(time) if ":" in text]
    if not texts or not all(re.fullmatch(r"\d+:\d\d([.,]\d+)?", text) for text in texts):
        return None
    if re.search(r"(?i)h:m|\b(h|hrs?|hours?)\b", time):
        return HOURS
    if re.search(r"(?i)m(in)?:s|\bmin", time) or not all(text[-3] == ":" for text in texts):
        return MINUTES
    seconds = sample.values(time)[np.isfinite(sample.values(time))]
    if trained or (np.max(seconds) <= DAY and (seconds[0] > 120 or np.max(seconds) >= DAY - 3600)):
        return HOURS
    raise DlsppError(
        f"In {time}, '{texts[-1]}' may be hours and minutes, or minutes and seconds.",
        f"Say which with --time-format '{HOURS}' or --time-format '{MINUTES}'.",
    )


def _lag(sample: Sample, name: str, time: str, batch: str | None) -> str:
    """How far a second running clock usually is from the first, if that is over half a sampling interval."""
    steps, lags = np.abs(sample.steps(time, sample.groups(batch))), np.abs(sample.values(name) - sample.values(time))
    steps, lags = steps[steps > 0], lags[np.isfinite(lags)]
    if not len(steps) or not len(lags) or 2 * sample.count(batch, name) < sample.count(batch, time):
        return ""
    lag = float(np.median(lags))
    return Roles(timestamps=True).interval_text(lag) if 2 * lag > np.median(steps) else ""
