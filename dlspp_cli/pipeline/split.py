"""A cost and the settings in, a partition out: the step that batches and series share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from dlspp_cli.choose.count import Count, choose_count
from dlspp_cli.choose.elimination import Elimination
from dlspp_cli.choose.in_series import SeriesTest
from dlspp_cli.costs.base import Ranking
from dlspp_cli.costs.series import SeriesCost
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.strength import boundary_strengths
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.search.exact import require_feasible
from dlspp_cli.search.find import LONGEST_CURVE, Curve, find_by_threshold, find_curve, find_partitions
from dlspp_cli.search.settings import SearchSettings

_CURVE_LENGTH = 20

#: Gives the elimination of a cost's cuts, for a minimum length.
Eliminating = Callable[[int], Elimination]


@dataclass(frozen=True)
class Split:
    """`settings` are resolved, so that running them again gives the same `ends`. `count` is the choice of an auto C."""

    ranking: Ranking = field(repr=False)
    settings: SearchSettings
    ends: Ends
    count: Count | None = None
    notes: tuple[Note, ...] = ()
    #: The L of the cost curve, which a choice made for this one partition does not change.
    given_length: int = 1

    @property
    def phases(self) -> int:
        """C as it was asked for or chosen; a threshold leaves it to the result."""
        return len(self.ends) if self.settings.phases == "auto" else self.settings.phases

    @property
    def reasons(self) -> dict[str, str]:
        return {"phases": self.count.reason} if self.count else {}

    @cached_property
    def cost(self) -> float:
        return self.ranking.reported.overall(self.ends)

    @cached_property
    def curve(self) -> Curve:
        """The cost against C. Past the real phases an exact curve is slow, so unless asked for, it is bottom-up's."""
        settings = self.settings
        return self.curve_of("bottom-up" if settings.method == "exact" and not settings.max_phases else settings.method)

    def curve_of(self, method: str) -> Curve:
        """One search's curve, by default reaching a little past this partition."""
        most = self.settings.max_phases or min(max(_CURVE_LENGTH, len(self.ends) + 5), LONGEST_CURVE)
        return find_curve(self.ranking, method, most, self.given_length)


def split(
    ranking: Ranking, settings: SearchSettings, eliminating: Eliminating | None = None, shortest: int = 1
) -> Split:
    """The phases that `settings` ask for. `eliminating` is by default that of one series.

    An auto L is 1 if the search then leaves no phase under `shortest` samples, and otherwise `shortest`.
    """
    if settings.refine and ranking is not ranking.reported:
        raise DlsppError("--refine needs the cost of any interval, which a similarity lacks.", "Use --cost q.")
    lengths = [1, shortest] if settings.min_length == "auto" else [settings.min_length]
    if settings.threshold is not None:
        ends = find_by_threshold(ranking, settings.threshold, lengths[0])
        return Split(ranking, replace(settings, min_length=lengths[0]), ends, given_length=lengths[0])
    eliminating = eliminating or partial(series_elimination, ranking)
    count = None
    if settings.phases == "auto":
        if settings.method == "exact" and not ranking.reported.prunable:
            require_feasible(ranking.reported, ranking.samples, 2)  # before the time goes into choosing C
        count = choose_count(eliminating(lengths[-1]), settings.max_phases)
        settings = replace(settings, phases=count.phases, refine=False)
    wanted = int(settings.phases)
    [ends] = find_partitions(ranking, settings.method, [wanted], lengths[0])
    too_short = np.diff([0, *ends]).min() < lengths[-1] <= ranking.samples // wanted and lengths[0] < lengths[-1]
    if can_refine(ranking, settings) and (ends != count.ends if count else settings.refine or too_short):
        length = lengths[-1] if wanted * lengths[-1] <= ranking.samples else lengths[0]
        settings = replace(settings, refine=True)
        ends = count.ends if count else eliminating(length).refined(wanted)
    elif (length := lengths[-1] if too_short else lengths[0]) != lengths[0]:
        [ends] = find_partitions(ranking, settings.method, [wanted], length)
    settings = replace(settings, min_length=length)
    notes = _idle_boundaries(ranking, ends) if len(ends) == wanted else (_shortfall(settings, len(ends)),)
    return Split(ranking, settings, ends, count, notes, lengths[0])


def series_elimination(cost: Ranking, min_length: int, spread: float | None = None) -> Elimination:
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
