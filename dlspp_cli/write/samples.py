"""The monitor's scores, a line a sample."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dlspp_cli.maths.arrays import Floats, Ints, Mask
from dlspp_cli.monitor.running import Scored
from dlspp_cli.write.text import csv_lines

SAMPLE_COLUMNS = ("batch", "sample", "phase", "t2", "t2_limit", "q", "q_limit", "combined", "combined_limit", "alarm")
_NAME_WIDTH = 12


class SampleScores(NamedTuple):
    """Consecutive rows of one batch, of which `first` is the first's number."""

    batch: str
    first: int
    phases: Ints
    t2: Floats
    q: Floats
    combined: Floats
    alarm: Mask

    @classmethod
    def of(cls, scored: Scored) -> "SampleScores":
        signals = scored.readings.signals
        return cls(scored.batch, scored.first, signals.phases, signals.t2, signals.q, scored.combined, scored.alarm)

    def columns(self, limits: Floats) -> dict[str, np.ndarray]:
        """As `SAMPLE_COLUMNS`, given each phase's limits."""
        t2_limit, q_limit, combined_limit = limits[self.phases].T
        names = np.full(len(self.phases), self.batch, object)
        samples = np.arange(len(self.phases)) + self.first
        statistics = (self.t2, t2_limit, self.q, q_limit, self.combined, combined_limit)
        return dict(zip(SAMPLE_COLUMNS, (names, samples, self.phases + 1, *statistics, self.alarm), strict=True))


class SampleLines(ABC):
    """Spelling numbers is most of the work, so each phase has a template with its number and its limits in place."""

    header: str
    #: The %-formats of the sample, the phase and a statistic, and the end of a line without and with an alarm.
    sample: str
    phase: str
    statistic: str
    endings: tuple[str, str]

    def __init__(self, limits: Floats) -> None:
        self._templates = [self._template(phase, own) for phase, own in enumerate(limits.tolist(), 1)]

    @abstractmethod
    def name(self, batch: str) -> str:
        """The first cell."""

    def text(self, pieces: Iterable[SampleScores], order: Sequence[int] = ()) -> str:
        """`order` puts the lines back as their rows came."""
        lines = [line for scores in pieces for line in self._lines(scores)]
        return "".join([lines[place] for place in order] if order else lines)

    def _template(self, phase: int, limits: list[float]) -> str:
        each_with_its_limit = "".join(self.statistic + self.statistic % limit for limit in limits)
        return "%s" + self.sample + self.phase % phase + each_with_its_limit + "%s"

    def _lines(self, scores: SampleScores) -> list[str]:
        templates, name, endings = self._templates, self.name(scores.batch), self.endings
        columns = (each.tolist() for each in (scores.phases, scores.t2, scores.q, scores.combined, scores.alarm))
        rows = enumerate(zip(*columns, strict=True), scores.first)
        return [
            templates[phase] % (name, sample, t2, q, combined, endings[alarm])
            for sample, (phase, t2, q, combined, alarm) in rows
        ]


class CsvLines(SampleLines):
    header = csv_lines([SAMPLE_COLUMNS])
    sample, phase, statistic = ",%d", ",%d", ",%.9g"
    endings = (",0\n", ",1\n")

    def name(self, batch: str) -> str:
        return csv_lines([[batch]]).removesuffix("\n")


class TerminalLines(SampleLines):
    """In columns of fixed width. `printable` makes a name safe to show. `dated` batches are named by their start."""

    _TITLES = "".join(f"{title:>8}" for title in ("T²", "limit", "Q", "limit", "comb.", "limit"))
    sample, phase, statistic = "%7d", "%6d", " %7.3g"
    endings = ("\n", " ALARM\n")

    def __init__(self, limits: Floats, printable: Callable[[str], str], dated: bool = False) -> None:
        super().__init__(limits)
        self._printable, self._width = printable, len("2024-03-04 06:00:00") if dated else _NAME_WIDTH
        self.header = f"{'batch':{self._width}} sample phase{self._TITLES}\n"

    def name(self, batch: str) -> str:
        return self._printable(batch).ljust(self._width)
