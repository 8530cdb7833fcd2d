"""The phases' times for people, in the unit that they read best in."""

from dataclasses import dataclass

from dlspp_cli.explain.timing import PhaseTimes, Spread, Timing
from dlspp_cli.write.descriptions import rounded
from dlspp_cli.write.text import duration_unit


@dataclass(frozen=True)
class PlantTime:
    """One `unit` is `size` of the clock's own, and `tick` is the usual time between two samples.

    Where the unit is not known it is empty, and the `label` is the time column's name.
    """

    times: PhaseTimes
    size: float
    unit: str
    label: str
    tick: float

    @classmethod
    def of(cls, timing: Timing, in_own_unit: bool = False) -> "PlantTime | None":
        """None without a clock."""
        if (times := timing.times) is None:
            return None
        whole = times.end.median[-1]
        size, unit = duration_unit(timing.aligned.batches.roles, 0 if in_own_unit else whole / len(timing.ends))
        column = unit.removeprefix("in ")
        return cls(times, size, unit if column == unit else "", column, whole / timing.ends[-1])

    @property
    def varies(self) -> bool:
        return self.times.duration.low != self.times.duration.high

    def titled(self, title: str) -> str:
        return f"{title} [{self.label}]"

    def number(self, time: float) -> str:
        return rounded(time / self.size, self.tick / self.size)

    @property
    def changes(self) -> list[str]:
        """When each phase but the first usually starts."""
        return list(map(self.number, self.times.start.median[1:]))

    def spreads(self, spread: Spread) -> list[str]:
        """'18 (16.5–20)' for each phase, or the median alone where the batches agree."""
        texts = zip(*(map(self.number, times) for times in spread), strict=True)
        return [middle if low == high else f"{middle} ({low}–{high})" for low, middle, high in texts]
