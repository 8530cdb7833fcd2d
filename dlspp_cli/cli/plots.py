"""Charts made of characters, as wide as the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from dlspp_cli.data.phases import spans
from dlspp_cli.pipeline.elbow import Trial
from dlspp_cli.write.text import readable

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")
_MARKS = "123456789abcdefghijklmnopqrstuvwxyz"
_HEIGHT = 14
_WIDEST = 100


@dataclass
class _Chart:
    labels: Sequence[str]
    trials: Sequence[Trial]

    def _colour(self, index: int) -> str:
        return _COLOURS[index % len(_COLOURS)]


class Curves(_Chart):
    """Each curve has a mark of its own, so that they can be told apart without colour."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        costs = np.concatenate([trial.curve.costs for trial in self.trials])
        low, high, most = costs.min(), costs.max(), max(len(trial.curve.costs) for trial in self.trials)
        levels = [readable(float(level)) for level in np.linspace(high, low, _HEIGHT)]
        margin = max(map(len, levels))
        width = max(min(options.max_width, _WIDEST) - margin - 6, 10)
        columns = np.linspace(1, width - 2, most).round().astype(int).tolist()
        canvas = [[Text(" ")] * width for _ in range(_HEIGHT)]
        for index, trial in reversed(list(enumerate(self.trials))):
            heights = (high - np.array([*trial.curve.costs, trial.split.cost])) / (high - low or 1)
            *rows, chosen = (heights.clip(0, 1) * (_HEIGHT - 1)).round().astype(int)
            for row, column in zip(rows, columns, strict=False):
                canvas[row][column] = Text(self._mark(index), self._colour(index))
            row, column = chosen, columns[trial.phases - 1]
            canvas[row][column - 1 : column + 2] = Text(f"({self._mark(index)})", self._colour(index)).divide([1, 2])
        for level, line in zip(levels, canvas, strict=True):
            yield Text.assemble(f"{level:>{margin}} │", *line)
        yield Text(f"{'':{margin}} └{'─' * width}")
        yield Text(f"{'C':>{margin}}  {_ticks(columns)}")
        keys = (Text(f"{self._mark(i)}: {label}", self._colour(i)) for i, label in enumerate(self.labels))
        yield Text("   ").join(keys)
        yield Text(
            "Brackets mark the chosen partition." + " Where curves meet, the first is shown." * (len(self.trials) > 1)
        )

    def _mark(self, index: int) -> str:
        return _MARKS[index % len(_MARKS)]


def _ticks(columns: list[int]) -> str:
    line = ""
    for count, column in enumerate(columns, 1):
        if column > len(line):
            line = f"{line:{column}}{count}"
    return line


class PartitionLines(_Chart):
    """The partitions at the elbows, on one time axis."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        margin, samples = max(map(len, self.labels)), self.trials[0].split.ends[-1]
        width = max(min(options.max_width, _WIDEST) - margin - 3, 10)
        for index, (label, trial) in enumerate(zip(self.labels, self.trials, strict=True)):
            line = ["├", *"─" * (width - 1), "┤"]
            for start, _ in spans(trial.split.ends)[1:]:
                line[min(max(round(start / samples * width), 1), width - 1)] = "┼"
            yield Text.assemble(f"{label:{margin}} ", ("".join(line), self._colour(index)))
        yield Text(f"{'':{margin}} 1{samples:>{width}}")
