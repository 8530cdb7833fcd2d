"""Dates and times of day as people write them, in seconds since 1970."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache

from dlspp_cli.read.settings import DATE_ORDERS

DAY = 86_400.0
#: The formats of a clock with two fields. Its first may count beyond an hour or a day, which strptime refuses.
HOURS, MINUTES = "%H:%M", "%M:%S"

_CLOCK = re.compile(
    r"(?ix) (?P<half>[上下]午|午[前後])? \s* (?<!\d) (?P<h>\d{1,5}) [:時时] (?P<m>[0-5]\d) (?:[:分] (?P<s>[0-6]\d))?"
    r"(?:[.,:] (?P<fraction>\d+))? [分秒]? \s* (?P<meridiem>[ap]\.?m\b\.?)? \s*"
    r"(?P<zone> z\b | (?:utc|gmt)? \s* [+-]\d\d? (?::?\d\d)? \b | utc | gmt | (?-i:[A-Z]{2,3}T\b))?"
)
_COMPACT = re.compile(r"((?:19|20)\d{6})[T_ ]?(\d\d)(\d\d)(\d\d)?(Z?)")
_NO_COLONS = re.compile(r"^(\d{1,4}([-./_])\d\d?\2\d{1,4})[-_ T](\d\d)([-._])(\d\d)\4(\d\d)")
_DURATION = re.compile(r"(?:(\d+) ?d)? *(?:(\d+) ?h)? *(\d\d?) ?m(?:in)? *(\d\d?)(\.\d+)? ?s")
_MONTHS = (
    "jan|ene feb|fév|fev mar|mär|mrz apr|avr|abr may|mai jun|juin jul|juil aug|aoû|ago sep oct|okt nov dec|dez|déc|dic"
)
_MONTH = re.compile("|".join(rf"({month})[a-zäé]{{0,6}}" for month in _MONTHS.split()))
_DAYS = re.compile(r"(?i)(\d{1,5}) ?(?:d|days?),?")
_FILLER = re.compile(r"t|at|st|nd|rd|th|days?|[年月日년월일]|(mon|tue|wed|thu|fri|sat|sun)[a-z]*")


def parse_time(text: str, order: str, time_format: str | None) -> float:
    """`parse_stamp`, or by the format that the user gave."""
    if time_format == MINUTES and (fields := re.fullmatch(r"\s*(\d+):([0-5]\d(?:[.,]\d+)?)\s*", text)):
        return 60 * int(fields[1]) + float(fields[2].replace(",", "."))
    if time_format in (None, HOURS, MINUTES, "%H:%M:%S"):
        return parse_stamp(text, order)
    try:
        moment = datetime.strptime(text.strip(), time_format or "")
    except ValueError:
        return math.nan
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return seconds if has_date(time_format or "") else seconds % DAY


def has_date(time_format: str) -> bool:
    return bool(re.search("%[djcx]", time_format))


def parse_stamp(text: str, order: str = "dmy") -> float:
    """A date, a time of day, or both; NaN if it is neither. `order` matters only where the year is not first."""
    day, clock = _split(text)
    if clock is None:
        return _parse_date(day, order)
    return (_parse_date(day, order) if day else 0.0) + _seconds(clock) - (_offset(clock["zone"]) or 0.0)


def stamp_kind(text: str) -> str | None:
    """'stamp' for a date with a time, 'date', 'clock' for a time of day or a duration, or None."""
    if all(math.isnan(parse_stamp(text, order)) for order in DATE_ORDERS):
        return None
    day, clock = _split(text)
    return "date" if clock is None else "stamp" if day and not _DAYS.fullmatch(day) else "clock"


def utc_offset(text: str) -> float | None:
    """The offset from UTC that a timestamp states, in seconds."""
    _, clock = _split(text)
    return _offset(clock["zone"]) if clock else None


def needs_order(text: str) -> bool:
    """Whether a date begins with two short numbers, which may be the day and the month either way."""
    return bool(re.match(r"\W*([^\W\d]+\W+)?\d\d?[-/. ]+\d\d?[-/. ]", text))


def customary_order(cells: Iterable[str]) -> str | None:
    """Dates with points, such as 01.02.2024, are day first wherever they are written."""
    dotted = [cell for cell in cells if re.match(r"\s*\d\d?\. ?\d\d?\.", cell)]
    return "dmy" if dotted and not any(math.isnan(parse_stamp(cell)) for cell in dotted) else None


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    text = unicodedata.normalize("NFKC", text).strip(' \t"')
    if compact := _COMPACT.fullmatch(text):
        text = "{} {}:{}:{}{}".format(*compact.groups("00"))
    if span := _DURATION.fullmatch(text):
        days, hours, minutes, seconds = (int(field) for field in span.groups("0")[:4])
        text = f"{24 * days + hours}:{minutes:02}:{seconds:02}{span[5] or ''}"
    text = _NO_COLONS.sub(r"\1 \3:\5:\6", text)
    clock = _CLOCK.search(text)
    return (f"{text[: clock.start()]} {text[clock.end() :]}".strip(), clock) if clock else (text, None)


def _seconds(clock: re.Match[str]) -> float:
    hours, minutes, fraction = int(clock["h"]), int(clock["m"]), float(f"0.{clock['fraction'] or 0}")
    if clock["fraction"] and not clock["s"]:  # 05:30.2 is minutes and seconds
        return 60 * hours + minutes + fraction
    if half := clock["meridiem"] or clock["half"]:
        hours = hours % 12 + (12 if half[0] in "pP下" or half == "午後" else 0)
    return 3600 * hours + 60 * minutes + int(clock["s"] or 0) + fraction


def _offset(zone: str | None) -> float | None:
    if shift := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone or ""):
        seconds = 3600.0 * int(shift[2]) + 60 * int(shift[3] or 0)
        return (seconds if shift[1] == "+" else -seconds) if seconds < DAY else None
    return 0.0 if zone and zone.lower() in ("z", "utc", "gmt") else None


@lru_cache(4096)
def _parse_date(text: str, order: str) -> float:
    if elapsed := _DAYS.fullmatch(text):
        return DAY * int(elapsed[1])
    try:
        fields = _date_fields(text.lower(), order)
        moment = datetime.strptime(" ".join(fields), "%y %m %d" if len(fields[0]) == 2 else "%Y %m %d")
    except ValueError:
        return math.nan
    return moment.replace(tzinfo=UTC).timestamp()


def _date_fields(text: str, order: str) -> list[str]:
    """Year, month and day; a ValueError if the text is no date."""
    numbers = re.findall(r"\d+", text)
    named = [_MONTH.fullmatch(word) for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word)]
    if named:
        (month,) = named
        if month is None:
            raise ValueError(text)
        first, last = numbers
        year, day = (first, last) if len(first) == 4 or (order == "ymd" and len(last) < 4) else (last, first)
        return [year, str(month.lastindex), day]
    if short := re.fullmatch(r"((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-/](\d\d))", text):
        return [short[1], short[2] or short[4], short[3] or "1"]
    first, middle, last = numbers
    if len(first) == 4 or (order == "ymd" and len(last) < 4):
        return [first, middle, last]
    return [last, first, middle] if order == "mdy" else [last, middle, first]
