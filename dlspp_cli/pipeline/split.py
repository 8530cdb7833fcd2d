"""A cost and the settings in, a partition out: the step that batches and series share."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from dlspp_cli.choose.count import Count, choose_count, refined
from dlspp_cli.costs.base import Cost, Ranking
from dlspp_cli.data.phases import Ends
from dlspp_cli.explain.strength import boundary_strengths
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.search.exact import require_feasible
from dlspp_cli.search.find import LONGEST_CURVE, Curve, find_by_threshold, find_curve, find_partitions
from dlspp_cli.search.settings import SearchSettings

_CURVE_LENGTH = 20
_CLEARLY_WORSE = 0.01  # of the cost of one phase


@dataclass(frozen=True)
class Split:
    """`settings` are resolved, so that running them again gives the same `ends`. `count` is the choice of an auto C."""

    ranking: Ranking = field(repr=False)
    settings: SearchSettings
    ends: Ends
    count: Count | None = None
    notes: tuple[Note, ...] = ()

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
        return find_curve(self.ranking, method, most, self.settings.min_length)


def split(ranking: Ranking, settings: SearchSettings, count: Count | None = None) -> Split:
    """The phases that `settings` ask for. `count` spares choosing an auto C again."""
    if settings.refine and ranking is not ranking.reported:
        raise DlsppError("--refine needs the cost of any interval, which a similarity lacks.", "Use --cost q.")
    if settings.threshold is not None:
        return Split(ranking, settings, find_by_threshold(ranking, settings.threshold, settings.min_length))
    if settings.phases == "auto":
        if settings.method == "exact" and not ranking.reported.prunable:
            require_feasible(ranking.reported, ranking.samples, 2)  # before the time goes into choosing C
        count = count or choose_count(ranking.reported, settings.min_length, settings.max_phases)
        settings = replace(settings, phases=count.phases, refine=can_refine(ranking, settings))
    wanted = int(settings.phases)
    [ends] = find_partitions(ranking, settings.method, [wanted], settings.min_length)
    if count and settings.refine and _stands(ranking.reported, ends, count):
        settings = replace(settings, refine=False)
    if settings.refine:
        ends = count.ends if count else refined(ranking.reported, wanted, settings.min_length)
    notes = _idle_boundaries(ranking, ends) if len(ends) == wanted else (_shortfall(settings, len(ends)),)
    return Split(ranking, settings, ends, count, notes)


def can_refine(ranking: Ranking, settings: SearchSettings) -> bool:
    """Whether an auto C places the boundaries too. Other searches, and the similarities, take only its count."""
    return settings.method == "bottom-up" and ranking is ranking.reported


def _stands(cost: Cost, plain: Ends, count: Count) -> bool:
    """Whether the paper's own search gives as good an answer as the one that the count was chosen on."""
    if len(plain) != count.phases:
        return False
    if all(abs(ours - theirs) <= 1 for ours, theirs in zip(plain, count.ends, strict=True)):
        return True
    # Without a clear elbow the steps are in doubt, and do not justify a clearly worse fit.
    return not count.clear and cost.total(count.ends) - cost.total(plain) > _CLEARLY_WORSE * cost.total(plain[-1:])


def _idle_boundaries(ranking: Ranking, ends: Ends) -> tuple[Note, ...]:
    cost = ranking.reported
    saved = boundary_strengths(cost, ends) * cost.divisor
    idle = [end for end, saving in zip(ends, saved, strict=False) if cost.prunable and saving <= cost.tolerance]
    message = f"Cutting after {listing(idle)} saves nothing: fewer phases fit just as well."
    return (Note("idle-boundary", "changed", message, "Lower --phases."),) if idle else ()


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
