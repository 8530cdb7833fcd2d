"""Slow, obvious versions of the fast routines, written straight from the method's definitions."""

from functools import cache
from itertools import combinations, pairwise

import numpy as np
from sklearn.decomposition import PCA


def standardize(values):
    standardized = np.zeros_like(values)
    for variable, sample in np.ndindex(values.shape[1:]):
        cell = values[:, variable, sample]
        if np.ptp(cell) > 8 * np.finfo(float).eps * np.abs(cell).max():
            standardized[:, variable, sample] = (cell - cell.mean()) / cell.std(ddof=1)
    return standardized


def lagged_slices(values, lags):
    z = standardize(values)
    return [np.hstack([z[:, :, max(k - lag, 0)] for lag in range(lags + 1)]) for k in range(z.shape[2])]


def q_cost(values, components, lags):
    """The cost of [start, end): scikit-learn's PCA on the raw rows."""
    slices = lagged_slices(values, lags)

    @cache
    def cost(start, end):
        rows = np.vstack(slices[start:end])
        if not rows.any():
            return 0.0
        pca = PCA(min(components, *rows.shape), svd_solver="full").fit(rows)
        return float(np.square(rows - pca.inverse_transform(pca.transform(rows))).sum()) / len(values)

    return cost


def series_cost(series, name, score="sum"):
    series = np.asarray(series, float).reshape(len(series), -1)

    @cache
    def cost(start, end):
        part, times = series[start:end], np.arange(start, end)
        if name == "mean" or len(part) == 1:
            fit = part.mean(axis=0)
        elif name == "line":
            fit = np.column_stack([np.polyval(np.polyfit(times, column, 1), times) for column in part.T])
        else:
            knots = [start, min(end, len(series) - 1)]
            fit = np.column_stack([np.interp(times, knots, column[knots]) for column in series.T])
        return float(np.square(part - fit).sum()) / (len(part) if score == "mean" else 1)

    return cost


def total(cost, ends):
    return sum(cost(start, end) for start, end in pairwise([0, *ends]))


def leftmost_least(values, tolerance=1e-9):
    return next(index for index, value in enumerate(values) if value <= min(values) + tolerance)


def merge_cost(cost):
    return lambda start, cut, end: cost(start, end) - cost(start, cut) - cost(cut, end)


def bottom_up(price, samples, phases, min_length=1):
    bounds = list(range(samples + 1))
    while len(bounds) - 1 > phases:
        del bounds[1 + leftmost_least([price(*bounds[i - 1 : i + 2]) for i in range(1, len(bounds) - 1)])]
    while short := [i for i in range(len(bounds) - 1) if bounds[i + 1] - bounds[i] < min_length]:
        cuts = [i for i in (short[0], short[0] + 1) if 0 < i < len(bounds) - 1]
        del bounds[cuts[leftmost_least([price(*bounds[i - 1 : i + 2]) for i in cuts])]]
    return bounds[1:]


def top_down(cost, samples, phases, min_length=1):
    ends = [samples]
    while len(ends) < phases:
        allowed = [cut for cut in range(1, samples) if min(abs(cut - bound) for bound in [0, *ends]) >= min_length]
        if not allowed:
            break
        ends = sorted([*ends, allowed[leftmost_least([total(cost, sorted([*ends, cut])) for cut in allowed])]])
    return ends


def sliding_window(cost, samples, threshold, min_length=1):
    ends = [0]
    while ends[-1] < samples:
        end = ends[-1] + min_length
        while end < samples and cost(ends[-1], end + 1) <= threshold:
            end += 1
        ends.append(end if samples - end >= min_length else samples)
    return ends[1:]


def least_by_enumeration(cost, samples, phases, min_length=1):
    partitions = ([*cuts, samples] for cuts in combinations(range(1, samples), phases - 1))
    return min(total(cost, ends) for ends in partitions if min(np.diff([0, *ends])) >= min_length)


def least_by_full_table(cost, phases, min_length=1):
    """Bellman's recursion over every interval of one of our own costs, with nothing pruned."""
    starts, ends = np.triu_indices(cost.samples + 1, min_length)
    table = np.full((cost.samples + 1, cost.samples + 1), np.inf)
    table[starts, ends] = cost(starts, ends)
    best = table[0]
    for _ in range(phases - 1):
        best = (best[:, None] + table).min(axis=0)
    return best[-1]


def loading_changes(rows, cut, covariance, axes, components):
    """Each batch's change of correlation at `cut`, by least squares: as a step alone, and as a step beside a line."""
    time, found = np.arange(rows.shape[1]), [[], []]
    for batch in rows:
        influences = [np.outer(row, row) - covariance * np.add.outer(row**2, row**2) / 2 for row in batch]
        turned = np.array([(axes[:, -components:].T @ influence @ axes).ravel() for influence in influences])
        for changes, terms in zip(found, ([time**0], [time**0, time]), strict=True):
            step = np.linalg.lstsq(np.column_stack([time >= cut, *terms]), turned)[0][0]
            changes.append(step / (np.square(batch).mean() + 0.05))
    return np.array(found)


def cheapest_chain(costs):
    """Of all ways to pass the columns of rows × phases in order."""
    rows, phases = costs.shape
    ways = ((*cuts, rows) for cuts in combinations(range(1, rows), phases - 1))
    return min(ways, key=lambda ends: costs[range(rows), np.repeat(range(phases), np.diff([0, *ends]))].sum())
