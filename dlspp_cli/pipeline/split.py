"""A cost and the settings in, a partition out: the step that batches and series share."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from dlspp_cli.choose.count import Count, choose_count, refined
from dlspp_cli.costs.base import Ranking
from dlspp_cli.notes import Note, counted
from dlspp_cli.phases import Ends
from dlspp_cli.search.run import Curve, find_by_threshold, find_curve, find_partitions
from dlspp_cli.settings import SearchSettings

CURVE_LENGTH = 20


@dataclass(frozen=True)
class Split:
    """`settings` are resolved, so that running them again gives the same `ends`. `count` is the choice of an auto C."""

    ranking: Ranking = field(repr=False)
    settings: SearchSettings
    ends: Ends
    count: Count | None = None
    notes: tuple[Note, ...] = ()

    @cached_property
    def cost(self) -> float:
        return self.ranking.reported.overall(self.ends)

    @cached_property
    def curve(self) -> Curve:
        """The cost against C. Past the real phases an exact curve is slow, so unless asked for, it is bottom-up's."""
        settings = self.settings
        method = "bottom-up" if settings.method == "exact" and not settings.max_phases else settings.method
        most = settings.max_phases or max(CURVE_LENGTH, len(self.ends) + 5)
        return find_curve(self.ranking, method, most, settings.min_length)


def split(ranking: Ranking, settings: SearchSettings) -> Split:
    """The phases that `settings` ask for."""
    if settings.threshold is not None:
        return Split(ranking, settings, find_by_threshold(ranking, settings.threshold, settings.min_length))
    count = None
    if settings.phases == "auto":
        count = choose_count(ranking.reported, settings.min_length, settings.max_phases)
        refine = settings.method == "bottom-up" and ranking is ranking.reported
        settings = replace(settings, phases=count.phases, refine=refine or settings.refine)
    wanted = int(settings.phases)
    [ends] = find_partitions(ranking, settings.method, [wanted], settings.min_length)
    if settings.refine:
        plain, ends = ends, count.ends if count else refined(ranking.reported, wanted, settings.min_length)
        settings = replace(settings, refine=ends != plain)
    return Split(ranking, settings, ends, count, () if len(ends) == wanted else (_shortfall(settings, len(ends)),))


def _shortfall(settings: SearchSettings, found: int) -> Note:
    length = counted(settings.min_length, "sample")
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
