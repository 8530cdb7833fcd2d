"""Run a search by its name, after checking that the request makes sense."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from dlspp_cli.costs.base import Cost, Ranking
from dlspp_cli.data.phases import Ends
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.search import METHODS

LONGEST_CURVE = 2000


@dataclass(frozen=True)
class Curve:
    """One search's partitions from C = 1 up, and their global costs."""

    method: str
    partitions: list[Ends]
    costs: list[float]


def find_partitions(ranking: Ranking, method: str, counts: Sequence[int], min_length: int) -> list[Ends]:
    """A partition for each count. Only the exact search always meets the count."""
    samples, most = ranking.samples, max(counts)
    _require_room(samples, min_length)
    if most > samples:
        raise DlsppError(f"{most:,} phases do not fit into {samples:,} samples.", f"Give --phases at most {samples}.")
    if method == "exact" and most * min_length > samples:
        raise DlsppError(
            f"{most:,} phases of at least {min_length:,} samples do not fit into {samples:,} samples.",
            f"Give --phases at most {samples // min_length}, or --min-length at most {samples // most}.",
        )
    module = import_module(f"dlspp_cli.search.{METHODS[method]}")
    scored = ranking if method == "bottom-up" else _interval_cost(ranking, method)
    partitions: list[Ends] = module.search(scored, counts, min_length)
    return partitions


def find_curve(ranking: Ranking, method: str, most: int, min_length: int) -> Curve:
    """The curve up to `most` phases, or as many as fit."""
    counts = range(1, max(1, min(most, ranking.samples // min_length)) + 1)
    if len(counts) > LONGEST_CURVE:
        raise DlsppError(
            f"A curve of {len(counts):,} phases is too long.", f"Give --max-phases at most {LONGEST_CURVE}."
        )
    partitions, cost = find_partitions(ranking, method, counts, min_length), ranking.reported
    return Curve(method, partitions, [cost.sign * cost.total(ends) / cost.divisor for ends in partitions])


def find_by_threshold(ranking: Ranking, threshold: float, min_length: int) -> Ends:
    """The sliding window's phases for a limit on each phase's cost, or a floor under its score."""
    from dlspp_cli.search.sliding_window import slide

    _require_room(ranking.samples, min_length)
    cost = _interval_cost(ranking, "sliding-window")
    return slide(cost, cost.sign * threshold, min_length).ends


def _require_room(samples: int, min_length: int) -> None:
    if min_length > samples:
        raise DlsppError(
            f"A phase of at least {min_length:,} samples does not fit into {samples:,} samples.",
            f"Give --min-length at most {samples}.",
        )


def _interval_cost(ranking: Ranking, method: str) -> Cost:
    if not isinstance(ranking, Cost):
        raise DlsppError(
            f"A similarity only compares two neighbours, and the {method} search needs the cost of any interval.",
            "Use --method bottom-up, or --cost q.",
        )
    return ranking
