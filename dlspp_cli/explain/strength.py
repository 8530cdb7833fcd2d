"""How much each boundary matters."""

import numpy as np

from dlspp_cli.costs.base import Cost
from dlspp_cli.data.phases import Ends, neighbours
from dlspp_cli.maths.arrays import Floats


def boundary_strengths(cost: Cost, ends: Ends) -> Floats:
    """How much worse the global cost would be without each boundary."""
    return cost.merge_costs(*neighbours(ends)) / cost.divisor if len(ends) > 1 else np.empty(0)
