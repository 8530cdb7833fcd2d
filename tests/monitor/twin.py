"""The monitor's charts the slow and obvious way: a row at a time, straight from their definitions."""

import numpy as np

from dlspp_cli.align.sampling import HOLE


def textbook_scores(training, batch, ends, lags):
    """T² and Q of a batch (variables × samples), by a PCA of each phase's standardized, lagged rows."""
    mean, deviation = training.mean(axis=0), training.std(axis=0, ddof=1)

    def row(values, sample):
        return np.concatenate([((values - mean) / deviation)[:, max(sample - lag, 0)] for lag in range(lags + 1)])

    scores = []
    for start, end in zip((0, *ends), ends, strict=False):
        rows = np.array([row(values, sample) for values in training for sample in range(start, end)])
        _, singular, axes = np.linalg.svd(rows, full_matrices=False)
        variances = singular**2 / (len(rows) - 1)
        kept = np.searchsorted(variances.cumsum() / variances.sum(), 0.9) + 1
        for sample in range(start, end):
            x = row(batch, sample)
            t = axes[:kept] @ x
            scores.append(((t**2 / variances[:kept]).sum(), ((x - t @ axes[:kept]) ** 2).sum()))
    return np.array(scores).T


def completed(x, precision):
    """The conditional mean of what is missing, from the covariance."""
    gap, covariance, x = np.isnan(x), np.linalg.inv(precision), x.copy()
    x[gap] = covariance[gap][:, ~gap] @ np.linalg.solve(covariance[~gap][:, ~gap], x[~gap])
    return x


def reconstruction(x, index, columns):
    """How far xᵀ·index·x falls when `columns` take the values that make it least."""
    best = x.copy()
    best[columns] = np.nan
    best = completed(best, index)
    return x @ index @ x - best @ index @ best


def alarm_charts(baseline, values):
    """Rows × (sudden, shift, offset, mismatch, stuck, bias, change) for samples × variables that keep to the clock."""
    size, depth = baseline.variables, baseline.lags + 1
    z = (values - baseline.scalings[0].mean) / baseline.scalings[0].scale
    z = np.where(abs(z) > 10, np.sign(z) * 10 * (1 + np.log(abs(z) / 10)), z)
    slow, mismatch, stuck, distances, charts = np.zeros(size), np.zeros(size), np.zeros(size), [0, 0], []
    for sample, phase in enumerate(baseline.phase_of):
        precision = baseline.precision[phase]
        x = completed(np.concatenate([z[max(sample - lag, 0)] for lag in range(depth)]), precision)
        distances.append(x @ precision @ x)
        falls = np.array([reconstruction(x, precision, slice(variable, None, size)) for variable in range(size)])
        mismatch = 0.92 * mismatch + 0.08 * np.minimum(falls / depth, 16)
        slow = 0.97 * slow + 0.03 * x[:size].clip(-6, 6)
        seen = completed(np.where(np.isnan(values[sample]), np.nan, slow), baseline.slow_precision[phase])
        held = (values[sample] == values[sample - 1]) & (sample > 0)
        stuck = np.where(held, stuck + baseline.surprise[phase] / 256, 0)
        shift = seen @ baseline.slow_precision[phase] @ seen
        bias = np.array([reconstruction(seen, baseline.slow_precision[phase], [variable]) for variable in range(size)])
        own = {"offset": slow**2, "stuck": stuck, "bias": bias}
        offset, held_on, biased = (max(chart / baseline.slack[kind]) for kind, chart in own.items())
        charts.append([min(distances[-3:]), shift, offset, max(mismatch), held_on, biased])
    return np.column_stack([charts, change_chart(baseline, z * baseline.scalings[0].scale)])


def change_chart(baseline, away):
    """The mean of the latest medians of three, less a weighted mean of the rows before those."""
    steady = np.array([np.median(away[np.maximum([row - 2, row - 1, row], 0)], axis=0) for row in range(len(away))])
    chart = np.zeros(len(away))
    for window, (rows, weight) in enumerate([(1, 0.6), (4, 0.3), (10, 0.1)]):
        for row, phase in enumerate(baseline.phase_of):
            latest = np.ma.masked_invalid(steady[np.maximum(np.arange(row - rows + 1, row + 1), 0)]).mean(axis=0)
            before = np.ma.masked_invalid(away[: max(row - rows, 1)])
            earlier = np.ma.average(before, axis=0, weights=(1 - weight) ** np.arange(len(before))[::-1])
            scale, precision = baseline.contrasts.scale[row].reshape(3, -1), baseline.contrasts.precision[window, phase]
            seen = np.isfinite(steady[np.maximum(np.arange(row - rows + 1, row + 1), 0)]).mean(axis=0)
            known = seen * (weight * (1 - weight) ** np.arange(len(before))[::-1] @ ~np.ma.getmaskarray(before))
            own = completed((latest - earlier).filled(np.nan) * np.sqrt(known) / scale[window], precision)
            in_line = np.array([reconstruction(own, precision, [variable]) for variable in range(len(own))])
            of_each = np.maximum(own**2, np.minimum(in_line, 4 * own**2))
            chart[row] = max(chart[row], *of_each / baseline.slack["change"])
    return chart


def lagged_scatters(batches, phase_of, lags):
    """For each phase, the sum over its rows of the lagged row's product with itself."""
    scatters = 0
    for values, samples, _ in batches:
        for row, sample in enumerate(samples):
            x = np.concatenate([values[max(row - lag, 0)] for lag in range(lags + 1)])
            scatters = scatters + np.multiply.outer(np.arange(phase_of[-1] + 1) == phase_of[sample], np.outer(x, x))
    return scatters


def profile_view(view, batch, due_at, course):
    """A view's features without the durations, at the first row that gets to a sample. The values are the scores."""
    values, samples, ticks = (each[: np.argmax([*(batch.samples >= due_at), True]) + 1] for each in batch)
    grid, missed = np.full(course.shape, np.nan), np.zeros(course.shape, bool)
    for row, sample in enumerate(samples):
        grid[sample], missed[sample] = values[row].astype(np.float32), missed[sample] | np.isnan(values[row])
        if row and ticks[row] - ticks[row - 1] > HOLE:
            missed[samples[row - 1] : sample] = True

    def feature(name, variable, start, end):
        own, time = grid[start:end, variable], np.linspace(-0.5, 0.5, end - start)
        if (share := np.isfinite(own).mean()) < 0.6:
            return np.nan
        if name in ("highest", "lowest"):
            sign = 1 if name == "highest" else -1
            place = (sign * course[:, variable]).argmax(), variable
            return np.nan if missed[place] and np.isnan(grid[place]) else sign * np.nanmax(sign * values[:, variable])
        own = np.where(np.isnan(own), np.nanmean(own), own)
        trend, level = np.polyfit(time, own, 1)
        spread = np.log(np.mean((own - level - trend * time) ** 2) / share + 0.1) / 2
        return {"level": level, "trend": trend / share, "spread": spread}[name]

    return [feature(*entry) for entry in view.entries(course.shape[1]) if entry.variable is not None]
