"""A cost and the settings in, a partition out: the step that batches and series share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from dlspp_cli.costs.base import Ranking
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.strength import boundary_strengths
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.search.feasible import require_feasible
from dlspp_cli.search.find import LONGEST_CURVE, Curve, find_by_threshold, find_curve, find_partitions
from dlspp_cli.search.settings import SearchSettings

if TYPE_CHECKING:  # a run with everything given loads none of the tests
    from dlspp_cli.choose.count import Count
    from dlspp_cli.choose.elimination import Elimination

_CURVE_LENGTH = 20

#: Gives the elimination of a cost's cuts, for a minimum length.
Eliminating = Callable[[int], "Elimination"]


@dataclass(frozen=True)
class Split:
    """`settings` are those that were `asked` for, resolved, so that running them again gives the same `ends`.

    `count` is the choice of an auto C, and `charted` the search's own curve, if that was made on the way.
    """

    ranking: Ranking = field(repr=False)
    asked: SearchSettings
    settings: SearchSettings
    ends: Ends
    count: "Count | None" = None
    notes: tuple[Note, ...] = ()
    charted: Curve | None = field(default=None, repr=False)

    @property
    def repeatable(self) -> SearchSettings:
        """`settings` for a command, which need not spell out the L of 1 that they imply."""
        settings = self.settings
        return replace(settings, min_length="auto") if settings.min_length == 1 and not settings.refine else settings

    @property
    def phases(self) -> int:
        """C as it was asked for or chosen; a threshold leaves it to the result."""
        return len(self.ends) if self.settings.phases == "auto" else self.settings.phases

    @property
    def reasons(self) -> dict[str, str]:
        reasons = {"phases": self.count.reason} if self.count else {}
        if not self.count and self.settings.min_length != shortest_length(self.asked) and not self.asked.refine:
            reasons["min_length"] = "the plain search gives shorter phases, of too few samples to tell from noise"
        return reasons

    @cached_property
    def cost(self) -> float:
        return self.ranking.reported.overall(self.ends)

    @cached_property
    def curve(self) -> Curve:
        """The cost against C. Past the real phases an exact curve is slow, so unless asked for, it is bottom-up's."""
        method = "bottom-up" if self.asked.method == "exact" and not self.asked.max_phases else self.asked.method
        return self.charted or _chart(self.ranking, self.asked, method, len(self.ends))


def _chart(ranking: Ranking, asked: SearchSettings, method: str, phases: int) -> Curve:
    """One search's curve, by default reaching a little past `phases`. It takes no auto L."""
    most = asked.max_phases or min(max(_CURVE_LENGTH, phases + 5), LONGEST_CURVE)
    return find_curve(ranking, method, most, shortest_length(asked))


def split(
    ranking: Ranking,
    asked: SearchSettings,
    eliminating: Eliminating | None = None,
    shortest: int = 1,
    charting: bool = False,
) -> Split:
    """The phases that are `asked` for. `eliminating` is by default that of one series.

    An auto L is 1 where the plain search needs no help, and otherwise `shortest`. With `charting`, one search gives
    both the curve and the phases.
    """
    if asked.refine and ranking is not ranking.reported:
        raise DlsppError("--refine needs the cost of any interval, which a similarity lacks.", "Use --cost q.")
    given = shortest_length(asked)
    if asked.threshold is not None:
        ends = find_by_threshold(ranking, asked.threshold, given)
        return Split(ranking, asked, replace(asked, min_length=given), ends)
    eliminating, count = eliminating or partial(series_elimination, ranking), None
    length = shortest_length(asked, shortest)
    if asked.phases == "auto":
        from dlspp_cli.choose.count import choose_count

        if asked.method == "exact" and not ranking.reported.prunable:
            require_feasible(ranking.reported, ranking.samples, 2)  # before the time goes into choosing C
        count = choose_count(eliminating(length), asked.max_phases)
    wanted = count.phases if count else int(asked.phases)
    settings = replace(asked, phases=wanted, refine=False, min_length=given)
    charted = _chart(ranking, asked, asked.method, wanted) if charting else None
    on_curve = charted.partitions[wanted - 1 : wanted] if charted else []
    [ends] = on_curve or find_partitions(ranking, asked.method, [wanted], given)
    length = max(min(length, ranking.samples // wanted), given)
    too_short = length > given and min(np.diff([0, *ends])) < length
    refine = can_refine(ranking, asked) and (ends != count.ends if count else asked.refine or bool(too_short))
    if refine or too_short:
        if refine:
            better = count.ends if count else eliminating(length).refined(wanted)
        else:
            [better] = find_partitions(ranking, asked.method, [wanted], length)
        if asked.refine or len(better) == wanted:  # an L that nobody asked for must not cost a phase
            ends, settings = better, replace(settings, refine=refine, min_length=length)
    notes = _idle_boundaries(ranking, ends) if len(ends) == wanted else (_shortfall(settings, len(ends)),)
    return Split(ranking, asked, settings, ends, count, notes, charted)


def shortest_length(settings: SearchSettings, auto: int = 1) -> int:
    return auto if settings.min_length == "auto" else settings.min_length


def series_elimination(cost: Ranking, min_length: int, spread: float | None = None) -> "Elimination":
    from dlspp_cli.choose.elimination import Elimination
    from dlspp_cli.choose.in_series import SeriesTest

    assert isinstance(cost, SeriesCost)
    return Elimination(SeriesTest(cost, min_length, spread))


def can_refine(ranking: Ranking, settings: SearchSettings) -> bool:
    """Whether an auto C places the boundaries too. Other searches, and the similarities, take only its count."""
    return settings.method == "bottom-up" and ranking is ranking.reported


def _idle_boundaries(ranking: Ranking, ends: Ends) -> tuple[Note, ...]:
    cost = ranking.reported
    saved = boundary_strengths(cost, ends) * cost.divisor
    idle = [end for end, saving in zip(ends, saved, strict=False) if cost.prunable and saving <= cost.tolerance]
    message = f"Cutting after {listing(idle)} saves nothing: fewer phases fit just as well."
    return (Note("idle-boundary", "changed", message, "Lower --phases."),) if idle else ()


def _shortfall(settings: SearchSettings, found: int) -> Note:
    length = counted(int(settings.min_length), "sample")
    why = {
        "top-down": f"no phase can be split into two of at least {length}",
        "sliding-window": "no threshold of the sliding window gives that many",
    }.get(settings.method, f"phases shorter than {length} were merged into a neighbour")
    return Note(
        "phase-count",
        "changed",
        f"Found {counted(found, 'phase')}, not the {settings.phases} asked for: {why}.",
        "--method exact meets both the count and the minimum length.",
    )
