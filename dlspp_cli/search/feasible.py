"""Refuse an exact search that would take too long or not fit."""

from dlspp_cli.costs.base import Cost
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.limits import require_memory

#: Table updates (places² × phases / 2) that are taken on: an hour or two of work, without and with pruning.
MOST_UPDATES = {False: 5e11, True: 5e13}

_JOB = "An exact search for {:,} phases among {:,} possible boundaries"
_REMEDY = "Use --method bottom-up or top-down, ask for fewer phases, or thin out the samples."


def require_feasible(cost: Cost, places: int, most: int) -> None:
    updates, limit = places**2 * most / 2, MOST_UPDATES[cost.prunable]
    if updates > limit:
        job = _JOB.format(most, places)
        raise DlsppError(f"{job} would need about {updates:.0e} steps; the limit here is {limit:.0e}.", _REMEDY)
    require_table_memory(places, most)


def require_table_memory(places: int, most: int, further_bytes: float = 0.0) -> None:
    require_memory(24.0 * most * places + further_bytes, _JOB.format(most, places), _REMEDY)
