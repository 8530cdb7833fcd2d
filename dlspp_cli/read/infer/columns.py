"""The role of every column of a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.convert.cells import is_numeric
from dlspp_cli.read.expected import Expected
from dlspp_cli.read.infer import keys
from dlspp_cli.read.infer.clock import clock_notes, find_clock, fits, with_restarts
from dlspp_cli.read.infer.flags import find_scheme, is_flag, pair_flags, surest_flags
from dlspp_cli.read.infer.sample import Sample, find_spelling, refuse_grouping
from dlspp_cli.read.infer.tall import are_codes, find_tag, readings
from dlspp_cli.read.layout import Layout
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.logs.condition import comparisons
from dlspp_cli.read.spelling.names import is_none, match, named, rank, require
from dlspp_cli.read.spelling.numbers import is_number, means_no_value
from dlspp_cli.read.steps import MOST_STEPS
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import listing


class Occasion(NamedTuple):
    """A table is `alone` if it is the whole input, and a `series` is expected to be one batch."""

    headed: bool = True
    alone: bool = True
    series: bool = False
    expected: Expected | None = None


def infer_layout(sample: Sample, settings: Given, occasion: Occasion) -> Layout:
    """Options come first, then what a model was fitted with, then names, then content."""
    trained = occasion.expected.roles if occasion.expected else None
    columns = _Columns(sample, settings)
    columns.find_keys(occasion)
    times = columns.find_time(occasion.headed)
    roles = columns.roles
    if roles.time:
        roles = find_clock(sample, roles, times, settings, trained)
        columns.unused.pop(roles.date or "", None)
        roles = with_restarts(sample, roles, [roles.step] if roles.step else columns.possible_steps(), trained)
    columns.roles = roles = _with_cuts(roles, settings, trained, columns.names)
    numbers, labels, flags = columns.sort_the_rest(occasion.expected)
    pairs = surest_flags(sample, list(pair_flags(columns.names, numbers, flags, bool(roles.tag))))
    if settings.flags is not None:
        pairs = tuple((require(name, numbers, "variable", "--layout"), flag) for name, flag in columns.given_flags)
    roles = find_scheme(sample, roles, list(dict.fromkeys(flag for _, flag in pairs)), settings, trained)
    spelled, certain = [*numbers, *filter(None, [roles.time])], settings.decimal is not None
    spellings = {name: find_spelling(name, sample.columns[name], sample.decimal, certain) for name in spelled}
    for name in () if certain else spelled:
        refuse_grouping(spellings[name], sample.columns[name], "add --decimal comma")
    codes = sample.codes(roles.batch) if roles.batch else np.full(1, -1)
    return Layout(
        replace(roles, unused=tuple(columns.unused.items())),
        tuple(numbers),
        tuple(labels),
        spellings,
        pairs,
        columns.unit,
        columns.batch_tag,
        batch_once=bool(codes[0] >= 0 and (codes >= 0).sum() == codes.max() + 1 < sample.rows / 2),
        notes=tuple(clock_notes(sample, roles, times, settings)),
    )


def _with_cuts(roles: Roles, settings: Given, trained: Roles | None, names: Sequence[str]) -> Roles:
    """A log is cut as in training, unless it names its batches or lacks what the cut goes by."""
    cut: Roles | Given = settings
    if trained and not settings.cuts and bool(roles.batch) == bool(trained.batch and trained.cuts and roles.batch):
        compared = comparisons(trained.batch_when, trained.batch_start)
        possible = roles.tag or all(match(one.column, names) for one in compared)
        if possible and (roles.time or not trained.batch_pause) and not is_none(settings.batch, names):
            cut = trained
    return replace(roles, batch_when=cut.batch_when, batch_start=cut.batch_start, batch_pause=cut.batch_pause)


class _Columns:
    """Hands out the roles, the surest first. A column that has none yet is free."""

    def __init__(self, sample: Sample, settings: Given) -> None:
        self._sample, self._settings, self.names = sample, settings, list(sample.columns)
        self.unused = {name: "ignored" for wanted in settings.ignore if (name := match(wanted, self.names))}
        batch, step = (wanted and match(wanted, self.names) for wanted in (settings.batch, settings.step))
        time, tag, value = (self._given(role) for role in ("time", "tag", "value"))
        self.roles = Roles(batch, time, step, tag=tag, value=value)
        self._variables = [name for wanted in settings.variables if (name := match(wanted, self.names))]
        self.given_flags = [
            (name, require(flag, self.names, "column", "--layout")) for name, flag in settings.flags or ()
        ]
        self._values: list[str] = []
        self.unit: str | None = None
        self.batch_tag: str | None = None
        keyed = [name for name in (batch, time, step, tag, value) if name]
        if twice := next((name for name in keyed if (keyed + self._variables).count(name) > 1), None):
            remedy = "Name it in only one of --batch, --time, --step, --tag, --value and --variables."
            raise DlsppError(f"The column {twice} is given two roles.", remedy)

    def _given(self, role: str) -> str | None:
        wanted = getattr(self._settings, role)
        return (
            require(wanted, self.names, "column", f"--{role}") if wanted and not is_none(wanted, self.names) else None
        )

    def _free(self, *also: str | None) -> list[str]:
        roles = self.roles
        taken = {roles.batch, roles.time, roles.date, roles.step, roles.tag, self.unit, *self._values}
        taken |= {*self._variables, *self.unused, *(flag for _, flag in self.given_flags)}
        return [name for name in self.names if name not in taken or name in also]

    def find_keys(self, occasion: Occasion) -> None:
        """The batch, and the tag and value of a tall table."""
        sample, settings = self._sample, self._settings
        seek = not (settings.batch or settings.batch_length or settings.cuts)
        labels = [
            name for name in keys.named_batches(sample, self._free()) if not occasion.series or not rank(name, "batch")
        ]
        if labels and seek:
            self.roles = replace(self.roles, batch=keys.choose_batch(sample, labels))
        self.unused |= {name: "batch label" for name in labels if name != self.roles.batch and rank(name, "batch") != 2}
        if not settings.tag:
            tag, clock = find_tag(sample, self._free(self.roles.time), self.roles.batch, occasion.series)
            if settings.value and not tag:
                tag = self._only("tag", named(self._free(), "tag"))
            self.roles = replace(self.roles, tag=tag, time=self.roles.time if settings.time else clock)
        if self.roles.tag:
            self._find_values()
        if self.roles.tag and not self.roles.batch and not is_none(settings.batch, self.names):
            self.batch_tag = settings.batch
        else:
            self._given("batch")
        if seek and not (self.roles.batch or occasion.series):
            batch = keys.unnamed_batch(sample, self._free(self.roles.time), self.roles.tag, occasion.alone)
            self.roles = replace(self.roles, batch=batch)

    def _find_values(self) -> None:
        """Some historians have a column for each type of value, and fill one of them in each row."""
        sample, values = self._sample, named(self._free(), "value")
        if self.roles.value or not values:
            values = [self.roles.value or self._only("value", readings(sample, self._free()))]
        elif len(values) > 1 and np.sum([sample.codes(name) >= 0 for name in values], axis=0).max() > 1:
            values = values[:1]
        self._values = values
        self.roles = replace(self.roles, value=values[0] if len(values) == 1 else None)
        self.unit = next(iter(named(self._free(), "unit")), None)
        self.unused |= {self.roles.tag or "": "tag"} | dict.fromkeys(values, "value")
        self.unused |= {self.unit: "unit"} if self.unit else {}

    def _only(self, role: str, names: Sequence[str]) -> str:
        if len(names) != 1:
            cause = f"It is not evident which column of this tall table is the {role}: {listing(names or self.names)}."
            raise DlsppError(cause, f"Name it with --{role}.")
        return names[0]

    def find_time(self, headed: bool) -> list[str]:
        """Settles the time and a step that is named as one, and gives the other columns that tell a time."""
        sample, roles, free = self._sample, self.roles, self._free()
        times, time = keys.find_times(sample, free, roles.batch, roles.tag, headed), roles.time
        if not (time or self._settings.time):
            batches = sample.count(roles.batch)
            # What stays the same through every batch, such as its start, cannot put its rows in order.
            moving = [name for name in times if sample.rows == batches or sample.count(roles.batch, name) > batches]
            unreadable = [name for name in named(free, "time", (0,)) if sample.kind(name) == "text"]
            form = self._settings.time_format
            candidates = [*moving, *(name for name in free if sample.kind(name) == "text")] if form else []
            fitting = [name for name in candidates if fits(sample, name, form or "")]
            time = next(iter(fitting + moving + unreadable), None)
        others = [name for name in times if name != time]
        self.unused |= dict.fromkeys(others, "another time")
        self.roles = replace(roles, time=time)
        return others

    def possible_steps(self) -> list[str]:
        """Without a batch, only the name shows that a column at whose changes the clock restarts is a step."""
        free = [] if self._settings.step else self._free()
        return named(free, "step") + [name for name in free if self.roles.batch and name not in named(free, "step")]

    def sort_the_rest(self, expected: Expected | None) -> tuple[list[str], list[str], list[str]]:
        """The numbers, the labels and the flags. Whatever a condition names is read, though it be ignored."""
        sample, roles = self._sample, self.roles
        compared = {match(one.column, self.names): one for one in comparisons(roles.batch_when, roles.batch_start)}
        worded_steps = bool(expected and not all(map(is_number, expected.steps)))
        sorts: dict[str, list[str]] = {
            "number": [],
            "label": [],
            "quality flag": [flag for _, flag in self.given_flags],
        }
        for name in self._free(roles.step, *self._variables, *compared):
            is_step = name == roles.step or (rank(name, "step") == 0 and name not in self._variables)
            if name in compared or (is_step and (name == roles.step or sample.count(name) <= MOST_STEPS)):
                worded = not all(is_number(text) or means_no_value(text) for text in sample.texts(name))
                if name in compared and not is_step:
                    worded = not is_number(compared[name].value)
                sort = "label" if worded or roles.tag or (name == roles.step and worded_steps) else "number"
            else:
                sort = "number" if name in self._variables else self._sort_of(name)
            sorts.setdefault(sort, []).append(name)
        numbers, labels = self._values or sorts.pop("number"), sorts.pop("label")
        if not self._values:
            clocks = {
                name: role
                for name in numbers
                if name not in (*self._variables, roles.step, *compared)
                if (role := self._clock_role(name))
            }
            if len(clocks) < len(numbers):
                numbers, self.unused = [name for name in numbers if name not in clocks], self.unused | clocks
        self.unused |= {name: sort for sort, names in sorts.items() for name in names if sort != "number"}
        self._require_mostly_read(numbers, labels)
        return numbers, labels, sorts["quality flag"]

    def _sort_of(self, name: str) -> str:
        sample, kind = self._sample, self._sample.kind(name)
        unnamed_codes = self.roles.tag and kind == "number" and are_codes(sample, name)
        if self._settings.flags is None and (is_flag(sample, name) or unnamed_codes):
            return "quality flag"
        if keys.is_saved_index(sample, name, self.roles.batch):
            return "row numbers"
        if kind == "text" and 1 < sample.count(name) <= MOST_STEPS and not any(map(means_no_value, sample.texts(name))):
            return "label"
        if self.roles.tag or (kind == "text" and sample.count(name) > MOST_STEPS):
            return "text" if kind == "text" else "not a reading"
        return "number"  # a column of words may yet hold numbers further down

    def _clock_role(self, name: str) -> str:
        sample, roles = self._sample, self.roles
        # Most columns show in their first few rows that they keep no time.
        first = Sample({name: sample.columns[name][:12]}, sample.decimal)
        if first.kind(name) != "number" or np.mean(np.diff(first.values(name)) > 0 if first.rows > 1 else 0) < 0.8:
            return ""
        if sample.decimal == "," and "." in "".join(sample.texts(name)):  # its values are in doubt
            return ""
        groups = sample.groups(roles.batch)
        if roles.time and keys.follows_clock(sample, name, roles.time, groups):
            return "another time"
        return "row numbers" if keys.counts_rows(sample, name, groups) else ""

    def _require_mostly_read(self, numbers: Sequence[str], labels: Sequence[str]) -> None:
        """Columns that are mostly figures and yet no numbers show that the cells were split wrongly."""
        sample = self._sample
        texts = [name for name in self.names if self.unused.get(name) == "text" or name in (*numbers, *labels)]
        texts = [name for name in texts if not is_numeric(sample.columns[name][:20]) and sample.kind(name) == "text"]
        figures = [name for name in texts if 2 * sample.runs(name) > sample.rows > 4]
        figures = [name for name in figures if all(text.strip(" +-")[:1].isdigit() for text in sample.texts(name))]
        if len(figures) > max(len(set(numbers) - set(texts)), bool(numbers)) and not self._variables:
            raise DlsppError(
                f"Most columns hold figures that are no numbers, such as '{sample.texts(figures[0])[0][:40]}' in "
                f"{figures[0]}.",
                "Name what stands between the cells with --separator, or the columns to use with --variables.",
            )
