"""A: how many independent things drive the variables."""

from dlspp_cli.choose.parallel_analysis import components_above_chance
from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.runtime.notes import counted

MOST_COMPONENTS = 5


def choose_components(statistics: CubeStatistics, lags: int) -> tuple[int, str]:
    """A, and the reason. Lags are left out of the count: they repeat a driver, and add none."""
    columns = statistics.scatters(lags).columns  # first, so that one pass serves both and a job too large stops here
    found = components_above_chance(statistics, 0)
    components = max(1, min(found, MOST_COMPONENTS, columns - 1))
    reason = f"parallel analysis finds {counted(found, 'component')} above chance"
    if found != components:
        reason += f", and {components} is the {'fewest' if found < components else 'most'} that is used"
    return components, reason
