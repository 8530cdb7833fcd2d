"""A block of cells → rows of numbers. A stream's blocks are small, and nothing else differs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce

import numpy as np

from dlspp_cli.maths.arrays import Floats, Mask, carried
from dlspp_cli.read.convert.cells import count_texts, is_written, map_distinct, text_at, to_numbers, to_seconds
from dlspp_cli.read.convert.quality import is_bad
from dlspp_cli.read.layout import Layout
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.logs.condition import comparisons
from dlspp_cli.read.missing import numeric_codes
from dlspp_cli.read.settings import EPOCHS
from dlspp_cli.read.spelling.labels import Labels, label_key, step_key
from dlspp_cli.read.spelling.names import fold, is_marker, match, rank, tidy
from dlspp_cli.read.spelling.numbers import Spelling, is_number
from dlspp_cli.read.spelling.stamps import needs_order
from dlspp_cli.read.tables.table import Block, Cells
from dlspp_cli.read.tables.units import Units
from dlspp_cli.runtime.errors import DlsppError

#: Stands for a word, a missing code or a bad flag. Unlike an empty cell, which is NaN, it ends a value's hold.
SPOILED = np.inf
#: In seconds from 1970. Beyond some centuries, a number is no date.
_FARTHEST_DATE = 3e10


class Converter:
    """Words become codes, whose texts are in `batches`, `tags` and `levels`. `tokens` counts words among numbers."""

    def __init__(self, layout: Layout, settings: Given) -> None:
        self.batches, self.tags = Labels(), Labels(lambda text: "" if is_marker(text) else fold(text))
        self.levels: dict[str, Labels] = {}
        self.tokens: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.units = Units()
        self._settings, self._codes = settings, numeric_codes(settings)
        self._met: set[str] = set()
        self._newest, self._only_name = -1.0, np.nan
        self.adopt(layout)

    def adopt(self, layout: Layout) -> None:
        """Go on by another layout, as below a new header. The codes of words stay as they are."""
        self.layout, roles = layout, layout.roles
        self._compared = [one.column for one in comparisons(roles.batch_when, roles.batch_start)]
        for name in layout.labels:
            self.levels.setdefault(name, Labels(self._key_of(name)))
        self._is_bad = {flag: lru_cache(256)(partial(is_bad, flag, roles=roles)) for _, flag in layout.flags}

    def convert(self, block: Block, source: str, spellings: Mapping[str, Spelling] | None = None) -> Floats:
        """Columns × rows: the clock's reading if there is one, a tall table's tag, the numbers, and the labels.

        `spellings` are those of a file that has another decimal mark than the rest.
        """
        layout, spellings = self.layout, spellings or self.layout.spellings
        times = [self._readings(block, spellings)] if layout.roles.time else []
        if layout.roles.tag:
            columns = [*times, *self._tagged(block, spellings, source)]
        else:
            columns = [*times, *(to_numbers(block[name], spellings[name]) for name in layout.numbers)]
        labels = [map_distinct(block[name], self.levels[name].code) for name in layout.labels]
        converted = np.array(columns + labels)
        if not layout.roles.tag:
            self._spoil(converted[len(times) : len(columns)], block)
        return converted

    def batch_codes(self, block: Block) -> Floats:
        """NaN where a row names no batch. A name that stands only in a batch's first row holds for those below."""
        codes = map_distinct(block[self.layout.roles.batch or ""], self.batches.code)
        if not self.layout.batch_once:
            return codes
        newest = np.fmax.accumulate(np.append(self._newest, codes))
        only = np.append(self._only_name, np.where(codes > newest[:-1], codes, np.nan))
        only = carried(only, np.append(True, ~np.isnan(codes)))
        self._newest, self._only_name = newest[-1], only[-1]
        return np.where(np.isnan(codes), only[1:], codes)

    def _key_of(self, name: str) -> Callable[[str], str]:
        """'Error' is no step, but a condition may ask for it."""
        is_step = name == self.layout.roles.step or not any(match(column, [name]) for column in self._compared)
        return step_key if is_step else label_key

    def _readings(self, block: Block, spellings: Mapping[str, Spelling]) -> Floats:
        roles = self.layout.roles
        name, order = roles.time or "", roles.date_order or "dmy"
        if not roles.in_seconds or roles.time_format in EPOCHS:
            scale, zero = EPOCHS.get(roles.time_format or "", (1.0, 0.0))
            numbers = to_numbers(block[name], spellings[name])
            times = (numbers - zero) * scale
            wrong = np.abs(times) > _FARTHEST_DATE if roles.in_seconds else np.isinf(times)
            return np.where(wrong | np.isin(numbers, self._codes) if self._codes else wrong, np.nan, times)
        dated = block[roles.date or name]
        seconds = to_seconds(dated, order, None if roles.date else roles.time_format)
        if roles.timestamps and (roles.date or not roles.time_format):
            self._require_one_order(dated, seconds)
        return seconds + to_seconds(block[name], order, roles.time_format) if roles.date else seconds

    def _require_one_order(self, dated: Cells, seconds: Floats) -> None:
        """Refuse a date that the other order of day and month reads, or reads otherwise where neither is settled."""
        roles = self.layout.roles
        unsettled = not roles.date_order and needs_order(text_at(dated, 0))
        if unsettled or np.isnan(seconds).any():
            other = to_seconds(dated, "dmy" if roles.date_order == "mdy" else "mdy")
            if (wrong := ~np.isnan(other) & (other != seconds if unsettled else np.isnan(seconds))).any():
                doubt = "may have the day or the month first" if unsettled else "has another order than the dates above"
                cause = f"In {roles.date or roles.time}, '{text_at(dated, int(wrong.argmax()))}' {doubt}."
                raise DlsppError(cause, "Say which all dates have, with --date-order dmy or --date-order mdy.")

    def _spoil(self, values: Floats, block: Block) -> None:
        names = self.layout.numbers
        with np.errstate(all="ignore"):
            unclean = np.flatnonzero(~np.isfinite(values.sum(axis=1))).tolist()
        for place in unclean:
            words = is_written(block[names[place]], ~np.isfinite(values[place]))
            values[place, words] = SPOILED
            self._count(names[place], block, names[place], words)
        for place, name in enumerate(names) if self._codes and np.isin(values, self._codes).any() else ():
            values[place, coded := np.isin(values[place], self._codes)] = SPOILED
            self._count(name, block, name, coded)
        for name, flag in self.layout.flags:
            values[names.index(name), map_distinct(block[flag], self._is_bad[flag]) == 1] = SPOILED

    def _tagged(self, block: Block, spellings: Mapping[str, Spelling], source: str) -> tuple[Floats, Floats]:
        """A tall table's tags and values. Those of a tag that is the step or the batch may be words."""
        layout = self.layout
        tags = map_distinct(block[layout.roles.tag or ""], self.tags.code)
        each = [to_numbers(block[name], spellings[name]) for name in layout.numbers]
        values = reduce(lambda one, other: np.where(np.isnan(one), other, one), each).copy()
        gaps = ~np.isfinite(values) | np.isin(values, self._codes)
        written = {name: is_written(block[name], gaps) for name in layout.numbers}
        spelled = Labels()
        units = map_distinct(block[layout.unit], spelled.code) if layout.unit else None
        for code, tag in enumerate(self.tags.texts):
            own = tags == code
            for unit in () if units is None else np.unique(units[own & ~gaps & ~np.isnan(units)]):
                self.units.add(tag, spelled.texts[int(unit)].strip("-"), source)
            if tag not in self._met:
                self._meet(tag, worded=bool(gaps[own].mean() > 0.5))
            for name in layout.numbers:
                if tag in self.levels:
                    rows = is_written(block[name], own)
                    values[rows] = map_distinct(block[name], self.levels[tag].code, rows)
                elif (words := written[name] & own).any():
                    values[words] = SPOILED
                    self._count(tag, block, name, words)
        for flag, verdict in self._is_bad.items():
            read = ~np.isnan(tags) & np.isfinite(values)
            values[np.flatnonzero(read)[map_distinct(block[flag], verdict, read) == 1]] = SPOILED
        return tags, values

    def _meet(self, tag: str, worded: bool) -> None:
        self._met.add(tag)
        step = match(self._settings.step, [tag]) if self._settings.step else rank(tag, "step") == 0
        if self.layout.batch_tag and match(self.layout.batch_tag, [tag]):
            self.levels[tag] = Labels(lambda text: "" if fold(text).startswith("bad") else tidy(text))
        elif worded and (step or any(match(column, [tag]) for column in self._compared)):
            self.levels[tag] = Labels(step_key if step else label_key)

    def _count(self, variable: str, block: Block, column: str, rows: Mask) -> None:
        found = count_texts(block[column], rows) if rows.any() else Counter()
        if other := next((text for text in found if text != column and text in block and not is_number(text)), None):
            raise DlsppError(
                f"The name {other} stands in the column {column}: a second table has other columns.",
                "Give each table as a file of its own, or leave an empty line above the second.",
            )
        if len(self.tokens[variable]) < 1000:
            self.tokens[variable] += found
